#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline why" beside "gpuline report", on a chain of a million made-up jobs
# whose path has every one of them. The stack is cut to 256 KiB.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh

"${O:-build}/tracegen" jobs=1000000 ours v6 chain >"$tmp/chain.dat"
ulimit -s 256

# cpu_ms ARG...: the least CPU time of five runs.
cpu_ms()
{
	local TIMEFORMAT='%3U %3S'

	for _ in 1 2 3 4 5; do
		time "$GPULINE" "$@" "$tmp/chain.dat" >/dev/null 2>&1 || return
	done 2>&1 | awk '{ ms = ($1 + $2) * 1000; if (NR == 1 || ms < least) least = ms }
			 END { if (NR == 5) print least }'
}

jobs=$("$GPULINE" why --json "$tmp/chain.dat" | grep -c '"to_ns".*"cause":"execution"')
tap_check "the path has $jobs stretches of execution" test "$jobs" -ge 1000000

report=$(cpu_ms report)
for command in why "why --json"; do
	# shellcheck disable=SC2086 # the command has two words
	why=$(cpu_ms $command)
	tap_diag "report $report ms, $command $why ms of CPU"
	ratio=$(awk "BEGIN { printf \"%.2f\", $why / $report }")
	tap_check "$command over report: $ratio, at most 2" awk "BEGIN { exit !($ratio <= 2) }"
done

tap_done
