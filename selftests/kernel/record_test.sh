#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "gpuline record" records, and how it gets on with another tracer.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

defaults()
{
	record -e irq:softirq_entry -e timer_cancel -- sh -c "
		echo 'B|1|first frame' >$tracefs/trace_marker
		gpuline-workload stream --jobs 50 --duration 0
		exit 7"
	expect [ "$status" -eq 7 ]
	expect [ "$(echo trace*)" = trace.dat ]
	expect [ "$(stat -c %a trace.dat)" = 600 ]
	expect_trace trace.dat 'the command ended with status 7' 50 '"lost_events":0' \
		'"truncated":false' "\"host\":\"$HOSTNAME\"" '"kernel":"[0-9][^"]*"' \
		'\{"dev":"gpuline_sim.1","driver":"gpuline_sim"\}]?' '\{"cpu":0,"kind":"[^}]*\}]?'
	expect has printed 'stream-[0-9]+ [^:]*: job_queue:'
	expect has printed 'tracing_mark_write: B\|1\|first frame'
	expect has printed dma_fence_signaled:
	expect has printed 'sched: [^:]*: sched_switch:'
	expect has printed 'sched: [^:]*: sched_waking:'
	expect has printed 'extra: [^:]*: softirq_entry:'
	expect grep -aP '^buffer\t\d\tlocks\t' trace.dat
}

# The other tracer's events and its settings must come through untouched.
beside_a_tracer()
{
	local before

	echo 1 >"$tracefs/events/gpuline/job_queue/enable"
	echo theirs >"$tracefs/trace_marker"
	read_state
	before=$state
	record "${light[@]}" -- sh -c "
		echo ours >$tracefs/trace_marker; exec gpuline-workload stream --jobs 5"
	read_state
	expect [ "$state" = "$before" ]
	expect [ "$(grep -c 'job_queue:\|: theirs\|: ours' "$tracefs/trace")" -eq 7 ]
	expect_trace trace.dat ended 5
	if [ -e "$tracefs/options/copy_trace_marker" ]; then
		expect has printed 'tracing_mark_write: ours'
	else
		expect has said 'markers were not recorded: another tracer'
		expect has warnings 'markers were not recorded: another tracer'
	fi
	echo 0 >"$tracefs/events/gpuline/job_queue/enable"
	: >"$tracefs/trace"
}

# Where markers go to the top-level buffer, it is smaller meanwhile, unless someone chose its size.
top_level_size()
{
	local show=(--no-jobs "${light[@]}" -- cat "$tracefs/buffer_size_kb")

	record "${show[@]}" >size
	[ -e "$tracefs/options/copy_trace_marker" ] || expect [ "$(<size)" -lt 400 ]
	echo 128 >"$tracefs/buffer_size_kb"
	record "${show[@]}" >size
	expect [ "$(<"$tracefs/buffer_size_kb")" -lt 400 ]
	echo 2048 >"$tracefs/buffer_size_kb"
	record "${show[@]}" >size
	expect [ "$(<size)" -ge 2048 ]
	echo 1408 >"$tracefs/buffer_size_kb"
}

# A guest's CPU may have no counters, and then each must say so.
counters()
{
	local name

	record "${light[@]}" --no-markers --counters -- gpuline-workload stream --jobs 5
	for name in cycles instructions; do
		expect_report trace.dat \
			"\{\"name\":\"$name\",[^}]*\"value\":([1-9][0-9]*,\"failure\":null|null,\"failure\":\"[^}]*)\}]?"
	done
}

findings()
{
	record "${light[@]}" -- gpuline-workload stream --jobs 20 --duration 0 --hang 10 \
		--delay 100ms --record truth >out
	expect [ "$status" -eq 0 ]
	expect [ ! -s out ]
	expect has said "wrote trace.dat.*\* job $(planted hang) .* hung at .*gpuline why"
	record "${light[@]}" --no-markers -- true
	expect has said 'The trace has no GPU job and no frame'
}

run_case "it ends with the findings, on standard error" findings
run_case "the default events and -e are recorded, with the machine's description" defaults
run_case "a tracer that was there first is not disturbed" beside_a_tracer
run_case "the top-level buffer is shrunk only from the default size" top_level_size
run_case "a counter has a value or a reason" counters
tap_done
