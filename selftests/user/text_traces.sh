# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Helpers that write small text traces and check what the commands say about them.
# Source this file after tap.sh and decoder.sh.

# event COMM-PID MILLISECONDS NAME FIELDS...
event()
{
	printf '%16s [000] ..... %d.%03d000: %s: %s\n' "$1" $((100 + $2 / 1000)) $(($2 % 1000)) "$3" \
		"${*:4}"
}

# queue COMM-PID MILLISECONDS FENCE, and likewise run and finish, with an error
ring="dev=card0 ring=gfx sched_id=0x1"
queue()
{
	event "$1" "$2" job_queue "$ring fence=$3 driver=gpuline_sim client_id=${1##*-} tgid=${1##*-}" \
		priority=1 job_count=0 credits=1 credit_limit=1 flags=0x0
}

run()
{
	event sched-5 "$1" job_run "$ring fence=$2 credits_in_flight=1 flags=0x0"
}

finish()
{
	event sched-5 "$1" job_done "$ring fence=$2 error=${3:-0} hw=1:1 flags=0x0"
}

# frame_behind_hog HOG_MS [ERROR [COMM]]: a frame's job of 4 ms is queued 1 ms after a long job.
frame_behind_hog()
{
	local hog=${3:-hog}-20

	echo "# tracer: nop"
	queue "$hog" 0 4:1
	run 0 4:1
	event game-10 1 tracing_mark_write 'B|10|frame 1'
	queue game-10 1 2:1
	event game-10 1 job_dep fence=2:1 dep=9:1 flags=0x2
	event game-10 2 tracing_mark_write 'E|10'
	finish "$1" 4:1 "${2:-0}"
	run "$1" 2:1
	finish $(($1 + 4)) 2:1
}

# A job times out after 500 ms, and succeeds after the reset.
retried()
{
	frame_behind_hog 47
	queue game-10 60 2:2
	run 60 2:2
	event sched-5 560 ring_timeout "$ring"
	event sched-5 570 ring_timeout_end sched_id=0x1
	finish 575 2:2
}

# lock COMM-PID MILLISECONDS wait|pending WAIT_US [FLAGS WEIGHT_US]
lock()
{
	local fields="lock=00000000c0ffee00 flags=${5:-0x20} ret=0 wait_ns=${4}000"

	[ "$3" = wait ] || fields="pid=${1##*-} $fields"
	event "$1" "$2" "lock_$3" "$fields weight_ns=${6:-$4}000 owner_pid=5 caller=pin_$4+0x10/0x40"
}

# Two tasks are reported as waiting. Then one gets the lock, and the other is reported again.
pending_waits()
{
	frame_behind_hog 47
	lock game-10 61 pending 1000
	lock hog-20 61 pending 1000
	lock game-10 63 wait 3000
	lock hog-20 64 pending 4000
}

frame_behind_hog 47 >"$tmp/slow"
frame_behind_hog 17 >"$tmp/fast"
frame_behind_hog 47 -5 >"$tmp/failed"
frame_behind_hog 47 0 'a"\&lt;}' >"$tmp/odd"

# expect DESC STATUS PATTERN ARG...: some line of the output matches the extended PATTERN.
expect()
{
	local output status=0

	output=$("$GPULINE" "${@:4}" 2>&1) || status=$?
	if [ "$status" = "$2" ] && grep -Eq -- "$3" <<<"$output"; then
		tap_ok "$1"
	else
		tap_fail "$1" "status $status from: ${*:4}"$'\n'"$output"
	fi
}

# expect_json DESC EXPECTED FILTER ARG...
expect_json()
{
	tap_equal "$1" "$2" "$(answer "${@:4}" --json 2>/dev/null | query -c "$3")"
}
