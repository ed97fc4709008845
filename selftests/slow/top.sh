#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The memory of "gpuline top" stays flat over 200,000 jobs.

if [ "${1-}" != --in-guest ]; then
	exec selftests/vm/run --load --timeout 900 -- "$0" --in-guest
fi

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# counted JOBS: wait until top has counted that many.
counted()
{
	until tail -n 30 "$tmp/lines" |
	      awk -v jobs="$1" '/^gpuline top/ { sub(/.*: /, ""); seen = $1 + 1 } END { exit seen <= jobs }'; do
		kill -0 "$top" || exit
		sleep 0.1
	done
}

# Memory follows the jobs in one update, so they come in batches, each after top has had the last.
stream_until()
{
	while [ "$sent" -lt "$1" ]; do
		gpuline-workload stream --jobs 4000 --duration 0 --depth 128 >/dev/null
		sent=$((sent + 4000))
		counted "$sent"
	done
}

memory()
{
	awk '/^RssAnon/ { print $2 }' "/proc/$top/status"
}

gpuline top --delay 300ms >"$tmp/lines" &
top=$! sent=0
counted 0
stream_until 40000
early=$(memory)
stream_until 240000
late=$(memory)
kill "$top"
wait

tap_diag "after 40,000 jobs: $early KiB; after 240,000: $late KiB"
tap_diag "$(grep '^gpuline top' "$tmp/lines" | tail -n 1)"
# Keeping the 200,000 would take 27,000 KiB.
tap_check "200,000 more jobs take no more memory" test "$((${late:?} - ${early:?}))" -lt 2700
tap_done
