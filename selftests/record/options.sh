#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: the rest of the recorder's options and refusals.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../kernel/record_lib.sh"

copies_markers=''
[ ! -e "$tracefs/options/copy_trace_marker" ] || copies_markers=1

left_out()
{
	record --no-{locks,sched,fences,markers,vblanks} -- sh -c "
		echo frame >$tracefs/trace_marker; exec gpuline-workload stream --jobs 5"
	: >"$tracefs/trace"
	expect_trace trace.dat ended 5
	expect lacks printed 'sched_switch|dma_fence|lock_wait|tracing_mark_write'

	record --no-jobs --no-locks -o cpu.dat -- gpuline-workload stream --jobs 5
	expect_printed cpu.dat
	expect has printed sched_switch:
	expect lacks printed job_done:
}

# flip_files EVENT: the DRM files that those events in "raw" name.
flip_files()
{
	grep " $1: " raw | grep -o 'file=0x[0-9a-f]*[1-9a-f][0-9a-f]*' | sort -u
}

# The same recording without --redact shows that the search would find them.
redacted()
{
	local options=(--exact-locks --no-sched -e workqueue:workqueue_execute_start -- sh -c "
		echo frame >$tracefs/trace_marker; cat $threshold >during
		gpuline-flipper --flips 3; exec gpuline-workload why-resv")
	local address='[=, ](0x)?ffff[0-9a-f]{12}'

	expect modprobe gpuline_kms

	record -o plain.dat "${options[@]}"
	record --redact "${options[@]}"
	expect has during '^0$'
	expect_trace trace.dat ended '[1-9][0-9]*' '"host":null'
	expect has printed 'workqueue_execute_start: [^:]*: function [a-z_]'
	expect has printed 'tracing_mark_write: frame'
	expect has printed 'caller=[a-z_]'
	expect has printed 'lock_holder: .* caller=sim_resv_hold_ioctl'
	expect lacks printed 'caller=0x'
	expect grep -a "Linux $HOSTNAME " plain.dat
	expect grep -a 'Linux (none) ' trace.dat
	expect [ "$(grep -ac '^ffff[0-9a-f]\{12\} ' plain.dat)" -gt 0 ]
	expect [ "$(grep -ac '^ffff[0-9a-f]\{12\} ' trace.dat)" -eq 0 ]
	trace-cmd report -N -R plain.dat | sed 's/sched_id=[^ ]*//' >raw
	expect has raw "$address"
	trace-cmd report -N -R trace.dat | sed 's/sched_id=[^ ]*//' >raw
	expect lacks raw "$address"
	expect [ "$(flip_files flip_queue)" = "$(flip_files drm_vblank_event_delivered)" ]
	expect [ "$(flip_files flip_queue | wc -l)" = 1 ]
	rmmod gpuline_kms
	gpuline locks --csv --by stack trace.dat >stacks
	expect has stacks 'sim_resv_reserve\+0x'
	expect lacks stacks 0xffff
}

someones_trace()
{
	echo theirs >"$tracefs/trace_marker"
	record "${light[@]}" -- true
	expect has "$tracefs/trace" theirs
	[ -n "$copies_markers" ] || expect has said "holds someone's trace"

	# A program that is still writing markers has no claim to its old ones.
	exec 7>"$tracefs/trace_marker"
	record "${light[@]}" -- sh -c 'echo again >&7'
	exec 7>&-
	expect grep -a again trace.dat
	: >"$tracefs/trace"
}

tracing_was_off()
{
	echo 0 >"$tracefs/tracing_on"
	record "${light[@]}" -- sh -c "echo frame >$tracefs/trace_marker"
	expect grep -a frame trace.dat
	expect has "$tracefs/tracing_on" 0
	echo 1 >"$tracefs/tracing_on"
}

tracer_comes_later()
{
	start "${light[@]}"
	echo 1 >"$tracefs/events/gpuline/job_queue/enable"
	jobs_of 5
	[ -n "$copies_markers" ] || expect await has said 'another tracer took the top-level buffer'
	expect has "$tracefs/buffer_size_kb" '14[0-9][0-9]'
	echo 0 >"$tracefs/events/gpuline/job_queue/enable"
	finish HUP
	expect [ "$(grep -c job_queue: "$tracefs/trace")" -eq 5 ]
	expect_trace trace.dat SIGHUP 5
	[ -n "$copies_markers" ] || expect has said 'its clock is left at mono'
	[[ $state_before =~ \[([^]]*)\] ]] && echo "${BASH_REMATCH[1]}" >"$tracefs/trace_clock"
}

follows_a_process()
{
	local pid

	mkfifo go
	{ read -r <go; exec gpuline-workload stream --jobs 5; } &
	pid=$!
	start "${light[@]}" --pid "$pid"
	echo >go
	finish
	wait "$pid"
	expect [ "$status" -eq 0 ]
	expect_trace trace.dat "process $pid ended" 5
}

# A shell of that name stands in for sudo: it has the sudo user's environment, and passes on its own.
as_the_sudo_user()
{
	local show='echo "$(id -u) $(id -G) $USER ${WAYLAND_DISPLAY-unset} ${SUDO_UID-unset}"'

	chmod 755 "$tmp" .
	ln -s "$BASH" sudo
	# shellcheck disable=SC2024
	USER=nobody WAYLAND_DISPLAY=wayland-7 ./sudo -c \
		'env -i PATH="$PATH" USER=root SUDO_UID=65534 SUDO_GID=65534 "$@"; exit' - \
		gpuline record "${light[@]}" -- sh -c "$show" >answer 2>said
	expect has answer '^65534 65534 nobody wayland-7 unset$'
	expect [ "$(stat -c %u:%g trace.dat)" = 65534:65534 ]
	SUDO_UID=65534 SUDO_GID=65534 record "${light[@]}" --as-root -- id -u >answer
	expect has answer '^0$'
}

failed_runs()
{
	echo precious >trace.dat
	record "${light[@]}" -- ./no-such-command
	expect [ "$status" -eq 127 ]
	expect has said 'cannot run ./no-such-command'
	record "${light[@]}" -e no:such -- touch ran
	expect [ "$status" -eq 1 ]
	expect has said "no event 'no:such'"
	record "${light[@]}" --max-size 1K -- touch ran
	expect has said 'raise --max-size'
	record "${light[@]}" -o /dev/null -- touch ran
	expect has said 'not a regular file'
	record "${light[@]}" -o absent/trace.dat -- touch ran
	expect has said 'cannot write absent/trace.dat'
	record "${light[@]}" -p 2147483647
	expect has said 'cannot follow process'
	setpriv --reuid=65534 gpuline record -- touch ran 2>said
	expect has said 'run gpuline with sudo'
	record "${light[@]}" --max-memory 1M -- touch ran
	expect has trace.dat '^precious$'
	expect [ "$(echo ./*)" = './said ./trace.dat' ]

	expect has said 'pass (--max-memory [0-9]+M)'
	# shellcheck disable=SC2086
	record "${light[@]}" ${BASH_REMATCH[1]} --duration 1500ms
	expect has said 'time limit'
}

same_file()
{
	start "${light[@]}"
	gpuline record "${light[@]}" -- true 2>second
	expect has second 'another gpuline is recording to trace.dat'
	jobs_of 5
	finish INT
	expect_trace trace.dat SIGINT 5
}

killed_with_exact_locks()
{
	start --no-sched --exact-locks
	finish KILL
	expect has "$threshold" '^0$'
	record "${light[@]}" -- true
}

# Nobody asked for the command to end, so it runs on.
file_size_rlimit()
{
	(ulimit -f 150 && record "${light[@]}" -- sh -c \
		'gpuline-workload stream --jobs 1500 --duration 0 && touch finished')
	expect [ -e finished ]
	expect_trace trace.dat 'ulimit -f' '[0-9]+'
}

without_the_module()
{
	rmmod gpuline_sim gpuline
	mkdir -p /run/modprobe.d
	echo 'install gpuline /bin/false' >/run/modprobe.d/gpuline.conf
	if modprobe gpuline_sim 2>/dev/null; then
		record -- gpuline-workload stream --jobs 10
		expect_trace trace.dat ended 10
		expect has warnings "kernel's own job events, which lack"
	else
		record -- true
		expect has said "kernel's own job events, which lack"
		expect_printed trace.dat
	fi
	expect has said 'lock waits were not recorded'
	rm /run/modprobe.d/gpuline.conf
	record "${light[@]}" -- true
	expect lacks said warning
	expect [ -e "$threshold" ]
	modprobe gpuline_sim
}

run_case "each kind of event can be left out" left_out
run_case "--redact leaves out the host and addresses, and keeps the names" redacted
run_case "a trace in the top-level buffer is left alone" someones_trace
run_case "markers are recorded while the top level is off" tracing_was_off
run_case "a tracer that comes later is not disturbed" tracer_comes_later
run_case "-p records until the process ends" follows_a_process
run_case "under sudo, the command and the file are the user's" as_the_sudo_user
run_case "a failed run says why, and keeps the existing file" failed_runs
run_case "a second recorder refuses the first one's file" same_file
run_case "after kill -9, the next run puts the lock threshold back" killed_with_exact_locks
run_case "ulimit -f stops the recording and not the command" file_size_rlimit
run_case "the module is loaded if it can be, and done without if not" without_the_module
tap_done
