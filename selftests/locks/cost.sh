#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest whose nanoseconds count instructions: what each way of tracing adds
# to one contention. The waiters give up at once, so no scheduling is counted.
# Fails if a budget is broken.

set -eu
. "$(dirname "$0")/lib.sh"

readonly ROUNDS=500
readonly SITES=("semaphore_timeout task" "semaphore_timeout deep" "mutex_interrupted task"
		"mutex_interrupted deep")
declare -A cost
broken=0

# measure NAME: the least of a few runs, which leaves out timer ticks and cold caches.
measure()
{
	local site best each

	for site in "${SITES[@]}"; do
		best=
		for _ in 1 2 3 4 5; do
			# shellcheck disable=SC2086
			play $site $ROUNDS
			each=$(($(<$locks/run) / ROUNDS))
			[[ $best && $best -le $each ]] || best=$each
		done
		cost[$1 $site]=$((best - ${cost[untraced $site]:-0}))
	done
}

# The least instructions for a wake-up of a thread that waits for no lock.
per_wake_up()
{
	cat $locks/wake_up{,,,,} | sort -n | head -n 1
}

# row TITLE NAME
row()
{
	local site

	printf '%-32s' "$1"
	for site in "${SITES[@]}"; do
		printf '%12s' "${cost[$2 $site]}"
	done
	echo
}

# budget NAME LIMIT
budget()
{
	local site

	for site in "${SITES[@]}"; do
		[ "${cost[$1 $site]}" -gt "$2" ] || continue
		echo "over budget: $1 is ${cost[$1 $site]} for $site, and may be $2"
		broken=1
	done
}

modprobe gpuline_locks
measure untraced

modprobe gpuline
echo 1 >$tracing/events/gpuline/lock_wait/enable
echo 0 >$tracing/events/gpuline/lock_wait/enable
measure off

echo 4000000000 >$parameters/lock_threshold_ns
echo 1 >$tracing/events/gpuline/lock_wait/enable
measure unrecorded

echo 1 >$tracing/events/gpuline/lock_holder/enable
measure holder
waking=$(per_wake_up)
echo 0 >$tracing/events/gpuline/lock_holder/enable
waking=$((waking - $(per_wake_up)))

echo 0 >$parameters/lock_threshold_ns
measure recorded
for site in "${SITES[@]}"; do
	echo >$tracing/trace
	# shellcheck disable=SC2086
	play $site 5
	cost[reported $site]=$(sed -n 's/.* wait_ns=\([0-9]*\).* caller=take_.*/\1/p' $tracing/trace |
		sort -n | head -n 1)
done

echo 1 >$parameters/lock_stack_depth
measure caller
echo 0 >$tracing/events/gpuline/lock_wait/enable

# On the end alone: a mutex begins twice, which would flatter us.
echo stacktrace >$tracing/events/lock/contention_end/trigger
echo 1 >$tracing/events/lock/contention_end/enable
measure trigger

for site in "${SITES[@]}"; do
	cost[percent $site]=$(((100 * ${cost[recorded $site]} - 1) / ${cost[trigger $site]} + 1))
done

echo "Instructions per contention on $(uname -r)"
printf '%-32s%12s%12s%12s%12s\n' '' semaphore '(deeper)' mutex '(deeper)'
row 'untraced' untraced
row 'loaded and off adds' off
row 'a wait not recorded adds' unrecorded
row '  with lock_holder on' holder
row 'a recorded wait adds' recorded
row '  with lock_stack_depth=1' caller
row '  its wait_ns' reported
row 'the stacktrace trigger adds' trigger
row 'recorded, in % of the trigger' percent
echo "lock_holder adds $waking to a wake-up that is for no lock"
echo

budget off 0
budget unrecorded 330
budget percent 75
# One frame costs more than this, so no unwinding was counted as waiting.
budget reported 1000
if ((waking > 60)); then
	echo "over budget: a wake-up may cost 60 more"
	broken=1
fi
exit $broken
