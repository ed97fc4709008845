# SPDX-License-Identifier: GPL-2.0
#
# The kernel tests as a kselftest collection. Each test is a copy of lib/launch,
# which runs the real one from tree/, a copy of the little it needs of the source.
# To use a kernel tree's kselftest, set KERNEL_TOOLS to that tree.

top := $(realpath ..)
O ?= $(top)/build
KERNEL_TOOLS ?= $(or $(abs_srctree),$(O)/kernel-tools)
OUTPUT ?= $(O)/kselftest

TEST_GEN_PROGS := $(sort $(notdir $(wildcard kernel/*_test.sh) \
	$(basename $(wildcard kernel/*_test.c))))
TEST_GEN_FILES := tree

# lib.mk adds to CFLAGS for rules that are not used here.
user_cflags := $(CFLAGS)
OVERRIDE_TARGETS := 1
include $(KERNEL_TOOLS)/tools/testing/selftests/lib.mk

$(O)/kernel-tools/tools/testing/selftests/lib.mk:
	$(MAKE) -C $(top) O=$(O) $(O)/kernel-tools

$(TEST_GEN_PROGS): lib/launch
	@install -D $< $@

programs := gpuline gpuline-workload gpuline-flipper gpuline-faults job-latency \
	$(addprefix selftests/,$(basename $(wildcard kernel/*_test.c)))

.PHONY: $(OUTPUT)/tree
$(OUTPUT)/tree:
	$(MAKE) -C $(top) O=$(patsubst $(top)/%,%,$(O)) KERNEL_TOOLS=$(KERNEL_TOOLS) CC="$(CC)" \
		CFLAGS="$(or $(user_cflags),-O2 -g) $(USERCFLAGS)" LDFLAGS="$(LDFLAGS)" kernel-tests
	@rm -rf $@
	@mkdir -p $@/build
	@cd $(top) && cp -R --parents selftests/kernel selftests/lib include Documentation $@
	@cd $(O) && cp --parents $(programs) $@/build
