#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder saves one snapshot for each thing that goes wrong, and nothing else.
# shellcheck disable=SC2016,SC2317

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

light=(--no-locks --no-sched --no-markers)

# planted WORD: the fence of the job that the workload made slow, or hang.
planted()
{
	sed -n "s/^$1 fence=\([0-9:]*\).*/\1/p" truth
}

# expect_cause FILE FENCE CAUSE
expect_cause()
{
	expect [ "$(gpuline why --json "$1" "$2" | jq -r '.culprit | .cause + " " + .fence')" = "$3 $2" ]
}

# The limit is far above what a busy host does to the other jobs.
one_slow_job()
{
	local fence

	record --no-locks --slow 2s -- gpuline-workload stream --jobs 2000 --duration 0 --depth 64 \
		--slow 1500 --delay 2500ms --record truth
	fence=$(planted slow)
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_report trace.1.dat "(.stop_reason | test(\"^job $fence .* took\")) and .jobs > 100"
	expect_cause trace.1.dat "$fence" execution
}

# The job is slow, then hung, then failed; and it began longer ago than --keep.
one_hang()
{
	local fence

	record "${light[@]}" --slow 2s --keep 200ms -- gpuline-workload stream --jobs 200 \
		--duration 0 --hang 100 --delay 3s --record truth
	fence=$(planted hang)
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_printed trace.1.dat
	expect grep "job_queue: .* fence=$fence " printed
	expect_report trace.1.dat "(.stop_reason | test(\"^job $fence .* hung\")) and
		([.rings[].timeouts] | add) == 1"
	expect_cause trace.1.dat "$fence" timeout
}

failed_job()
{
	record "${light[@]}" --snapshots 1 -- sh -c 'gpuline-workload errors; exec sleep 1000'
	expect [ "$status" -eq 0 ]
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_report trace.1.dat '.stop_reason | test("failed with E")'
}

has_forgotten()
{
	snapshots=$((snapshots + 1))
	kill -USR1 "$recorder"
	await grep -q "saved trace.$snapshots.dat" said && lacks -P 'job_queue:' <(
		trace-cmd report -N "trace.$snapshots.dat")
}

on_a_signal()
{
	local snapshots=2

	echo precious >trace.1.dat
	start "${light[@]}" --keep 1s
	expect [ "$(echo trace*)" = trace.1.dat ]
	kill -STOP "$recorder"
	jobs_of 10
	kill -USR1 "$recorder"
	kill -CONT "$recorder"
	expect await grep -q 'saved trace.2.dat: SIGUSR1' said
	expect_report trace.2.dat '.jobs == 10 and .complete == 10'
	expect await has_forgotten
	finish INT
	expect [ "$status" -eq 0 ]
	expect [ "$(cat trace.1.dat)" = precious ]
}

snapshot_and_look()
{
	jobs_of 100
	kill -USR1 "$recorder" 2>/dev/null
	grep -q 'size limit' said
}

size_limit()
{
	start "${light[@]}" --flight --max-size 200K
	expect await snapshot_and_look
	finish
	expect [ "$(cat trace.*.dat | wc -c)" -le $((200 << 10)) ]
	expect_printed trace.1.dat
}

run_case "one slow job among thousands gives one snapshot, with its cause" one_slow_job
run_case "one hang gives one snapshot, with its cause" one_hang
run_case "a failed job gives a snapshot, and --snapshots stops" failed_job
run_case "SIGUSR1 gives a snapshot, and old events are forgotten" on_a_signal
run_case "snapshots stay within --max-size" size_limit
tap_done
