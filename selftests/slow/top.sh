#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The memory of "gpuline top" stays flat over 200,000 jobs.

if [ "${1-}" != --in-guest ]; then
	exec selftests/vm/run --load --timeout 900 -- "$0" --in-guest
fi

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

# Prints top's resident anonymous memory in KiB, once it has counted $1 jobs.
memory_after()
{
	until awk -v jobs="$1" '/^gpuline top/ { sub(/.*: /, ""); seen = $1 } END { exit seen < jobs }' \
		"$tmp/lines"; do
		kill -0 "$top" || return
		sleep 1
	done
	awk '/^RssAnon/ { print $2 }' "/proc/$top/status"
}

gpuline top >"$tmp/lines" &
top=$!
memory_after 0 >/dev/null
gpuline-workload stream --duration 0 --depth 128 >/dev/null &
stream=$!

early=$(memory_after 40000)
late=$(memory_after 240000)
kill $stream $top
wait

tap_diag "after 40,000 jobs: $early KiB; after 240,000: $late KiB"
tap_diag "$(grep '^gpuline top' "$tmp/lines" | tail -n 1)"
# Keeping the 200,000 would take 27,000 KiB. What varies is the number in one update.
tap_check "200,000 more jobs take no more memory" test "$((${late:?} - ${early:?}))" -lt 2700
tap_done
