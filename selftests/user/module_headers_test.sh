#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The uapi header stands alone and keeps its values, and the module says what it
# needs of a kernel.

top=$(dirname "$0")/../..
. "$top/selftests/lib/tap.sh"

strict=(-Wall -Wextra -Werror -pedantic -nostdinc -I "$top/include/uapi" -fsyntax-only)

# Every value that has been released. Add to the list, and change nothing in it.
released="
	PRIORITY_LOW=0 PRIORITY_NORMAL=1 PRIORITY_HIGH=2 PRIORITY_KERNEL=3
	JOB_NO_DEVICE=0x1 JOB_NO_SCHED=0x2 JOB_NO_CLIENT=0x4 JOB_KERNEL=0x8 JOB_NO_HW_FENCE=0x10
	DEP_JOB=0x1 DEP_SIGNALED=0x2 DEP_RUN_ONLY=0x4 DEP_IN_CONTAINER=0x8 DEP_UNOPENED=0x10
	DEP_CUT=0x20
	FLIP_ASYNC=0x1 FLIP_MODESET=0x2 FLIP_INACTIVE=0x4 FLIP_SAME_FB=0x8 FLIP_NO_EVENT=0x10
	FLIP_NO_VBLANK=0x20 FLIP_NO_END=0x40
	LOCK_SPIN=0x1 LOCK_READ=0x2 LOCK_WRITE=0x4 LOCK_RT=0x8 LOCK_PERCPU=0x10 LOCK_MUTEX=0x20
	LOCK_SLEPT=0x100 LOCK_NESTED=0x200 LOCK_NO_OWNER=0x400 LOCK_NO_STACK=0x800
	LOCK_SAMPLED=0x1000 LOCK_IRQ=0x2000 LOCK_THROTTLED=0x4000
	LOCK_CLASS_OTHER=0 LOCK_CLASS_MMAP_LOCK=1 LOCK_CLASS_SIGLOCK=2 LOCK_CLASS_I_RWSEM=3
	LOCK_CLASS_DMA_RESV=4"

{
	echo '#include <linux/gpuline.h>'
	echo '#include <linux/gpuline.h>'
	for value in $released; do
		echo "extern char keeps_${value%=*}[GPULINE_${value%=*} == ${value#*=} ? 1 : -1];"
	done
} >"$tmp/user.c"

tap_check "the uapi header is C, with the released values" \
	"${CC:-cc}" -std=c99 "${strict[@]}" "$tmp/user.c"
if command -v "${CXX:-c++}" >/dev/null; then
	tap_check "the uapi header is C++" "${CXX:-c++}" -x c++ "${strict[@]}" "$tmp/user.c"
else
	tap_skip "the uapi header is C++" "there is no C++ compiler"
fi

names=$(sed -n 's/^\tGPULINE_\(\w*\).*/\1/p' "$top/include/uapi/linux/gpuline.h" | sort)
tap_equal "every value is in the released list" "$names" \
	"$(grep -o '[A-Z_]\{2,\}' <<<"$released" | sort)"
tap_equal "every value is documented" "$names" \
	"$(sed -n 's/^ \* @GPULINE_\(\w*\):.*/\1/p' "$top/include/uapi/linux/gpuline.h" | sort)"

needs=(CONFIG_EVENT_TRACING CONFIG_KALLSYMS CONFIG_SYSFS CONFIG_DMA_SHARED_BUFFER)
for lacking in "${needs[@]}"; do
	tap_equal "the build names $lacking when the kernel lacks it" "$lacking" \
		"$("${CC:-cc}" -E -M -MG "${needs[@]/#/-D}" -U"$lacking" "$top/kernel/compat.h" 2>&1 |
		   sed -n 's/.*error: .*gpuline needs \(\w*\).*/\1/p')"
done

tap_equal "no version number is tested" "" \
	"$(grep -rlE --include='*.[ch]' 'LINUX_VERSION_|KERNEL_VERSION' "$top"/{kernel,include,selftests})"

tap_done
