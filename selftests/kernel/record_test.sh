#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What "gpuline record" records, and how it gets on with other tracers.
# shellcheck disable=SC2016,SC2317

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

copies_markers()
{
	[ -e "$tracefs/options/copy_trace_marker" ]
}

defaults()
{
	record -e irq:softirq_entry -e timer_cancel -- sh -c "
		echo 'B|1|first frame' >$tracefs/trace_marker
		gpuline-workload stream --jobs 50 --duration 0
		exit 7"
	expect [ "$status" -eq 7 ]
	expect [ "$(echo ./trace*)" = ./trace.dat ]
	expect [ "$(stat -c %a trace.dat)" = 600 ]
	expect_printed trace.dat
	expect [ "$(grep -c 'stream-.* job_queue:' printed)" -eq 50 ]
	expect grep 'tracing_mark_write: B|1|first frame' printed
	expect grep dma_fence_signaled: printed
	expect grep '^ *sched: .* sched_switch:' printed
	expect grep '^ *sched: .* sched_waking:' printed
	expect grep '^ *extra: .* softirq_entry:' printed
	expect grep -aP '^buffer\t\d\tlocks\t' trace.dat
	expect grep -aP "^host\t$(uname -n)\$" trace.dat
	expect grep -aP '^device\tgpuline_sim.1\t' trace.dat
	expect_report trace.dat ".jobs == 50 and .complete == 50 and .lost_events == 0 and
		(.truncated | not) and .stop_reason == \"the command ended with status 7\" and
		.kernel == \"$(uname -r)\" and (.cpus | length) == $(nproc --all) and
		all(.cpus[]; .kind != null)"
}

left_out()
{
	record --no-locks --no-sched --no-fences --no-markers --no-vblanks -- sh -c "
		echo frame >$tracefs/trace_marker; gpuline-workload stream --jobs 5"
	: >"$tracefs/trace"
	expect_printed trace.dat
	expect [ "$(grep -c job_done: printed)" -eq 5 ]
	expect lacks 'sched_switch\|dma_fence\|lock_wait\|tracing_mark_write' printed

	record --no-jobs --no-locks -o cpu.dat -- gpuline-workload stream --jobs 5
	expect_printed cpu.dat
	expect grep sched_switch: printed
	expect lacks job_done: printed
}

redacted()
{
	record --redact --exact-locks --no-sched -e workqueue:workqueue_execute_start -- sh -c "
		echo frame >$tracefs/trace_marker
		cat $threshold >during
		gpuline-workload stream --jobs 50 --duration 0"
	expect [ "$(cat during)" = 0 ]
	expect_printed trace.dat
	expect grep 'workqueue_execute_start: .* function [a-z_]' printed
	expect grep 'tracing_mark_write: frame' printed
	expect lacks 'caller=0x' printed
	expect lacks -P '^host\t' trace.dat
	expect grep -a 'Linux (none) ' trace.dat
	expect lacks 'ffff[0-9a-f]\{12\}' trace.dat
	expect lacks -P '=0xffff(?!ffffffff)[0-9a-f]{12}' \
		<(trace-cmd report -N -R trace.dat | sed 's/sched_id=[^ ]*//')
	expect_report trace.dat '.jobs == 50'
}

# The other tracer's events and its settings must come through untouched.
beside_a_tracer()
{
	local before

	echo 1 >"$tracefs/events/gpuline/job_queue/enable"
	echo theirs >"$tracefs/trace_marker"
	before=$(tracefs_state)
	record --no-locks --no-sched -- sh -c "
		echo ours >$tracefs/trace_marker; gpuline-workload stream --jobs 5"
	expect [ "$(tracefs_state)" = "$before" ]
	expect [ "$(grep -c 'job_queue:\|: theirs\|: ours' "$tracefs/trace")" -eq 7 ]
	echo 0 >"$tracefs/events/gpuline/job_queue/enable"
	if copies_markers; then
		expect grep -a ours trace.dat
	else
		expect grep 'markers were not recorded: another tracer' said
		expect_report trace.dat 'any(.warnings[]; test("markers were not recorded"))'
		record --no-locks --no-sched -- true
		expect grep "holds someone's trace" said
		expect grep theirs "$tracefs/trace"
	fi
	: >"$tracefs/trace"
}

tracer_comes_later()
{
	start --no-locks --no-sched
	echo 1 >"$tracefs/events/gpuline/job_queue/enable"
	jobs_of 5
	finish INT
	expect [ "$(grep -c job_queue: "$tracefs/trace")" -eq 5 ]
	expect_report trace.dat '.jobs == 5'
	copies_markers || expect grep 'another tracer took the top-level buffer' said
	echo 0 >"$tracefs/events/gpuline/job_queue/enable"
	sed -n 's/.*\[\(.*\)\].*/\1/p' <<<"$state_before" >"$tracefs/trace_clock"
}

follows_a_process()
{
	local pid

	mkfifo go
	{ read -r <go; exec gpuline-workload stream --jobs 5; } &
	pid=$!
	start --no-locks --no-sched --pid "$pid"
	echo >go
	finish
	wait "$pid"
	expect [ "$status" -eq 0 ]
	expect_report trace.dat ".jobs == 5 and .stop_reason == \"process $pid ended\""
}

as_the_caller()
{
	chmod 755 .
	SUDO_UID=65534 SUDO_GID=65534 record --no-locks --no-sched --no-markers -- \
		sh -c 'echo "$(id -u) $(id -G) $USER ${SUDO_UID-unset}"' >who
	expect [ "$(cat who)" = "65534 65534 nobody unset" ]
	expect [ "$(stat -c %u:%g trace.dat)" = 65534:65534 ]
}

failed_runs()
{
	local light=(--no-locks --no-sched --no-markers)

	echo precious >trace.dat
	record "${light[@]}" -- ./no-such-command
	expect [ "$status" -eq 127 ]
	expect grep 'cannot run ./no-such-command' said
	record "${light[@]}" -e no:such -- touch ran
	expect [ "$status" -eq 1 ]
	expect grep "no event 'no:such'" said
	record "${light[@]}" --max-memory 1M -- touch ran
	expect grep -e 'pass --max-memory [0-9]*M' said
	record "${light[@]}" -o /dev/null -- touch ran
	expect grep 'not a regular file' said
	record "${light[@]}" -o absent/trace.dat -- touch ran
	expect grep 'cannot write absent/trace.dat' said
	expect [ "$(cat trace.dat)" = precious ]
	expect [ "$(echo ./*)" = './said ./trace.dat' ]
}

# A guest's CPU may have no counters, and then each must say so.
counters()
{
	record --no-locks --no-sched --no-markers --counters -- gpuline-workload stream --jobs 5
	expect_report trace.dat '(.counters | map(.name) | unique) == ["cycles", "instructions"] and
		all(.counters[]; (.value != null and .value > 0) != (.failure != null))'
}

run_case "the default events and -e are recorded, with the machine's description" defaults
run_case "each kind of event can be left out" left_out
run_case "--redact leaves out the host and addresses, and keeps the names" redacted
run_case "a tracer that was there first is not disturbed" beside_a_tracer
run_case "nor is one that comes later" tracer_comes_later
run_case "-p records until the process ends" follows_a_process
run_case "under sudo, the command and the file are the caller's" as_the_caller
run_case "a failed run says why, and keeps the existing file" failed_runs
run_case "a counter has a value or a reason" counters
tap_done
