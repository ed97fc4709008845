#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Traces that gpuline did not make give their known answers.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

traces=${GPULINE_TRACES:-../shared/traces}
[[ -r $traces/stock-dat.truth ]] || tap_skip_all "no traces in $traces; set GPULINE_TRACES"

# This prints a job as the driver's own record does, but without the error, which these events lack.
# shellcheck disable=SC2016 # jq's variable
row='.jobs[] | [.dev // "-", .ring, .fence] + (.deps | sort) | join(" ")'

# truth FILE KEEP_DEVICE
truth()
{
	jq -rR --argjson keep "$2" \
		'split(" ") | [if $keep then .[0] else "-" end] + .[1:3] + (.[4:] | sort) | join(" ")' "$1"
}

for kind in dat txt; do
	for kernel in 7.3 6.1; do
		file=stock-$kernel.$kind
		answer jobs --json "$traces/$file" >"$tmp/jobs"
		tap_equal "$file has the driver's jobs and dependencies" \
			"$(truth "$traces/stock-$kind.truth" "$([[ $kernel == 7.3 ]] && echo true || echo false)")" \
			"$(query -r "$row" "$tmp/jobs")"
		tap_check "$file has every time, no error and no warning" holds \
			'.warnings == [] and all(.jobs[]; .queued_ns and .queued_ns <= .run_ns and
						 .run_ns <= .done_ns and .error == null)' "$tmp/jobs"
	done
done

for kernel in 7.3 6.1; do
	tap_equal "stock-$kernel.dat gives the same jobs as its trace-cmd report" \
		"$(answer jobs --csv "$traces/stock-$kernel.dat")" \
		"$(trace-cmd report -t -i "$traces/stock-$kernel.dat" | answer jobs --csv - 2>&1)"
	tap_equal "stock-$kernel.txt gives the same jobs when pasted" \
		"$(answer jobs --csv "$traces/stock-$kernel.txt")" \
		"$(sed '/^#/d; s/^/> /; s/$/\r/' "$traces/stock-$kernel.txt" | head -c -2 |
			iconv -t UTF-16 | answer jobs --csv - 2>&1)"
done

answer report --json "$traces/amdgpu.dat.xz" >"$tmp/report"
tap_equal "amdgpu.dat: jobs, complete, unknown, stuck" "783 639 142 0" \
	"$(query -r '"\(.jobs) \(.complete) \(.states.unknown) \(.stuck)"' "$tmp/report")"
tap_equal "amdgpu.dat: the jobs and busy time of gfx" "759 1155162047" \
	"$(query -r '.rings[] | select(.ring == "gfx") | "\(.jobs) \(.busy_ns)"' "$tmp/report")"

# Its two programs draw at the headset's 89.5 Hz, and one of them submits twice for each frame.
tap_equal "amdgpu.dat: two streams at the refresh rate, and no stutter" "[[895,895],0,0]" \
	"$(answer frames --json "$traces/amdgpu.dat.xz" |
	   query -c '[[.streams[].fps * 10 | round], (.stutters, .pauses | length)]')"

# A line of truth is: file, program, and "healthy" or from, to, cause[/detail] and culprit.
# shellcheck disable=SC2016 # jq's variables
wrong='[$truth | split("\n")[] | split("\t") | select(.[0] == $file and .[2] != "healthy")] as $rows |
	def meets($row): .from_ns < ($row[3] | tonumber) and ($row[2] | tonumber) < .to_ns;
	def names($row): .culprit | ([.cause, .cause + "/" + .detail] | index([$row[4]])) and
		([.comm, .owner_comm] | index([$row[5]]));
	.stutters as $found |
	[($rows[] as $row | select($row[4] != "noise" and
		(any($found[]; .comm == $row[1] and meets($row) and names($row)) | not)) | $row),
	 ($found[] | select(. as $one | any($rows[]; . as $row | $one | meets($row)) | not))]'
truths=$(cat "$traces"/stutter/*.truth)
for file in "$traces"/stutter/*.dat; do
	tap_equal "${file##*/}: each planted stutter is explained, and there is no other" "[]" \
		"$(answer frames --json "$file" |
		   query -c --arg truth "$truths" --arg file "${file##*/}" "$wrong")"
done

culprits='.stutters[] | [.pid, .from_ns, .to_ns, .culprit]'
# Prints the stutters that lose their culprit when each is trimmed out and redacted.
lost_by_trim()
{
	local line number=0

	answer frames --json "$1" | jq -c "$culprits" | while read -r line; do
		answer trim --redact --stutter=$((++number)) "$1" -o "$tmp/one.dat" &>/dev/null &&
			answer frames --json "$tmp/one.dat" | query -c "$culprits" >"$tmp/kept" &&
			grep -qFx "$line" "$tmp/kept" || echo "${1##*/} $line"
	done
}
tap_equal "each stutter keeps its culprit when trimmed" "" \
	"$(for file in "$traces"/stutter/*.dat; do lost_by_trim "$file"; done)"
for file in amdgpu.dat.xz stock-6.1.dat stock-7.3.dat; do
	answer trim --redact "$traces/$file" -o "$tmp/redacted.dat" &>/dev/null
	tap_equal "$file has the same report when redacted" \
		"$(answer report --json "$traces/$file" | query 'del(.host, .format, .findings)')" \
		"$(answer report --json "$tmp/redacted.dat" | query 'del(.host, .format, .findings)')"
done
answer trim --redact "$traces/stock-locks-6.1.dat" -o "$tmp/redacted.dat" &>/dev/null
no_addresses='del(.. | objects | .address)'
tap_equal "stock-locks-6.1.dat has the same callers when redacted" \
	"$(answer locks --json "$traces/stock-locks-6.1.dat" | query "$no_addresses")" \
	"$(answer locks --json "$tmp/redacted.dat" | query "$no_addresses")"

tap_done
