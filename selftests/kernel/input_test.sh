#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# One recording gives the same jobs in each text format that this kernel can print.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/modules.sh"

count=40
instance=/sys/kernel/tracing/instances/input-$$

need_modules gpuline gpuline_sim
mkdir "$instance" || exit
tap_at_exit "rmdir $instance 2>/dev/null"

# fences FILE: the finished fences, in queue order.
fences()
{
	answer jobs --csv "$1" | cut -d , -f 1
}

echo mono >"$instance/trace_clock"
echo 1 >"$instance/options/record-tgid"
for event in "$instance"/events/{gpuline/job_*,gpu_scheduler,dma_fence/dma_fence_signaled}; do
	echo 1 >"$event/enable"
done
gpuline-workload stream --jobs $count --duration 0 >/dev/null
echo 0 >"$instance/tracing_on"

cp "$instance/trace" "$tmp/tgid.txt"
expected=$(answer jobs --csv "$instance")
order=$(cut -d , -f 1 <<<"$expected")
tap_equal "the instance has every job" $count "$(grep -c ,done, <<<"$expected")"
answer jobs "$instance" >/dev/null
tap_check "reading it consumed nothing" cmp "$instance/trace" "$tmp/tgid.txt"
tap_equal "its trace file" "$expected" "$(answer jobs --csv "$instance/trace")"

echo 0 >"$instance/options/record-tgid"
echo 0 >"$instance/options/irq-info"
tap_equal "without the tgid and flags columns" "$expected" "$(answer jobs --csv "$instance")"
echo 1 >"$instance/options/latency-format"
tap_equal "in the format of a dump" "$order" "$(fences "$instance")"
tap_equal "by the kernel's own events" "$order" \
	"$(grep -v -e ' job_' -e '^#' "$tmp/tgid.txt" | fences -)"

tap_done
