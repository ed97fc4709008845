# SPDX-License-Identifier: GPL-2.0
# The fuzzers: NAME_fuzz.c, against the decoder as clang builds it for libFuzzer.

FUZZ_CC ?= clang
FUZZ_SECONDS ?= 60
FUZZ_FLAGS := -O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all
FUZZERS := $(call pick,$(patsubst selftests/%.c,$(O)/%,$(wildcard selftests/fuzz/*_fuzz.c)),_fuzz)

$(eval $(call gpuline_variant,$(O)/fuzz,$$(FUZZ_FLAGS)))
$(O)/fuzz/%: CC = $(FUZZ_CC)

$(O)/fuzz/%_fuzz: selftests/fuzz/%_fuzz.c selftests/user/loaded.c $(O)/fuzz/libgpuline.a
	$(call say,LD)$(CC) $(TEST_CPPFLAGS) $(GPULINE_CFLAGS) $(FUZZ_FLAGS) -fsanitize=fuzzer \
		$(LDFLAGS) -o $@ $^ $(GPULINE_LIBS)

fuzz-programs: $(O)/tracegen $(FUZZERS)

fuzz:
	@scripts/packages build test fuzz
	@$(MAKE) -s $(parallel) fuzz-programs
	@O=$(O) selftests/fuzz/run $(FUZZ_SECONDS) $(FUZZERS)
