# SPDX-License-Identifier: GPL-2.0
# Building and running the tests. Included from the top of the tree.

.PHONY: user-tests kernel-tests check check-user check-kernel check-slow check-all bench fuzz

export GPULINE_TRACES ?= $(abspath ../shared/traces)

# kselftest's headers and checkpatch. Any kernel source tree will do.
KERNEL_TOOLS ?= $(O)/kernel-tools
KSELFTEST := $(KERNEL_TOOLS)/tools/testing/selftests

$(O)/kernel-tools:
	@mkdir -p $(@D)
	@dir=$$(selftests/vm/build --tools) && ln -sfn "$$dir" $@

TEST_CPPFLAGS = $(GPULINE_CPPFLAGS) -Iselftests -isystem $(KSELFTEST) $(CPPFLAGS)
# The harness defines global functions that it does not declare.
TEST_CFLAGS = $(GPULINE_CFLAGS) -Wno-missing-prototypes

# $(call pick,FILES,SUFFIX) gives the files that T names, or all of them if T is empty.
pick = $(if $(T),$(filter $(foreach t,$(T),%/$(t)$(2) %/$(t)$(2).sh),$(1)),$(1))
say = $(if $(V),,@printf '  %-7s %s\n' $(1) $@;)

# In each directory, NAME_test.c is a test and every other C file is linked into each.
USER_SRCS := $(wildcard selftests/user/*.c)
USER_OBJS := $(USER_SRCS:%.c=$(O)/san/%.o)
USER_TESTS := $(patsubst %.o,%,$(filter %_test.o,$(USER_OBJS)))
KERNEL_SRCS := $(wildcard selftests/kernel/*.c)
KERNEL_OBJS := $(patsubst %.c,$(O)/%.o,$(KERNEL_SRCS) $(SIM_CLIENT_SRCS))
KERNEL_TESTS := $(patsubst %.o,%,$(filter %_test.o,$(KERNEL_OBJS)))

$(USER_OBJS): $(O)/san/%.o: %.c | $(KERNEL_TOOLS) $(GPULINE_GEN_HEADERS)
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(TEST_CFLAGS) $(SAN_FLAGS) -MMD -MP -c -o $@ $<

$(O)/san/selftests/user/output_test: GPULINE_LIBS += -ljson-c
$(USER_TESTS): %: %.o $(filter-out %_test.o,$(USER_OBJS)) $(O)/san/libgpuline.a
	$(call say,LD)$(CC) $(SAN_FLAGS) $(LDFLAGS) -o $@ $^ $(GPULINE_LIBS)

$(KERNEL_OBJS): $(O)/%.o: %.c | $(KERNEL_TOOLS)
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(TEST_CFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(KERNEL_TESTS): %: %.o $(filter-out %_test.o,$(KERNEL_OBJS)) $(O)/libgpuline.a
	$(call say,LD)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ -Wl,--as-needed $(GPULINE_LIBS)

$(O)/failing_malloc.so: selftests/lib/failing_malloc.c
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(TEST_CPPFLAGS) $(GPULINE_CFLAGS) $(CFLAGS) -shared -fPIC -o $@ $< -ldl

-include $(USER_OBJS:.o=.d) $(KERNEL_OBJS:.o=.d)

# A directory's build.mk may add what its tests run to user-tests, bench-programs
# or fuzz-programs.
.PHONY: bench-programs fuzz-programs
user-tests: $(O)/san/gpuline $(O)/failing_malloc.so $(call pick,$(USER_TESTS),_test)
kernel-tests: programs $(call pick,$(KERNEL_TESTS),_test)
bench-programs: programs
fuzz-programs:
include $(filter-out selftests/sim/%,$(wildcard selftests/*/build.mk))

# A suite is an argument of the runner: a program, or 'NAME=COMMAND'.
runner = O=$(O) GPULINE=$(abspath $(1)) selftests/lib/runner
user_suites = $(call pick,$(USER_TESTS) $(wildcard selftests/user/*_test.sh),_test)
slow_suites = $(call pick,$(wildcard selftests/slow/*.sh))
# $(call kernel_suites,KERNELS,TESTS)
kernel_suites = $(foreach k,$(1),'$(k)=selftests/vm/check -k $(k) $(2)')
# $(call kernels,DEFAULT)
kernels = $(or $(K),$(if $(filter file,$(origin KDIR)),$(1),own))
# A short run of the real stack, unless K or KDIR chooses the kernels
real_suite = $(if $(filter default,$(call kernels,default)),\
	'real=selftests/real/check -k 6.12 long hang')
stutter_suite := 'stutter=selftests/stutter/check' 'live=selftests/stutter/live'

ALL_KERNELS := debug arm64 rt latest 6.12 6.1
# Emulated, a debug kernel is ten times as slow, so it runs only what tests the module.
DEBUG_TESTS := attach flip_event flip_module job_event job_dep job_enable locks locks_holder \
	locks_owner module format decode_failures
BUILTIN_TESTS := flip_module job_event job_enable module
# These take about as long as all the other slow tests, so check-all runs them beside those.
SOAKS := selftests/slow/flip_stress.sh selftests/slow/module_stress.sh
# Every guest has four CPUs to emulate.
GUESTS ?= 2

check:
	@scripts/packages build guest test docs $(if $(real_suite),real)
	@$(MAKE) -s $(parallel) user-tests kernel-tests
	@$(call runner,$(O)/san/gpuline) -j $(GUESTS) $(real_suite) \
		$(if $(real_suite),$(stutter_suite)) \
		$(call kernel_suites,$(call kernels,6.12 6.1)) $(user_suites)

check-user:
	@scripts/packages build test docs
	@$(MAKE) -s $(parallel) user-tests
	@$(call runner,$(O)/san/gpuline) -j $(GUESTS) $(user_suites)

check-kernel:
	@scripts/packages build guest test $(K)
	@$(call runner,$(O)/gpuline) -j $(GUESTS) $(call kernel_suites,$(call kernels,6.12 6.1),$(T))

check-slow:
	@scripts/packages build guest test browser docs slow real $(ALL_KERNELS)
	@$(MAKE) -s $(parallel) programs
	@$(call runner,$(O)/gpuline) $(slow_suites)

check-all:
	@scripts/packages build guest test browser docs slow real $(ALL_KERNELS)
	@$(MAKE) -s $(parallel) user-tests kernel-tests
	@$(call runner,$(O)/san/gpuline) -j $(GUESTS) \
		'slow=$(call runner,$(O)/gpuline) $(filter-out $(SOAKS),$(slow_suites))' \
		'soak=$(call runner,$(O)/gpuline) $(SOAKS)' $(stutter_suite) \
		$(call kernel_suites,debug,$(DEBUG_TESTS)) \
		$(call kernel_suites,builtin,$(BUILTIN_TESTS)) \
		$(call kernel_suites,$(filter-out debug,$(ALL_KERNELS))) $(user_suites)

# The benchmarks run one at a time, so that they do not disturb each other.
bench:
	@scripts/packages build guest test bench
	@$(MAKE) -s $(parallel) bench-programs
	@set -e; for bench in $(call pick,$(wildcard selftests/bench/*.sh)); do \
		echo "== $$bench"; O=$(O) GPULINE=$(abspath $(O)/gpuline) $$bench; done
