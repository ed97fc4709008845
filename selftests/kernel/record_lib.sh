# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034,SC2154
#
# What the recorder's tests share. Source it after tap.sh. Starting a program takes an emulated
# guest a tenth of a second, so the checks are made of the shell's own commands.

# shellcheck source=selftests/kernel/modules.sh
. "$(dirname "${BASH_SOURCE[0]}")/modules.sh"

tracefs=/sys/kernel/tracing
threshold=/sys/module/gpuline/parameters/lock_threshold_ns
light=(--no-locks --no-sched)
recorder=''

need_modules gpuline gpuline_sim
tap_at_exit 'cd /'
# shellcheck disable=SC2016
tap_at_exit '[ -z "$recorder" ] || { kill "$recorder"; kill -CONT "$recorder"; wait "$recorder"; }'
mkfifo "$tmp/never"
# Markers that earlier tests left there would count as someone's trace.
: >"$tracefs/trace"

# Sets $state to the settings of tracefs. The size of the top-level buffer is compared roughly,
# because the kernel rounds it when it first expands the buffer.
read_state()
{
	local file text

	state=$(echo "$tracefs"/instances/*)
	for file in "$tracefs"/{trace_clock,tracing_on,current_tracer,set_event,trace_options} \
		    "$tracefs/buffer_percent" "$threshold"; do
		read -r -d '' text <"$file"
		state+=$'\n'$text
	done
	read -r text <"$tracefs/buffer_size_kb"
	text=${text##* }
	state+=$'\n'$((${text//[!0-9]} / 64))
}
read_state
state_before=$state

# has FILE PATTERN, lacks FILE PATTERN: for an extended regular expression, in which . is any byte.
has()
{
	local text

	read -r -d '' text <"$1"
	[[ $text =~ $2 ]]
}

lacks()
{
	[ -e "$1" ] && ! has "$@"
}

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
		read -r -t 0.05 <>"$tmp/never" || :
	done
}

# start ARG...: a recorder without a command, in the background.
start()
{
	: >said
	gpuline record "$@" 2>>said &
	recorder=$!
	expect await has said 'gpuline: recording[;, ]'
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

# expect COMMAND...: within a case, notes what does not hold.
expect()
{
	"$@" >/dev/null || problems+="not true: $*"$'\n'
}

# expect_report FILE PATTERN...: each matches a whole line of the JSON report, left in "json".
expect_report()
{
	local pattern

	gpuline report --json "$1" >json 2>warnings || problems+="status $? from the report of $1"$'\n'
	for pattern in "${@:2}"; do
		has json $'\n'"$pattern"$',?\n' ||
			problems+="no $pattern in $1: $(head -n 18 json warnings)"$'\n'
	done
}

# expect_printed FILE: trace-cmd prints it, to "printed", without a complaint.
expect_printed()
{
	trace-cmd report -N "$1" >printed 2>complaints && ! [ -s complaints ] &&
		lacks printed 'FAILED TO PARSE|UNKNOWN EVENT' ||
		problems+="trace-cmd does not print $1: $(head -n 3 complaints)"$'\n'
}

# expect_trace FILE REASON JOBS PATTERN...: both programs open it, and that many jobs are complete.
expect_trace()
{
	expect_printed "$1"
	expect_report "$1" "\"stop_reason\":\"[^\"]*$2[^\"]*\"" "\"complete\":$3" "${@:4}"
}

# planted WORD: the fence of the job that "--record truth" says was made slow, or to hang.
planted()
{
	has truth "$1 fence=([0-9:]+)" && echo "${BASH_REMATCH[1]}"
}

# run_case DESC FUNCTION ARG...: every case must leave tracefs as it was.
run_case()
{
	local problems=''

	mkdir "$tmp/$tap_count" && cd "$tmp/$tap_count" && : >said || exit 1
	"${@:2}"
	read_state
	[ "$state" = "$state_before" ] || problems+=$(diff <(echo "$state_before") - <<<"$state")
	if [ -z "$problems" ]; then
		tap_ok "$1"
	else
		tap_fail "$1" "$problems"$'\n'"it said: $(<said)"
	fi
}
