#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest whose nanoseconds count instructions: how much of its throughput a lock
# with a short hold keeps at the module's defaults, against the probes with nothing
# recorded. Only the rtmutex has lock_holder events. Fails below 95%.

set -eu
. "$(dirname "$0")/lib.sh"

readonly PASSES=20000
broken=0

# per_pass LOCK WAITERS THRESHOLD: prints the instructions for each pass.
per_pass()
{
	local run_ns

	echo "$3" >$parameters/lock_threshold_ns
	# The lock pays off its debt meanwhile, so each run includes the burst that is allowed.
	sleep 10
	echo "$2 $PASSES $1" >$locks/convoy
	read -r run_ns _ <$locks/convoy
	echo $((run_ns / PASSES))
}

# The limit on real-time tasks would leave the CPU idle, and idle time is counted.
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
modprobe -a gpuline gpuline_locks
default=$(<$parameters/lock_threshold_ns)

# measure LOCK EVENT...
measure()
{
	local waiters fixed traced kept

	printf 'gpuline:%s\n' "${@:2}" >$tracing/set_event
	echo "Instructions per pass of the $1 on $(uname -r), with ${*:2}"
	printf '%8s%14s%14s%12s\n' waiters 'not recorded' 'by default' throughput
	for waiters in 4 16 64; do
		fixed=$(per_pass "$1" $waiters 4000000000)
		traced=$(per_pass "$1" $waiters "$default")
		kept=$((1000 * fixed / traced))
		printf '%8d%14d%14d%9d.%d%%\n' $waiters "$fixed" "$traced" $((kept / 10)) $((kept % 10))
		((kept >= 950)) || broken=1
	done
	: >$tracing/set_event
}

measure semaphore lock_wait
measure semaphore lock_wait lock_holder
measure rtmutex lock_wait lock_holder

echo gpuline:lock_holder >$tracing/set_event
echo "A recorded release adds $(($(per_pass rtmutex 4 0) - $(per_pass rtmutex 4 4000000000)))"
: >$tracing/set_event
echo "$default" >$parameters/lock_threshold_ns

((!broken)) || echo "over budget: the throughput must be at least 95%"
echo
exit $broken
