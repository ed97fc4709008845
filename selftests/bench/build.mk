# SPDX-License-Identifier: GPL-2.0
# The maker of made-up traces, and what the decoder is timed against.

TRACEGEN_SRCS := selftests/bench/tracegen.c $(filter-out %_test.c,$(wildcard selftests/user/gen*.c)) \
	userspace/util/alloc.c userspace/util/vec.c

$(O)/tracegen: $(TRACEGEN_SRCS) selftests/user/gen.h
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(GPULINE_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ \
		$(TRACEGEN_SRCS) -Wl,--as-needed $(GPULINE_LIBS)

$(O)/peers: selftests/bench/peers.c
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(GPULINE_CFLAGS) $(CFLAGS) $(LDFLAGS) -o $@ $< \
		$$($(PKG_CONFIG) --libs libtracecmd libtracefs libtraceevent)

user-tests: $(O)/tracegen
bench-programs: $(O)/tracegen $(O)/peers
