#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: the flight recorder's other triggers, and its limits.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../kernel/record_lib.sh"

slow_then_hung()
{
	record --slow 2s -- gpuline-workload stream --jobs 200 --duration 0 --hang 100 --delay 3s \
		--record truth
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect has said 'saved trace.1.dat.*updated trace.1.dat'
	expect_trace trace.1.dat "job $(planted hang) on [^\"]* hung" '[0-9]+'
	expect has printed sched_switch
}

failed_job()
{
	record "${light[@]}" --snapshots 1 -- sh -c 'gpuline-workload errors; exec sleep 1000'
	expect [ "$status" -eq 0 ]
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_trace trace.1.dat 'failed with E' '[0-9]+'
}

has_forgotten()
{
	snapshots=$((snapshots + 1))
	kill -USR1 "$recorder"
	await has said "saved trace.$snapshots.dat" && expect_printed "trace.$snapshots.dat" &&
		lacks printed job_queue:
}

on_a_signal()
{
	local snapshots=2

	echo precious >trace.1.dat
	start "${light[@]}" --keep 1s
	kill -STOP "$recorder"
	jobs_of 10
	expect [ "$(echo trace*)" = trace.1.dat ]
	kill -USR1 "$recorder"
	kill -CONT "$recorder"
	expect await has said 'saved trace.2.dat: SIGUSR1'
	expect_trace trace.2.dat SIGUSR1 10
	expect await has_forgotten
	finish INT
	expect [ "$status" -eq 0 ]
	expect has trace.1.dat '^precious$'
}

snapshot_and_look()
{
	jobs_of 100
	kill -USR1 "$recorder" 2>/dev/null
	has said 'size limit'
}

size_limit()
{
	start "${light[@]}" --flight --max-size 200K
	expect await snapshot_and_look
	finish
	expect [ "$(cat trace.*.dat | wc -c)" -le $((200 << 10)) ]
	expect_printed trace.1.dat
}

# The events are several times what fits.
memory_limit()
{
	local buffers

	start --no-locks --no-markers --keep 1h --max-memory 16M
	jobs_of 15000 --depth 64
	kill -USR1 "$recorder"
	expect await has said 'saved trace.1.dat'
	buffers=$(cat "$tracefs"/instances/gpuline-"$recorder"-*/buffer_total_size_kb | paste -sd+)
	expect has "/proc/$recorder/status" 'VmHWM:[^0-9]*([0-9]+)'
	expect [ $((buffers + BASH_REMATCH[1])) -le $((16 << 10)) ]
	finish INT
	expect has said 'stopped because the recorder got SIGINT'
	expect_report trace.1.dat '"jobs":[0-9]{3,4}' '"stuck":0'
}

run_case "a job that is slow and then hangs gives one snapshot, saved early" slow_then_hung
run_case "a failed job gives a snapshot, and --snapshots stops" failed_job
run_case "SIGUSR1 gives a snapshot, and old events are forgotten" on_a_signal
run_case "snapshots stay within --max-size" size_limit
run_case "the history stays within --max-memory" memory_limit
tap_done
