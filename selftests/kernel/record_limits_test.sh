#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# However a recording ends, it leaves a file that opens, and tracefs as it was.
# shellcheck disable=SC2016,SC2317

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

light=(--no-locks --no-sched)
endless=(gpuline-workload stream --duration 0 --depth 32)

# expect_trace FILE REASON [CONDITION]
expect_trace()
{
	expect_printed "$1"
	expect_report "$1" "(.stop_reason | test(\"$2\")) and (${3:-.jobs > 0})"
}

# For the second half the recorder is stopped, so the small buffer is certain to overflow.
switch_flood()
{
	local flooder

	start --no-locks --buffer-size sched=16K
	flood &
	flooder=$!
	jobs_of 150 --depth 1
	kill -STOP "$recorder"
	jobs_of 150 --depth 1
	kill "$flooder"
	kill -CONT "$recorder"
	wait "$flooder"
	expect await grep -q 'sched buffer has lost [0-9]* events so far' said
	finish INT
	expect grep -e 'sched buffer lost .* --buffer-size sched=64K' said
	expect_trace trace.dat SIGINT '.jobs == 300 and .complete == 300 and .lost_events > 0 and
		.losses == [{buffer: "sched", events: .lost_events, advice: "--buffer-size sched=64K"}]'
	expect grep 'EVENTS DROPPED' printed
}

time_limit()
{
	start "${light[@]}" --duration 300ms
	finish
	expect [ "$status" -eq 0 ]
	expect_printed trace.dat
	expect grep -aP '^stop\tthe time limit of 300 ms' trace.dat
	record "${light[@]}" --duration 100ms -- sleep 1000
	expect [ "$status" -eq 0 ]
}

size_limit()
{
	record --no-locks --max-size 200K -- "${endless[@]}" >/dev/null
	expect [ "$status" -eq 0 ]
	expect [ "$(stat -c %s trace.dat)" -le $((200 << 10)) ]
	expect [ "$(stat -c %s trace.dat)" -ge $((100 << 10)) ]
	expect_trace trace.dat 'size limit of 200K'
	expect grep 'size limit' <(gpuline jobs trace.dat 2>&1)
}

memory_limit()
{
	local buffers own

	start --no-locks --no-markers --max-memory 14M
	jobs_of 20
	buffers=$(cat "$tracefs"/instances/gpuline-"$recorder"-*/buffer_total_size_kb | paste -sd+)
	own=$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$recorder/status")
	finish TERM
	expect [ $((buffers + own)) -le $((14 << 10)) ]
	expect_trace trace.dat SIGTERM '.jobs == 20'
}

full_disk()
{
	local workload

	mkdir disk
	mount -t tmpfs -o size=1M none disk
	echo precious >disk/trace.dat
	start --no-locks -o disk/trace.dat
	"${endless[@]}" >/dev/null &
	workload=$!
	finish
	kill "$workload"
	wait "$workload"
	expect [ "$status" -eq 1 ]
	expect grep 'No space left on device' said
	expect [ "$(cat disk/trace.dat)" = precious ]
	expect [ "$(echo disk/*)" = 'disk/trace.dat disk/trace.dat.partial' ]
	expect [ "$(stat -c %s disk/trace.dat.partial)" -ge $((512 << 10)) ]
	expect_trace disk/trace.dat.partial 'the disk was full' '.jobs > 0 and (.truncated | not)'
	umount disk
}

signalled()
{
	start "${light[@]}"
	jobs_of 20
	finish "$1"
	expect [ "$status" -eq 0 ]
	expect_trace trace.dat "SIG$1" '.jobs == 20 and .complete == 20'
}

signalled_with_a_command()
{
	record "${light[@]}" -- sh -c 'gpuline-workload stream --jobs 5; kill $PPID; exec sleep 1000'
	expect [ "$status" -eq 143 ]
	expect_trace trace.dat SIGTERM '.jobs == 5'
}

spool_has_jobs()
{
	[ "$(report trace.dat.spool .complete)" = "$1" ]
}

killed()
{
	local instance

	start --no-sched --exact-locks
	instance=$(echo "$tracefs"/instances/gpuline-"$recorder"-jobs*)
	jobs_of 20
	expect await spool_has_jobs 20
	finish KILL
	expect [ "$(cat "$instance/buffer_size_kb")" -lt 256 ]
	expect_report trace.dat '.jobs == 20 and .truncated and (.stop_reason | test("killed"))'
	expect gpuline record --recover trace.dat.spool -o saved.dat
	expect_trace saved.dat killed '.jobs == 20 and .clients[0].comm == "stream"'

	record "${light[@]}" -- true
	expect grep 'removed 2 trace buffers' said
	expect grep 'it is now trace.dat.unfinished' said
	expect_report trace.dat.unfinished '.jobs == 20'
}

# Jobs are queued on a CPU that then goes, and on one that was not there at first.
cpu_offline()
{
	start "${light[@]}"
	taskset -c 1 gpuline-workload stream --jobs 10
	echo 0 >/sys/devices/system/cpu/cpu1/online
	jobs_of 10
	finish INT
	expect_trace trace.dat SIGINT '.jobs == 20 and .complete == 20'

	start "${light[@]}"
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -c 1 gpuline-workload stream --jobs 10
	finish INT
	expect_trace trace.dat SIGINT '.jobs == 10 and .complete == 10'
}

two_at_once()
{
	start "${light[@]}"
	expect grep 'another gpuline is recording to trace.dat' <(gpuline record "${light[@]}" -- true 2>&1)
	expect gpuline record "${light[@]}" -o second.dat -- gpuline-workload stream --jobs 10 2>>said
	jobs_of 10
	echo late >"$tracefs/trace_marker"
	finish INT
	expect_trace second.dat 'command ended' '.jobs == 10'
	expect_trace trace.dat SIGINT '.jobs == 20'
	expect grep 'tracing_mark_write: late' printed
	: >"$tracefs/trace"
}

run_case "a flood of context switches costs no job event, and its loss is reported" switch_flood
run_case "--duration" time_limit
run_case "--max-size" size_limit
run_case "--max-memory" memory_limit
run_case "a full disk keeps what was written, and the existing file" full_disk
run_case "SIGINT" signalled INT
run_case "SIGTERM ends the command too" signalled_with_a_command
run_case "SIGHUP" signalled HUP
run_case "after kill -9 the spool opens, and the next run clears up" killed
if [ -e /sys/devices/system/cpu/cpu1/online ]; then
	run_case "a CPU goes offline, and comes back" cpu_offline
else
	tap_skip "a CPU goes offline, and comes back" "no CPU can be taken offline"
fi
run_case "two recorders at once" two_at_once
tap_done
