# SPDX-License-Identifier: GPL-2.0
# "make help" lists the targets. Kbuild, not this file, describes the module.

O ?= build
KDIR ?= /lib/modules/$(shell uname -r)/build
JOBS ?= $(shell nproc)

MAKEFLAGS += --no-builtin-rules --no-print-directory
.DELETE_ON_ERROR:

# For targets that install packages first: pkg-config must be asked after that.
parallel = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(JOBS))

.PHONY: all help programs demo shell clean clean-cache
all: $(O)/gpuline

include userspace/build.mk
include samples/build.mk
include selftests/sim/build.mk
include selftests/build.mk
include scripts/lint.mk
include Documentation/build.mk
include scripts/install.mk

define help
Build
  all              $(O)/gpuline and its man pages; installs and downloads nothing
  modules          gpuline.ko, for the running kernel or for KDIR=
  man, html        the man pages and the manual
  events-doc       Documentation/events.rst, from the kernel-doc in include/
  install          the decoder, its documents, completion and header; prefix=, DESTDIR=
  uninstall        remove them
  modules_install  install gpuline.ko; INSTALL_MOD_PATH=
  test-modules, test-modules_install
                   the same, with the test GPU and the other test modules
  kselftest-install
                   the kernel tests and run_kselftest.sh, into INSTALL_PATH=
  dist             a source tarball
  clean            remove $(O)/
  clean-cache      remove the downloaded kernels, to test newer ones

Try and test; these install the Debian packages they need, and say why
  demo             trace a simulated GPU in a guest and show what happened
  shell            a shell in a guest with everything loaded; K=KERNEL
                   REAL=1 has real drivers, Mesa and weston on stand-in hardware
  check            the decoder's tests, the kernel tests on 6.1 and 6.12, planted
                   stutters, and a short run on real drivers
  check-user       only the decoder's; T="NAME..." picks tests
  check-kernel     only the kernel's; K="KERNEL...", T="NAME..."
  check-slow       only the slow ones; T="NAME..."
  check-all        every test, on every kernel
  lint             checkpatch, shellcheck, sparse, clang-tidy, -Werror; FILES="FILE..."
  bench            the benchmarks; T="NAME..."
  fuzz             the fuzzers; FUZZ_SECONDS=, T="NAME..."

KERNEL is 6.1, 6.12, latest, rt, arm64, arm64-latest, debug or builtin; KDIR= tests a
build tree of your own instead. V=1 shows commands and the output of passing tests.
endef

help:
	@: $(info $(help))

# What a guest finds on its PATH
programs: $(O)/gpuline $(O)/gpuline-workload $(O)/gpuline-flipper $(O)/gpuline-faults

# Without QEMU the demo still has a trace to decode, so go on if packages fail.
demo:
	@scripts/packages build guest || true
	@$(MAKE) -s $(parallel) $(O)/gpuline
	@O=$(O) selftests/demo/run

shell:
	@scripts/packages build guest $(K) $(if $(REAL),real)
	@selftests/vm/run $(addprefix -k ,$(K)) $(if $(REAL),--real) --load

clean:
	rm -rf $(O)

clean-cache:
	rm -rf "$${GPULINE_CACHE:-$${XDG_CACHE_HOME:-$$HOME/.cache}/gpuline}"
