#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A suspension, or job events that stop, is named and is not taken for a program's fault.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

# game NAME=VALUE...: 300 frames of one job. The job of frame 100 takes $stall seconds, during which
# the kernel logs $message. It never ends if $stuck is set. Only fences signal from frame $unload on.
game()
{
	awk '
	function event(time, text) { printf "game-70 [000] ..... %.6f: %s\n", time, text }
	function signal(time, seqno) {
		event(time, "dma_fence_signaled: driver=drm_sched timeline=gfx context=8 seqno=" seqno)
	}
	END {
		for (now = i = 1; i <= 300; i++) {
			job = "dev=gpu ring=gfx sched_id=0x1 fence=8:" i
			if (!unload || i <= unload) {
				event(now, "job_queue: " job " driver=made_up client_id=1 tgid=70 " \
				      "priority=1 job_count=0 credits=1 credit_limit=2 flags=0x0")
				event(now + 0.001, "job_run: " job " credits_in_flight=1 flags=0x0")
			}
			if (i == 100) {
				event(now + 0.002, "console: " message " entry (deep)")
				event(now + 0.002 + stall, "console: " message " exit")
				now += stall
			}
			if (i == 100 && stuck) {
				event(now + 3, "dma_fence_signaled: driver=a timeline=b context=1 seqno=1")
				exit
			}
			if (!unload || i < unload)
				event(now + 0.005, "job_done: " job " error=0 hw=2:" i " flags=0x0")
			if (i != unload)
				signal(now + 0.005, i)
			now += 0.016
		}
	}' "$@" /dev/null >"$tmp/trace"
}

# ask FILTER ARG...
ask()
{
	answer "${@:2}" --json "$tmp/trace" 2>/dev/null | query -c "$1"
}

kinds='[.findings[].kind]'

game stall=0.9 message='usb 1-1: suspend'
tap_equal "without a suspension, the long job is a stutter" '["stutter"] "execution"' \
	"$(ask "$kinds" report) $(ask .culprit.cause why)"

for message in 'PM: suspend' 'PM: hibernation: hibernation'; do
	game stall=0.9 message="$message"
	tap_equal "'$message' is the only finding" \
		'["the machine was suspended, so nothing is blamed for the time from 1.59 s to 2.49 s"]' \
		"$(ask '[.findings[].text]' report)"
done
tap_equal "frames finds no stutter, and says why" '[0,true]' \
	"$(ask '[(.stutters | length), any(.warnings[]; test("was suspended"))]' frames)"
tap_equal "why does not blame the job" '"unknown"' \
	"$(answer why --json "$tmp/trace" 8:100 2>/dev/null | query -c .culprit.cause)"
tap_equal "nor does it choose it as the slowest" true "$(ask '.culprit.ns < 1e7' why)"
"$GPULINE" check "$tmp/trace" -b latency.max=10ms >"$tmp/verdict" 2>&1
tap_equal "it breaks no budget, but the gap leaves the result open" 3 $?

game stall=0.9 message='PM: suspend' stuck=1
tap_equal "a job that never ends after the resume is still stuck" '[1,true]' \
	"$(ask '[.stuck, any(.findings[]; .kind == "interrupted")]' report)"

game unload=150
tap_equal "when only the signals of later jobs go on, the last job is not stuck" '[0,["interrupted"]]' \
	"$(ask "[.stuck, $kinds]" report)"
tap_equal "its end is unknown" '["unknown"]' \
	"$(ask '[.jobs[] | select(.state != "done").state]' jobs)"
"$GPULINE" check "$tmp/trace" >"$tmp/verdict" 2>&1
tap_equal "and the default budgets do not pass" 3 $?

game
tap_equal "a whole trace has no interruption" '[]' "$(ask "$kinds" report)"
tap_done
