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

run_case "one slow job among thousands gives one snapshot, with its cause" one_slow_job
run_case "one hang gives one snapshot, with its cause" one_hang
tap_done
