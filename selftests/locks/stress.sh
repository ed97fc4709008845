#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: ROUNDS times, loads gpuline, turns its lock events on and off, asks
# for the open waits and unloads it, while every kind of lock is being contended.
# Prints how many planted waits, and how many releases, were recorded.

set -eu
. "$(dirname "$0")/lib.sh"

rounds=$1
instance=$tracing/instances/locks-stress
events=$instance/events/gpuline

contend()
{
	while [ ! -e /tmp/stop ]; do
		play_all 2 200
		for queue in mutex decoy rtmutex write read inode signal backoff; do
			echo "$queue 200" >$locks/queue
		done
		sleep 0.05
		play raw_spinlock softirq
		play raw_spinlock hardirq
		play arch_spinlock nmi 2>/dev/null || true
	done
}

# The kernel's own locks: dentries, mmap_lock, tasklist_lock.
churn()
{
	while [ ! -e /tmp/stop ]; do
		ls /proc/self/fd /sys/kernel >/dev/null
		sleep 0.05
	done
}

# The write fails while the module or its event is away.
ask()
{
	while [ ! -e /tmp/stop ]; do
		{ echo 1 >/sys/kernel/gpuline/lock_pending; } 2>/dev/null || true
		sleep 0.05
	done
}

trap 'touch /tmp/stop' EXIT
modprobe gpuline_locks
mkdir "$instance"
contend &
contender=$!
churn &
ask &

recorded=0 released=0
for ((round = 0; round < rounds; round++)); do
	modprobe gpuline lock_threshold_ns=$((round % 3 ? 0 : 50000)) \
		lock_stack_depth=$((1 + round * 7 % 32))
	[ "$(</sys/kernel/gpuline/stack_helper)" = ok ]
	echo 1 >"$events/lock_pending/enable"
	echo 1 >"$events/lock_wait/enable"
	echo 1 >"$events/lock_holder/enable"
	# By name: with lockdep, that system also has an event for every lock taken.
	echo $((round % 2)) >"$instance/events/lock/contention_begin/enable"
	echo $((round % 2)) >"$instance/events/lock/contention_end/enable"
	sleep 0.2
	echo 0 >"$events/lock_holder/enable"
	echo 1 >"$events/lock_holder/enable"
	sleep 0.2
	echo 0 >"$events/enable"
	echo 1 >"$events/enable"
	sleep 0.2
	echo 0 >"$instance/tracing_on"
	recorded=$((recorded + $(grep -c 'lock_wait: .* caller=take_' "$instance/trace" || true)))
	released=$((released + $(grep -c 'lock_holder: ' "$instance/trace" || true)))
	echo 1 >"$instance/tracing_on"

	# Half the time, try it with the events still on.
	((round % 4 < 2)) || echo 0 >"$events/enable"
	rmmod gpuline 2>/dev/null || { echo 0 >"$events/enable" && rmmod gpuline; }
	echo "round $round is over after $SECONDS s"
done

touch /tmp/stop
wait $contender
wait
rmdir "$instance"
rmmod gpuline_locks
echo "recorded $recorded waits and $released releases"
