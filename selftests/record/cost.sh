#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: record one workload with gpuline and with trace-cmd, and compare what each took.
# usage: cost.sh JOBS

set -eu
tracefs=/sys/kernel/tracing
jobs=$1
events=(-e gpuline -e dma_fence:dma_fence_signaled -e drm:drm_vblank_event -e sched:sched_switch
	-e sched:sched_waking -e task:task_newtask -e task:task_rename)
cd "$(mktemp -d)"
mkfifo ready over

unreclaimable()
{
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

# measure NAME RECORDER...: the workload is not the recorder's child, so that it is not counted.
measure()
{
	local slab buffers user system resident

	slab=$(unreclaimable)
	/usr/bin/time -o usage -f '%U %S %M' "${@:2}" sh -c ': >ready; : <over' >log 2>&1 &
	: <ready
	gpuline-workload stream --jobs "$jobs" --duration 0 --depth 32
	slab=$(($(unreclaimable) - slab))
	buffers=$(cat "$tracefs"/buffer_total_size_kb "$tracefs"/instances/*/buffer_total_size_kb \
		  2>/dev/null | paste -sd+)
	: >over
	wait $! || { cat log >&2; exit 1; }
	read -r user system resident <usage
	echo "$1 $user $system $resident $((buffers)) $slab $(stat -c %s trace.dat)" \
	     "$(gpuline report --json | jq -r '"\(.lost_events) \(.jobs)"')"
	rm trace.dat
}

# The first use of a program, or of the tracer, costs more than any later one.
gpuline record -o warm.dat -- gpuline-workload stream --jobs 1 2>/dev/null
trace-cmd list -t >/dev/null

{
	measure gpuline gpuline record --
	measure trace-cmd trace-cmd record "${events[@]}"
	measure trace-cmd,plain trace-cmd record --compression none "${events[@]}"
} | awk -v jobs="$jobs" '
	BEGIN {
		printf "%-16s %7s %10s %9s %9s %9s %8s %6s\n", "RECORDER", "CPU s", "MEMORY KiB",
		       "resident", "buffers", "slab", "FILE KiB", "LOST"
	}
	{
		cpu[NR] = $2 + $3
		memory[NR] = $4 + $5 + $6
		lost[NR] = $8
		printf "%-16s %7.2f %10d %9d %9d %9d %8d %6d\n", $1, cpu[NR], memory[NR], $4, $5, $6,
		       $7 / 1024, $8
		if (NR == 1 && $9 != jobs)
			failed = 1
	}
	END {
		if (NR != 3)
			exit 1
		for (peer = 2; peer <= NR; peer++)
			failed += cpu[1] > cpu[peer] || memory[1] > memory[peer] || lost[1] > lost[peer]
		printf "gpuline takes %.2f times the CPU and %.2f times the memory of trace-cmd: %s\n",
		       cpu[1] / cpu[2], memory[1] / memory[2], failed ? "TOO MUCH" : "ok"
		exit failed > 0
	}'
