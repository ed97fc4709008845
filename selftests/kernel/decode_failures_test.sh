#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Errors, kills, hangs, jobs that never end, and unusual rings and dependencies,
# as "gpuline jobs", "report", "timeline" and "why" show them.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/workload.sh"

# column KEY: of the jobs that same_jobs decoded last, in queue order.
column()
{
	awk -F , -v key="$1" '
		NR == 1 { for (i = 1; i <= NF; i++) if ($i == key) wanted = i; next }
		{ printf "%s%s", (NR > 2 ? " " : ""), ($wanted == "" ? "-" : $wanted) }' "$tmp/jobs.csv"
}

run_and_compare()
{
	traced "$@" && same_jobs "$tmp/$1" "$instance"
}

# A scheduler that passes no errors to finished fences calls a dropped job a success.
run_hangs_and_compare()
{
	traced hang || return
	grep -q -w drm_sched_entity_error /proc/kallsyms || sed -i 's/error=-125/error=0/' "$tmp/hang"
	same_jobs "$tmp/hang" "$instance"
}

need_modules gpuline gpuline_sim
open_instance failures gpuline dma_fence/dma_fence_signaled

tap_check "errors: the jobs are those submitted" run_and_compare errors
tap_equal "errors: their states" "done failed done failed done" "$(column state)"
mapfile -t job < <(recorded "$tmp/errors" job fence)
expect_text "errors: the report lists them" "$(answer report "$instance")" \
	"${job[1]} .*failed with EIO" "${job[3]} .*failed with ENOMEM"
expect_text "errors: the timeline marks them" "$(answer timeline "$instance")" 'faulty.*!'

tap_check "kill: the jobs are those submitted" run_and_compare kill
tap_equal "kill: their states" "done killed killed killed" "$(column state)"
expect_text "kill: the killed jobs never ran" "$(column run_ns)" '^[0-9]+ - - -$'
mapfile -t job < <(recorded "$tmp/kill" job fence)
expect_text "kill: the report lists them" "$(answer report "$instance")" \
	"${job[1]} .*killed before it ran" "${job[3]} .*killed before it ran"
expect_text "kill: the timeline marks them" "$(answer timeline "$instance")" 'doomed.*x'

tap_check "hang: the jobs are those submitted" run_hangs_and_compare
# To the events, a job that succeeds after a reset is like one that was only slow.
tap_equal "hang: their states, after cancelling, resubmitting, retrying and a false alarm" \
	"hung failed done hung done done done done done done done" "$(column state)"
mapfile -t job < <(recorded "$tmp/hang" hang fence)
report=$(answer report "$instance")
expect_text "hang: the report names each hung job" "$report" \
	"${job[0]} .*timed out" "${job[1]} .*timed out" "handler ran 1 more time;"
expect_text "hang: and the one that was run again" "$(sed -n '/^Possible hangs/,$p' <<<"$report")" \
	"${job[2]} .*timed out"
tap_equal "hang: a handler that finds nothing is no hang" 3 "$(grep -c 'timed out' <<<"$report")"
expect_text "hang: the timeline marks them" "$(answer timeline "$instance")" 'hanger.*%'

tap_check "containers: each job depends on the leaves" run_and_compare containers
tap_check "rings: twin, deviceless, direct, wrapping, per-queue, moving" run_and_compare rings

# With no per-queue scheduler about, the kernel's wait events are safe.
echo 1 >"$instance/events/dma_fence/dma_fence_wait_start/enable"
echo 1 >"$instance/events/dma_fence/dma_fence_wait_end/enable"
tap_check "stuck: the jobs are those submitted" \
	run_and_compare stuck --delay 50ms --then "echo 0 >$instance/tracing_on"
tap_equal "stuck: their states" "done running done waiting done waiting" "$(column state)"
mapfile -t job < <(recorded "$tmp/stuck" waiting fence)
mapfile -t awaited < <(recorded "$tmp/stuck" waiting for)
waiting=("Still waiting" "${job[0]} " "${job[1]} .*${awaited[1]}" "${job[2]} .*${awaited[2]}"
	"waiter .*waits for .*${job[2]}")
expect_text "stuck: the report says what each job and task waits for" \
	"$(answer report "$instance" | sed -n '/^Still waiting/,$p')" "${waiting[@]}"
expect_text "stuck: so does the timeline" "$(answer timeline "$instance")" \
	'stuck.*>' "${waiting[@]}"
expect_text "stuck: why follows the wait down to its root" \
	"$(answer why "$instance" "${job[2]}")" "${awaited[2]}" "${awaited[1]}"

# Without these two events, the trace cannot show that a job ended.
echo 0 >"$instance/events/gpuline/job_done/enable"
echo 0 >"$instance/events/dma_fence/enable"
traced errors
answer jobs --csv "$instance" >"$tmp/jobs.csv" 2>/dev/null
tap_equal "a job whose end could not be seen is not stuck" "false false false false false" \
	"$(column stuck)"

tap_done
