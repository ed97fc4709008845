#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Of a long file, gpuline keeps only the tasks that frames waited for. Of a pipe it keeps all, so
# the two must give the same answers.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/lib/decoder.sh
. "$(dirname "$0")/../lib/decoder.sh"
# shellcheck source=selftests/user/text_traces.sh
. "$(dirname "$0")/text_traces.sh"

"${O:-build}/tracegen" busy=10 zstd >"$tmp/busy.dat"
tap_equal "a busy desktop's stutter has the same path" \
	"$(answer why --stutter --json - <"$tmp/busy.dat")" \
	"$(answer why --stutter --json "$tmp/busy.dat")"

# frames FIRST MILLISECONDS
frames()
{
	local i

	for ((i = 0; i < 20; i++)); do
		queue game-10 $(($2 + 10 * i)) 2:$(($1 + i))
		run $(($2 + 10 * i)) 2:$(($1 + i))
		finish $(($2 + 10 * i + 2)) 2:$(($1 + i))
	done
}

# The game waits for a loader, which nothing has linked to it until its work is long over.
{
	echo "# tracer: nop"
	event idle-0 0 sched_switch "idle:0 [120] R ==> game:10 [120]"
	frames 1 0
	event game-10 200 sched_switch "game:10 [120] D ==> loader:20 [120]"
	awk 'BEGIN {
		for (us = 200001; us < 900000; us += 2) {
			printf "loader-20 [000] 100.%06d: sched_switch: loader:20 [1] R ==> x:30 [1]\n", us
			printf "x-30 [000] 100.%06d: sched_switch: x:30 [1] R ==> loader:20 [1]\n", us + 1
		}
	}'
	event loader-20 1000 sched_waking "game:10 [120] CPU:000"
	event loader-20 1000 sched_switch "loader:20 [120] S ==> game:10 [120]"
	frames 21 1000
} >"$tmp/loader"
answer frames --json "$tmp/loader" >"$tmp/json"
tap_check "a path through dropped states makes it read the file again" \
	holds '.stutters[0] | .culprit.comm == "loader" and .culprit.ns > 449e6' "$tmp/json"
tap_check "so does that of a frame" \
	grep -q '450 ms .* with loader (pid 20) running' <(answer why --frame "$tmp/loader")

# The trace ends only once the terminal has shown that gpuline is reading it.
mkfifo "$tmp/pipe"
: >"$tmp/screen"
script -qfec "'$GPULINE' report - <'$tmp/pipe'" "$tmp/screen" >/dev/null </dev/null &
{
	frames 1 0
	yes "# a comment" | head -c 2000000
	while kill -0 $! 2>/dev/null && ! grep -q 's, reading' "$tmp/screen"; do
		sleep 0.1
	done
} >"$tmp/pipe"
wait
tap_check "a terminal shows progress, and that is erased before the result" \
	grep -qP 's, \w+[^\r]*\r\e\[K(?!gpuline: \d)[^\r]' "$tmp/screen"

tap_done
