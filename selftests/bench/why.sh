#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline why" beside "gpuline report", on a chain of a million made-up jobs
# whose path has every one of them. The stack is cut to 256 KiB.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh
. selftests/lib/bench.sh

"$build/tracegen" jobs=1000000 ours v6 chain >"$tmp/chain.dat"
ulimit -s 256

jobs=$("$GPULINE" why --json "$tmp/chain.dat" | grep -c '"to_ns".*"cause":"execution"')
tap_check "the path has $jobs stretches of execution" test "$jobs" -ge 1000000

measure report 5 "$GPULINE" report "$tmp/chain.dat"
for command in why "why --json"; do
	# shellcheck disable=SC2086 # the command has two words
	measure "$command" 5 "$GPULINE" $command "$tmp/chain.dat"
	ratio "$command over report, in CPU time" "${cpu[$command]}" "${cpu[report]}" '<=' 2
done

tap_done
