#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In the arm64 guest, with --icount, whose PMU counts both cycles and instructions.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../kernel/record_lib.sh"

# count JOBS NAME: sets value.
count()
{
	record "${light[@]}" --counters -- sh -c 'gpuline-workload stream --jobs "$0"; exit' "$1"
	expect_report trace.dat \
		"\{\"name\":\"$2\",\"cpu_kind\":\"cortex-a[0-9]+\",\"value\":([0-9]+),\"failure\":null\}]?"
	value=${BASH_REMATCH[1]:-0}
}

# The work is done by the command's child, so this shows that counters are inherited.
grows_with_the_work()
{
	local value few

	count 1 "$1"
	few=$value
	count 1000 "$1"
	expect [ "$few" -gt 0 ]
	expect [ $((value - few)) -gt $((1000 * 5000)) ]
	gpuline report >text
	expect has text "$1 +cortex-a[0-9]+ +[0-9]"
}

run_case "cycles are counted on the guest's PMU" grows_with_the_work cycles
run_case "and so are instructions" grows_with_the_work instructions
tap_done
