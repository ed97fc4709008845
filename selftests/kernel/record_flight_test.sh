#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder saves one snapshot for each thing that goes wrong, and nothing else.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

# expect_cause FILE FENCE CAUSE
expect_cause()
{
	gpuline why --json "$1" "$2" >answer
	expect has answer "\"culprit\":\{[^}]*\"cause\":\"$3\",[^}]*\"fence\":\"$2\""
}

# The limit is far above what a busy host does to the other jobs.
one_slow_job()
{
	local fence

	record "${light[@]}" --slow 2s -- gpuline-workload stream --jobs 2000 --duration 0 \
		--depth 64 --slow 1500 --delay 2200ms --record truth
	fence=$(planted slow)
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_report trace.1.dat "\"stop_reason\":\"job $fence on [^\"]* took [^\"]*\""
	expect_cause trace.1.dat "$fence" execution
}

# The job began longer ago than --keep.
one_hang()
{
	local fence

	record "${light[@]}" --keep 100ms -- gpuline-workload stream --jobs 200 --duration 0 \
		--hang 100 --delay 1s --record truth
	fence=$(planted hang)
	expect [ "$(echo trace*)" = trace.1.dat ]
	expect_trace trace.1.dat "job $fence on [^\"]* hung" '[0-9]+' '"states":\{[^}]*"hung":1,[^}]*\}'
	expect_cause trace.1.dat "$fence" timeout
	expect has said "gpuline: in trace.1.dat:.\* job $fence .* hung .*gpuline why trace.1.dat $fence"
}

# A busy host adds short stutters of its own, so only those that last over a second count here.
one_stutter()
{
	local long='[12]\.[0-9]+ s' file worker

	record --stutter --keep 100ms -- gpuline-workload game --frames 330 \
		--stall main@1:1500ms,worker@130:1500ms --record truth
	expect [ "$status" -eq 0 ]
	expect has truth 'kind=worker game=([0-9]+) [^ ]* cause=running pid=([0-9]+)'
	worker=${BASH_REMATCH[2]}
	file=$(sed -En "s/^gpuline: (saved|updated) ([^:]*): .* for $long: .*/\2/p" said | sort -u)
	expect [ -f "$file" ]
	expect has said "$file: game \(pid [0-9]+\) stuttered for $long: shader-cc \(pid $worker\) ran"
	gpuline frames --json "$file" >answer
	expect has answer "\{\"id\":1,[^{]*\"culprit\":\{[^}]*\"cause\":\"running\",[^}]*\"pid\":$worker,"
}

# The snapshot comes while the game is still stopped.
one_freeze()
{
	local game

	start --stutter --no-locks
	gpuline-workload game --frames 1000000 --stall main@60:1ms --record truth &
	game=$!
	expect await grep -qs kind=main truth
	kill -STOP "$game"
	expect await has said "game \(pid $game\) froze for [^:]*: [^:]* was stopped"
	finish TERM
	kill -KILL "$game"
	wait "$game" 2>/dev/null
	expect [ "$status" -eq 0 ]
	expect [ "$(grep -c '^gpuline: saved .* froze for' said)" -le 1 ]
	expect has said $'gpuline: in trace\\.[0-9]+\\.dat:\n\\* game [^\n]* froze for'
}

run_case "a stall gives one snapshot, with its cause, and start-up gives none" one_stutter
run_case "a freeze is saved while it lasts, and is among the findings" one_freeze
run_case "one slow job among thousands gives one snapshot, with its cause" one_slow_job
run_case "one hang gives one snapshot, with its cause" one_hang
tap_done
