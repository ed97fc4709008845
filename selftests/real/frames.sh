# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
#
# The part of ./check that compares "gpuline frames" with what was planted in a recording.

# ask_frames FILTER: "ask", with $frames, the planted $stalls, and the $stutters that lie
# inside the recording. Before and after that, the recorder itself takes the CPU.
#
# The hog always holds up vkcube, which needs the CPU all the time. Any other stall holds
# up everyone, so a client's long job is its own job and another client's job at once.
# No event shows that a compute job held up another ring, so its client is only a suspect.
ask_frames()
{
	query -nr -L selftests/stutter --slurpfile t "$tmp/truth" --slurpfile f "$tmp/frames" '
		include "stalls";
		$t[0] as $truth | $f[0] as $frames |
		def pids($names): [$truth.jobs[] |
			select(.queued >= $truth.from and (.comm | IN($names[]))) | .pid] | unique;
		[$frames.stutters[] | select(.from_ns >= $truth.from and .to_ns <= $truth.to)] as $stutters |
		[$truth.planted[] | . as $plant | {from, to, cause,
			victims: pids(["vkcube", (select(.cause != "cpu") | "es2gears", "weston")]),
			culprit: (
				if .cause == "cpu" then {cause, owner_comm: .comm}
				elif .cause == "stopped" then {cause: "sleep", detail: .cause, comm}
				else $truth.jobs[] | select(.planted and .started == $plant.from) |
					if $plant.cause == "hang" then {cause: "timeout", fence, pid}
					elif .ring == "v3d_render" then {cause: "execution", fence, pid}
					else {cause: "device", owner_pid: .pid} end
				end)
		}] as $stalls |
		'"$1"
}

check_frames()
{
	local cause judged=true

	answer frames --json "$trace" >"$tmp/frames"
	# The median of a short stream wavers, so the rate is to the nearest 10 Hz.
	tap_equal "$name: weston and both clients draw at 60 Hz, with no markers" \
		"es2gears submit 60, vkcube submit 60, weston flip 60" \
		"$(ask_frames '[$frames.streams[] | select(.comm != "offscreen") |
				"\(.comm) \(.basis) \(1e8 / .p50_ns | round * 10)"] |
				unique | join(", ")')"
	while read -r _ _ cause _; do
		tap_equal "$name: the stall '$cause' is named, and told once" named \
			"$(ask_frames '$stalls[] | select(.cause == "'"$cause"'") | verdict($stutters)')"
	done < <(tail -n +2 "$dir/$name.truth")
	# Ending and starting the clients really takes the guest's only CPU from the others.
	[ "$name" != idle ] || judged='.culprit.cause != "cpu"'
	tap_equal "$name: nothing stutters but what was planted" none \
		"$(ask_frames '$stutters | map(select('"$judged"')) | false_alarms($stalls)')"
}
