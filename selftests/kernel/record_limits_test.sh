#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# However a recording ends, it leaves a file that opens, and tracefs as it was.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

some='[1-9][0-9]*'
endless=(gpuline-workload stream --duration 0 --depth 32)

# Two processes that wake each other until they are told to end.
flood()
{
	coproc cat
	while echo >&"${COPROC[1]}" && read -r -u "${COPROC[0]}"; do
		:
	done
}

# For the second half the recorder is stopped, so the small buffer is certain to overflow.
switch_flood()
{
	local flooder

	start --no-locks --no-markers --buffer-size sched=16K
	flood &
	flooder=$!
	jobs_of 150 --depth 1
	kill -STOP "$recorder"
	jobs_of 150 --depth 1
	kill "$flooder"
	kill -CONT "$recorder"
	wait "$flooder"
	expect await has said "sched buffer has lost $some events so far"
	finish INT
	expect has said "sched buffer lost $some events; record with --buffer-size sched=64K"
	expect_report trace.dat '"jobs":300' '"complete":300' "\"lost_events\":$some" \
		$'"losses":\\[\n'"\{\"buffer\":\"sched\",\"events\":$some,\"advice\":\"--buffer-size sched=64K\"\}]"
}

time_limit()
{
	record "${light[@]}" --duration 100ms -- sleep 1000
	expect [ "$status" -eq 0 ]
	expect_printed trace.dat
	expect grep -aP '^stop\tthe time limit of 100 ms.*\tlimit$' trace.dat
}

size_limit()
{
	local size

	record "${light[@]}" --max-size 200K -- "${endless[@]}" >/dev/null
	size=$(stat -c %s trace.dat)
	expect [ "$status" -eq 0 ]
	expect [ "$size" -le $((200 << 10)) ]
	expect [ "$size" -ge $((100 << 10)) ]
	expect_printed trace.dat
	expect_report trace.dat "\"jobs\":$some" '"stop_reason":"the size limit of 200K[^"]*"'
	expect has warnings 'size limit'
}

# The default buffers would not fit.
memory_limit()
{
	local file size total=0

	start --no-locks --no-markers --max-memory 14M
	jobs_of 20
	for file in "$tracefs"/instances/gpuline-"$recorder"-*/buffer_total_size_kb; do
		read -r size <"$file"
		total=$((total + size))
	done
	expect has "/proc/$recorder/status" 'VmHWM:[^0-9]*([0-9]+)'
	expect [ $((total + BASH_REMATCH[1])) -le $((14 << 10)) ]
	finish TERM
	expect [ "$status" -eq 0 ]
	expect_trace trace.dat SIGTERM 20
}

full_disk()
{
	local workload

	mkdir disk
	mount -t tmpfs -o size=1M none disk
	echo precious >disk/trace.dat
	start --no-locks --no-markers -o disk/trace.dat
	"${endless[@]}" >/dev/null &
	workload=$!
	finish
	kill "$workload"
	wait "$workload"
	expect [ "$status" -eq 1 ]
	expect has said 'No space left on device'
	expect has disk/trace.dat '^precious$'
	expect [ "$(echo disk/*)" = 'disk/trace.dat disk/trace.dat.partial' ]
	expect [ "$(stat -c %s disk/trace.dat.partial)" -ge $((512 << 10)) ]
	expect_report disk/trace.dat.partial "\"jobs\":$some" '"truncated":false' \
		'"stop_reason":"the disk was full"'
	expect_printed disk/trace.dat.partial
	umount disk
}

# A task's name can reach the spool one step after its jobs.
spool_is_current()
{
	gpuline report --json trace.dat.spool >json 2>/dev/null && has json '"complete":20,' &&
		grep -qaP '^task\t.*\tstream' trace.dat.spool
}

killed()
{
	local instance

	start "${light[@]}"
	instance=$(echo "$tracefs"/instances/gpuline-"$recorder"-jobs*)
	jobs_of 20
	expect await spool_is_current
	finish KILL
	expect has "$instance/buffer_size_kb" '^(1?[0-9])?[0-9]$'
	expect gpuline record --recover trace.dat.spool -o saved.dat
	expect_trace saved.dat killed 20 '"truncated":true'
	expect has printed 'stream-[0-9]+'

	record "${light[@]}" -- true
	expect has said 'removed 1 trace buffer '
	expect has said 'it is now trace.dat.unfinished'
	expect_report trace.dat.unfinished '"complete":20'
}

cpu_offline()
{
	start "${light[@]}"
	taskset -c 1 gpuline-workload stream --jobs 10
	echo 0 >/sys/devices/system/cpu/cpu1/online
	jobs_of 10
	echo 1 >/sys/devices/system/cpu/cpu1/online
	taskset -c 1 gpuline-workload stream --jobs 10
	finish INT
	expect_trace trace.dat SIGINT 30
}

# The second is ended by SIGTERM, which goes on to its command.
two_at_once()
{
	local second=0

	start "${light[@]}"
	gpuline record "${light[@]}" -o second.dat 2>>said -- \
		sh -c 'gpuline-workload stream --jobs 10; kill $PPID; exec sleep 1000' || second=$?
	jobs_of 10
	echo late >"$tracefs/trace_marker"
	finish INT
	expect [ "$status $second" = '0 143' ]
	expect_trace second.dat SIGTERM 10
	expect_trace trace.dat SIGINT 20
	expect has printed 'tracing_mark_write: late'
	: >"$tracefs/trace"
}

run_case "a flood of context switches costs no job event, and its loss is reported" switch_flood
run_case "--duration" time_limit
run_case "--max-size" size_limit
run_case "--max-memory, and SIGTERM" memory_limit
run_case "a full disk keeps what was written, and the existing file" full_disk
run_case "after kill -9 the spool opens, and the next run clears up" killed
if [ -e /sys/devices/system/cpu/cpu1/online ]; then
	run_case "a CPU goes offline and comes back, and SIGINT" cpu_offline
else
	tap_skip "a CPU goes offline and comes back" "no CPU can be taken offline"
fi
run_case "two recorders at once" two_at_once
tap_done
