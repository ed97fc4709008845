#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The real scheduler, rebuilt outside the kernel's tree: gpuline must accept it
# as it is, and refuse it once any structure that the probes read has changed.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh

changed=(drm_sched_job drm_sched_entity drm_sched_fence drm_gpu_scheduler)

# shellcheck disable=SC2016
with_vm 'cd "$1"
	 unpack_source drivers/gpu/drm/scheduler include/drm/gpu_scheduler.h' "$tmp" || exit 1

# rebuild STRUCTURE: gives it one more member, if there is such a structure.
rebuild()
{
	local dir=$tmp/out/$1

	mkdir -p "$dir"
	cp "$tmp"/drivers/gpu/drm/scheduler/* "$dir"
	sed "s/^struct $1 {/&\n\tlong added;/" "$tmp/include/drm/gpu_scheduler.h" >"$dir/changed.h"
	sed -i 's|<drm/gpu_scheduler.h>|"changed.h"|; s|\(define TRACE_INCLUDE_PATH\) .*|\1 .|' \
		"$dir"/*.[ch]
	# shellcheck disable=SC2016
	echo 'ccflags-y += -I$(src)' >>"$dir/Makefile"
	# shellcheck disable=SC2016
	with_vm 'kernel_use 6.12; kbuild "$1"' "$dir"
}

for name in nothing "${changed[@]}"; do
	rebuild "$name" || exit 1
done

# shellcheck disable=SC2016
selftests/vm/run -k 6.12 --modules --out "$tmp/out" -- sh -c '
	modprobe gpuline
	for dir in /out/*; do
		insmod $dir/gpu-sched.ko && cat /sys/kernel/gpuline/scheduler >$dir/verdict
		rmmod gpu_sched
	done' || exit 1

tap_equal "a rebuilt scheduler with the same structures is traced" ready \
	"$(<"$tmp/out/nothing/verdict")"
for name in "${changed[@]}"; do
	tap_equal "one with another struct $name is refused" refused "$(<"$tmp/out/$name/verdict")"
done

tap_done
