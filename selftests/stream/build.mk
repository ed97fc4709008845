# SPDX-License-Identifier: GPL-2.0
# The programs behind the module's benchmark.

$(O)/job_stream $(O)/many_deps: $(O)/%: selftests/stream/%.c $(SIM_CLIENT_SRCS) \
		$(wildcard selftests/sim/*.h selftests/sim/client/*.h)
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(GPULINE_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
		$(filter %.c,$^)

bench-programs: $(O)/job_stream $(O)/many_deps
