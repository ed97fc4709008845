#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The timeline's files as the jobs grow: their size, the time to write them
# beside that of "gpuline jobs --json", and the page's speed in Chromium. Then
# the page of a busy desktop's minute, which has limits.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh

viewer=selftests/viewer
TIMEFORMAT=%U

# write TRACE OUT
write()
{
	local peer took

	peer=$({ time "$GPULINE" jobs "$1" --json >/dev/null; } 2>&1)
	took=$({ time "$GPULINE" timeline "$1" -o "$2" >/dev/null 2>&1; } 2>&1)
	tap_check "${2##*/} is written in $took s of CPU (jobs --json: $peer s)" test -s "$2"
	tap_diag "it has $(numfmt --to=si "$(stat -c %s "$2")")B"
}

scripts/packages browser || exit
pages=()
for jobs in 5000 100000 250000; do
	"$viewer/make-trace" "$jobs" >"$tmp/trace"
	write "$tmp/trace" "$tmp/$jobs-jobs.html"
	write "$tmp/trace" "$tmp/$jobs-jobs.pftrace"
	pages+=("$tmp/$jobs-jobs.html")
done
"${O:-build}/tracegen" busy=60 v6 >"$tmp/trace"
write "$tmp/trace" "$tmp/busy.html"
size=$(stat -c %s "$tmp/busy.html")
tap_check "the busy minute's page has $size bytes, at most 20 MB" test "$size" -le 20000000

HOME=$tmp node "$viewer/bench.js" "$tmp/profile" "${pages[@]}" "$tmp/busy.html" >"$tmp/speeds"
tap_equal "Chromium shows every page" "0 4" "$? $(wc -l <"$tmp/speeds")"
tap_diag "$(cat "$tmp/speeds")"
load=$(sed -n '4s/.*: load \([0-9]*\) ms.*/\1/p' "$tmp/speeds")
tap_check "the busy minute's page opens in $load ms of CPU, at most 2000" test "$load" -le 2000

tap_done
