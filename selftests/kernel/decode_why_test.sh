#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The workload plants eleven causes of a late job or frame, one at a time, and
# "gpuline why" must name each. With the evidence cut out it must say unknown.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/workload.sh"

# An emulated guest on a busy host stalls for 200 ms at times.
delay=750ms
job_causes=(dependency chain ring priority foreign hang long engine)
frame_causes=(resv cpu sleep)

# lose_events FROM TO <TEXT: drop the lines between the last that matches FROM and
# the first that matches TO. Like the kernel, report each CPU's loss before its next event.
lose_events()
{
	awk -v from="$1" -v to="$2" '
		/^#/ { print; next }
		{ line[++count] = $0 }
		!last && $0 ~ from { first = count }
		!last && $0 ~ to { last = count }
		END {
			if (!first || !last)
				exit 1
			for (i = 1; i <= count; i++) {
				match(line[i], /\[[0-9]+\]/)
				cpu = substr(line[i], RSTART + 1, RLENGTH - 2) + 0
				if (i > first && i < last) {
					lost[cpu]++
					continue
				}
				if (lost[cpu])
					printf "CPU:%d [LOST %d EVENTS]\n", cpu, lost[cpu]
				lost[cpu] = 0
				print line[i]
			}
		}'
}

# The evidence is all that happened between the victim's submission and its end.
explain_job()
{
	local name=why-$1 victim

	traced "$name" --delay $delay || return
	victim=$(recorded "$tmp/$name" victim fence)
	answer why --json "$instance" "$victim" >"$tmp/$name.json"
	lose_events " job_(queue|dep): .*[ :]fence=$victim " " job_done: .* fence=$victim " \
		<"$instance/trace" | answer why --json - "$victim" >"$tmp/$name.cut.json" 2>/dev/null
}

# The evidence is in the events of the CPU scheduler and of locks.
explain_frame()
{
	local name=why-$1

	traced "$name" --delay $delay || return
	answer why --json --frame=frame "$instance" >"$tmp/$name.json"
	grep -v -E ': (sched_[a-z]+|lock_wait|lock_holder): ' "$instance/trace" |
		answer why --json --frame=frame - >"$tmp/$name.cut.json" 2>/dev/null
}

# Each answer as lines of "FILE KIND key=value...", like the record's. jq is slow to start.
flatten_answers()
{
	jq -r 'def line($kind): [input_filename, $kind] +
			(to_entries | map("\(.key)=\(.value)")) + [""] | join(" ");
		({ fence } | line("victim")), (.culprit | line("culprit")),
		(.suspects[:1][] | line("suspect")), (.path[] | line("via")),
		(.frame // empty | line("frame")),
		({ gaps: ([.path[].from_ns, .to_ns] != [.from_ns, .path[].to_ns]) } | line("path"))' \
		"$tmp"/*.json
}

# says FILE KIND PAIR...: one line of that kind in the answer has all the pairs.
says()
{
	local line pair

	while read -r line; do
		[[ $line == "$tmp/$1 $2 "* ]] || continue
		for pair in "${@:3}"; do
			[[ "$line " == *" $pair "* ]] || continue 2
		done
		return
	done <"$tmp/answers"
	echo "expected: ${*:2}"
	jq -c . "$tmp/$1"
	return 1
}

names_culprit()
{
	local kind pairs named=''

	while read -r kind pairs; do
		case $kind in
		victim) says "$1.json" victim "${pairs##* }" ;;
		via) says "$1.json" via "${pairs%% *}" ;;
		culprit | suspect)
			named=1
			# shellcheck disable=SC2086
			says "$1.json" "$kind" $pairs ;;
		esac || return
	done <"$tmp/$1"
	[ -n "$named" ] && says "$1.json" path gaps=false
}

command -v jq >/dev/null || tap_skip_all "jq is not installed"
need_modules gpuline gpuline_sim vgem

open_instance why gpuline dma_fence/dma_fence_signaled sched/sched_switch sched/sched_waking \
	drm/drm_vblank_event
for cause in "${job_causes[@]}"; do
	explain_job "$cause"
done
for cause in "${frame_causes[@]}"; do
	explain_frame "$cause"
done
flatten_answers >"$tmp/answers"

for cause in "${job_causes[@]}" "${frame_causes[@]}"; do
	tap_check "$cause: the planted culprit is named" names_culprit "why-$cause"
	tap_check "$cause: unknown without the evidence" \
		says "why-$cause.cut.json" culprit cause=unknown fence=null pid=null
done
tap_check "engine: the victim is not blamed" \
	says why-engine.json culprit cause=device fence=null pid=null
for cause in "${frame_causes[@]}"; do
	tap_check "$cause: the CPU made the frame late" says "why-$cause.json" frame verdict=cpu
done

tap_done
