#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every later release must open what a release recorded. fixtures/ has a trace and a killed
# recorder's spool from each release, made on the test GPU, with their expected answers. Add files;
# never change one. The answers are recorded facts and planted causes, not estimates that may improve.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

# ask FILE JQ-FILTER COMMAND...
ask()
{
	answer "${@:3}" --json "$1" 2>/dev/null | jq -c "$2"
}

answers()
{
	ask "$1" '{kernel, host, clock, start_ns, end_ns, lost_events, truncated, stop_reason},
		{format, warnings: .warnings | length},
		(.devices[] | {dev, driver}), (.cpus[] | {cpu, kind, little}),
		(.counters[] | {name, value, failure}), (.hangs[] | {fence, from_ns, to_ns}),
		(.vblanks[] | {crtc, count}), (.frames[] | {name, pid, count, max_ns})' report
	ask "$1" '.jobs[] | [.fence, .dev, .ring, .pid, .comm, .client_id, .priority, .queued_ns,
		.run_ns, .done_ns, .state, .error, .hw_fence, .deps]' jobs
	ask "$1" '.locks[] | select(.estimated | not) |
		{caller, type, count, total_ns, pid, owner_pid, owner_comm}' locks
	ask "$1" '.culprit | {cause, caller, owner_pid}' why --frame
	ask "$1" '{switches: any(.path[]; .cause == "cpu")}' why --frame
}

for file in "$(dirname "$0")"/fixtures/*.{dat,spool}.xz; do
	tap_equal "$(basename "$file" .xz) has its answers" "$(cat "${file%.xz}.answers")" \
		"$(answers "$file")"
done

tap_done
