#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: record one workload with gpuline and with trace-cmd, and compare what each took.
# The verdict is against trace-cmd at its defaults.
# usage: cost.sh JOBS

set -eu
shopt -s nullglob
tracefs=/sys/kernel/tracing
jobs=$1
events=(-e gpuline -e dma_fence:dma_fence_signaled -e drm:drm_vblank_event -e sched:sched_switch
	-e sched:sched_waking -e task:task_newtask -e task:task_rename)
cd "$(mktemp -d)"
mkfifo ready over never

unreclaimable()
{
	awk '$1 == "SUnreclaim:" { print $2 }' /proc/meminfo
}

# peak_of PID: the peak resident size of that process alone, as last seen before it ended.
peak_of()
{
	local text peak

	while read -r -d '' text <"/proc/$1/status"; [[ $text =~ VmHWM:[^0-9]*([0-9]+) ]]; do
		peak=${BASH_REMATCH[1]} text=''
		read -r -t 0.02 <>never || :
	done 2>/dev/null
	echo "$peak"
}

# measure NAME RECORDER...: the workload is not the recorder's child, so is not counted.
measure()
{
	local slab user system resident buffers pid own=''

	slab=$(unreclaimable)
	# shellcheck disable=SC2016
	/usr/bin/time -o usage -f '%U %S %M' "${@:2}" sh -c 'echo $PPID >ready; : <over' >log 2>&1 &
	read -r pid <ready
	gpuline-workload stream --jobs "$jobs" --duration 0 --depth 32
	slab=$(($(unreclaimable) - slab))
	buffers=$(($(cat "$tracefs"/{,instances/*/}buffer_total_size_kb | paste -sd+)))
	: >over
	[ "$1" != gpuline ] || own=$(peak_of "$pid")
	wait $! || { cat log >&2; exit 1; }
	read -r user system resident <usage
	# gpuline's largest process is the report that it starts once the trace is written.
	[ "$1" != gpuline ] || echo "gpuline's closing report has $resident KiB resident" >&2
	echo "$1 $user $system ${own:-$resident} $buffers $slab $(stat -c %s trace.dat)" \
	     "$(gpuline report --json | jq -r '"\(.lost_events) \(.jobs)"')"
	rm trace.dat
}

# The first use of a program, or of the tracer, costs more than any later one.
gpuline record -o warm.dat -- gpuline-workload stream --jobs 1 2>/dev/null
trace-cmd list -t >/dev/null

{
	measure gpuline gpuline record --
	measure trace-cmd,plain trace-cmd record --compression none "${events[@]}"
	measure trace-cmd trace-cmd record "${events[@]}"
} | awk -v jobs="$jobs" -v cpus="$(nproc)" '
	BEGIN {
		printf "%-18s %7s %10s %9s %9s %9s %8s %6s\n", "RECORDER", "CPU s", "MEMORY KiB",
		       "resident", "buffers", "slab", "FILE KiB", "LOST"
	}
	{
		cpu[NR] = $2 + $3
		memory[NR] = $4 + $5 + $6
		lost[NR] = $8
		printf "%-18s %7.2f %10d %9d %9d %9d %8d %6d\n", $1, cpu[NR], memory[NR], $4, $5, $6,
		       $7 / 1024, $8
		if (NR == 1 && $9 != jobs)
			failed = 1
	}
	END {
		if (NR != 3)
			exit 1
		# Emulated CPUs take turns, and a task is charged for the turns of the others.
		failed += cpus == 1 && cpu[1] > cpu[NR]
		failed += memory[1] > memory[NR] || lost[1] > lost[NR]
		printf "gpuline takes %.2f times the CPU and %.2f times the memory of trace-cmd: %s\n",
		       cpu[1] / cpu[NR], memory[1] / memory[NR], failed ? "TOO MUCH" : "ok"
		exit failed > 0
	}'
