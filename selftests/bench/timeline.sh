#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The timeline's files as the jobs grow: their size, the time to write them
# beside that of "gpuline jobs --json", and the page's speed in Chromium.

set -euo pipefail

viewer=$(dirname "$0")/../viewer
tmp=$(mktemp -d)
trap 'rm -rf "$tmp"' EXIT
TIMEFORMAT=%U

"$(dirname "$0")/../../scripts/packages" browser
pages=()
for jobs in 5000 100000 250000; do
	"$viewer/make-trace" "$jobs" >"$tmp/trace"
	peer=$({ time "$GPULINE" jobs "$tmp/trace" --json >/dev/null; } 2>&1)
	for suffix in html pftrace; do
		out=$tmp/$jobs.$suffix
		took=$({ time "$GPULINE" timeline "$tmp/trace" -o "$out" >/dev/null 2>&1; } 2>&1)
		echo "$jobs jobs, $suffix: $(numfmt --to=si "$(stat -c %s "$out")")B," \
		     "$took s of CPU (jobs --json: $peer s)"
	done
	pages+=("$tmp/$jobs.html")
done
HOME=$tmp node "$viewer/bench.js" "$tmp/profile" "${pages[@]}"
