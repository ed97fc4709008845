# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# What the recorder's tests share. Source it after tap.sh.

tracefs=/sys/kernel/tracing
threshold=/sys/module/gpuline/parameters/lock_threshold_ns
recorder=''

modprobe -a gpuline gpuline_sim || tap_skip_all "gpuline.ko or the test GPU does not load"
cd "$tmp" || exit 1
tap_at_exit 'cd /'
# shellcheck disable=SC2016
tap_at_exit '[ -z "$recorder" ] || { kill "$recorder"; kill -CONT "$recorder"; wait "$recorder"; }'
# Markers that earlier tests left there would count as someone's trace.
: >"$tracefs/trace"

# The kernel gives the top-level buffer its full size at first use, which cannot be undone.
tracefs_state()
{
	ls "$tracefs/instances"
	sed 's/.*expanded: \([0-9]*\).*/\1/' "$tracefs/buffer_size_kb"
	cat "$tracefs"/{trace_clock,tracing_on,current_tracer,set_event,trace_options} \
		"$tracefs/buffer_percent" "$threshold"
}
state_before=$(tracefs_state)

# record ARG...: sets status, and leaves what it said in "said".
record()
{
	status=0
	gpuline record "$@" 2>said || status=$?
}

# await COMMAND...: until it succeeds; false if the recorder ends first.
await()
{
	until "$@"; do
		[ -d "/proc/$recorder" ] || { "$@"; return; }
		sleep 0.05
	done
}

# start ARG...: a recorder without a command, in the background.
start()
{
	: >said
	gpuline record "$@" 2>>said &
	recorder=$!
	await grep -q '^gpuline: recording' said
}

# finish [SIGNAL]: sets status.
finish()
{
	status=0
	[ -z "${1-}" ] || kill -"$1" "$recorder"
	wait "$recorder" 2>/dev/null || status=$?
	recorder=''
}

jobs_of()
{
	gpuline-workload stream --jobs "$1" --duration 0 "${@:2}"
}

# Two processes that wake each other until they are told to end.
flood()
{
	local byte

	coproc cat
	while echo >&"${COPROC[1]}" && read -r -u "${COPROC[0]}" byte; do
		: "$byte"
	done
}

# report FILE FILTER: asks jq about the file's report.
report()
{
	gpuline report --json "$1" 2>/dev/null | jq -r "$2"
}

# expect COMMAND...: within a case, notes what does not hold.
expect()
{
	"$@" >/dev/null || problems+="not true: $*"$'\n'
}

# expect_report FILE CONDITION
expect_report()
{
	[ "$(report "$1" "$2")" = true ] ||
		problems+="not true of $1: $2"$'\n'"$(gpuline report "$1" 2>&1 | head -n 12)"$'\n'
}

# expect_printed FILE: trace-cmd prints it, to "printed", without a complaint.
expect_printed()
{
	trace-cmd report -N "$1" >printed 2>complaints && ! [ -s complaints ] &&
		! grep -q 'FAILED TO PARSE\|UNKNOWN EVENT' printed ||
		problems+="trace-cmd does not print $1: $(head -n 3 complaints)"$'\n'
}

lacks()
{
	! grep -qa "$@"
}

# run_case DESC FUNCTION ARG...: every case must leave tracefs as it was.
run_case()
{
	local problems='' began=$SECONDS

	rm -rf ./*
	: >said
	"${@:2}"
	problems+=$(diff <(echo "$state_before") <(tracefs_state))
	if [ -z "$problems" ]; then
		tap_ok "$1"
	else
		tap_fail "$1" "$problems"$'\n'"after $((SECONDS - began)) s; it said: $(cat said)"
	fi
}
