#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One minute and ten of a made-up busy desktop, which is nearly all context switches.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh
. selftests/lib/bench.sh

declare -A peak

for minutes in 1 10; do
	file=$tmp/$minutes.dat
	"$build/tracegen" busy=$((minutes * 60)) v6 >"$file"
	tap_equal "$minutes min, $(($(stat -c %s "$file") / 1000000)) MB: every stutter is found" \
		$((minutes * 6)) \
		"$("$GPULINE" frames "$file" | sed -n 's/^game .* stuttered \([0-9]*\) .*/\1/p')"
	# The least of several short runs is luckier than that of long ones, so make them alike.
	measure "frames, $((10 / minutes)) x $minutes min" 3 repeat $((10 / minutes)) \
		"$GPULINE" frames "$file"
	peak[$minutes]=$(memory VmHWM "$GPULINE" frames "$file")
	tap_diag "frames, $minutes min: $((peak[$minutes] / 1000000)) MB at most"
	for command in frames "timeline -o $tmp/window.html"; do
		# shellcheck disable=SC2086
		ratio "${command%% *} on 0.1 s of it, MB beyond the mapped file" \
			"$(memory RssAnon "$GPULINE" $command --from $((minutes * 30)) \
				--to $((minutes * 30)).1 "$file")" 1000000 '<=' 40
	done
done
"$build/tracegen" busy=60 zstd >"$tmp/zstd.dat"
ratio "frames on 0.1 s of a zstd minute, MB beyond the mapped file" \
	"$(memory RssAnon "$GPULINE" frames --from 30 --to 30.1 "$tmp/zstd.dat")" 1000000 '<=' 40
measure frames 5 "$GPULINE" frames "$tmp/1.dat"
measure kbuffer 5 "$build/peers" kbuffer "$tmp/1.dat"

ratio "frames over the page walk" "${wall[frames]}" "${wall[kbuffer]}" '<=' 5
ratio "ten minutes over one, in time" "10 * ${wall[frames, 1 x 10 min]}" \
	"${wall[frames, 10 x 1 min]}" '<=' 11
ratio "ten minutes over one, in memory" "${peak[10]}" "${peak[1]}" '<=' 3

tap_done
