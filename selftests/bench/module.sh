#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Instructions per job that gpuline.ko adds, beside the kernel's own five
# scheduler events in the same guest. Only the latest kernel has all five.
# Then the instructions that the probe spends on a job with 10,000 dependencies,
# and those that the display events add to every other work item.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh

selftests/vm/run -k latest --modules --icount -- \
	selftests/stream/cost "${O:-build}/job_stream" >"$tmp/cost" || exit

declare -A cost
while read -r state instructions events; do
	cost[$state]=$instructions
	tap_diag "$(printf '%-9s %6d instructions per job, %+6d for %s events' "$state" \
		"$instructions" $((instructions - cost[unloaded])) "$events")"
done <"$tmp/cost"

# within DESC LIMIT STATE DIVISOR: what STATE adds, over DIVISOR, is at most LIMIT.
within()
{
	local ratio

	ratio=$(awk "BEGIN { printf \"%.4f\", ${cost[$3]} / $4 - ${cost[unloaded]} / $4 }")
	tap_check "$1: $ratio, at most $2" awk "BEGIN { exit !($ratio <= $2) }"
}

peer=$((cost[kernel] - cost[unloaded]))
within "loaded and off, over the untraced job" 0.005 off "${cost[unloaded]}"
within "the job events, over the kernel's" 1.0 jobs $peer
within "the job and ring events, over the kernel's" 1.15 all $peer

selftests/vm/run -k latest --modules --icount --load -- \
	selftests/stream/dep_cost "${O:-build}/many_deps" 10000 >"$tmp/deps" || exit
while read -r shape instructions; do
	tap_check "10,000 dependencies, each one $shape: $instructions, at most 250000" \
		test "$instructions" -le 250000
done <"$tmp/deps"

selftests/vm/run -k latest --modules --icount -- selftests/work/cost >"$tmp/work" || exit
declare -A work
while read -r state instructions; do
	work[$state]=$instructions
	tap_diag "$(printf '%-9s %6s instructions per work item' "$state" "$instructions")"
done <"$tmp/work"

# adds DESC LIMIT STATE BASE: a work item costs at most LIMIT more in STATE than in BASE.
# The fraction, which is rounded away, belongs to the batch and not to its work items.
adds()
{
	local added

	added=$(awk "BEGIN { print int(${work[$3]} - ${work[$4]} + 0.5) }")
	tap_check "$1: $added, at most $2" test "$added" -le "$2"
}

adds "loaded and off, for each work item" 0 off unloaded
adds "the display events, for each work item that is not a flip" 60 flips unloaded
adds "those and the ring events together" 60 both unloaded

tap_done
