#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What recording does to the frames of a game that nearly fills the one CPU of the real stack.
# The frames are those in the stand-in's own record. The game's ends with its render job, and the
# screen's at a vblank that shows another buffer.
# K=KERNEL, PHASE_SECONDS=N and PHASES="none PHASE..." change what is run; see ../real/disturb.sh.

set -eu -o pipefail
cd "$(dirname "$0")/../.."
dir=${O:-build}/real/stutter-bench
gpuline=${GPULINE:-build/gpuline}
seconds=${PHASE_SECONDS:-4}
# Each recorder is compared with all the "none" phases together.
phases='none record none flight none record-apart none flight-apart'
failed=0

game_frames()
{
	awk '$2 == "v3d_render" && $10 == "es2gears" { print $9 }' "$dir/jobs"
}

screen_frames()
{
	awk '/^[0-9]/ && ($2 "") != buffer { print $1; buffer = $2 }' "$dir/vblanks"
}

# frame_times game|screen PHASE: prints the count; the median, 99th percentile and longest in us.
frame_times()
{
	local name from to

	while read -r name from to _; do
		[ "$name" != "$2" ] || "$1_frames" | awk -v from="$from" -v to="$to" '
			$1 >= from && $1 <= to {
				if (last)
					print int(($1 - last) / 1000)
				last = $1
			}'
	done <"$dir/phases" | sort -n | awk '
		{ us[NR] = $1 }
		END { print NR, us[int((NR + 1) / 2)], us[NR - int(NR / 100)], us[NR] }'
}

# Prints each kind of phase, "none" first, and how busy the CPU was in it.
kinds_of_phase()
{
	awk '
		{ time[$1] += $3 - $2; idle[$1] += $4 }
		END {
			for (name in time)
				printf "%d %s %.0f%%\n", name != "none", name,
				       100 - 100 * idle[name] / time[name]
		}' "$dir/phases" | sort | cut -d' ' -f2-
}

rm -rf "$dir"
# shellcheck disable=SC2086
selftests/vm/run --real --load -k "${K:-6.12}" --out "$dir" --timeout 1800 -- \
	selftests/real/disturb.sh "$seconds" ${PHASES:-$phases}
[ -s "$dir/phases" ]

declare -A undisturbed
row='%-13s %-6s %6s %9s %7s %7s %9s %5s %6s %5s %s\n'
# shellcheck disable=SC2059
printf "$row" RECORDER OF FRAMES 'MEDIAN us' 'P99 us' 'MAX us' 'P99 RATIO' BUSY FILES LOST ''
while read -r phase busy; do
	files=0 lost=0
	for file in "$dir/$phase".dat "$dir/$phase".*.dat; do
		[ -e "$file" ] || continue
		files=$((files + 1))
		lost=$((lost + $("$gpuline" report --json "$file" | jq .lost_events)))
	done
	case $phase in
	none) wanted=0 ;;
	record*) wanted=1 ;;
	flight*) wanted=$seconds ;;
	esac
	for program in game screen; do
		read -r count median p99 longest < <(frame_times $program "$phase")
		[ "$phase" != none ] || undisturbed[$program]=$p99
		permille=$((p99 * 1000 / undisturbed[$program])) verdict=ok
		# A recorder that stopped the frames would have no late one.
		if ((p99 * 100 > undisturbed[$program] * 102 || count < seconds * 55 || lost ||
		     files < wanted)); then
			verdict=FAILED failed=1
		fi
		# shellcheck disable=SC2059
		printf "$row" "$phase" $program "$count" "$median" "$p99" "$longest" \
			"$(printf %d.%03d $((permille / 1000)) $((permille % 1000)))" \
			"$busy" $files $lost $verdict
	done
done < <(kinds_of_phase)
exit $failed
