#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What this kernel and its tools make of one recording all gives the same jobs.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

count=40
instance=/sys/kernel/tracing/instances/input-$$

modprobe -a gpuline gpuline_sim || tap_skip_all "the modules do not load"
mkdir "$instance" || tap_skip_all "no tracefs instances"
tap_at_exit "rmdir $instance 2>/dev/null"

# fences FILE: the finished fences, in queue order.
fences()
{
	gpuline jobs --csv "$1" | cut -d , -f 1
}

echo mono >"$instance/trace_clock"
echo 1 >"$instance/options/record-tgid"
for event in "$instance"/events/{gpuline/job_*,gpu_scheduler,dma_fence/dma_fence_signaled}; do
	echo 1 >"$event/enable"
done
gpuline-workload stream --jobs $count --duration 0 >/dev/null
echo 0 >"$instance/tracing_on"

cp "$instance/trace" "$tmp/tgid.txt"
expected=$(gpuline jobs --csv "$instance")
order=$(cut -d , -f 1 <<<"$expected")
tap_equal "the instance has every job" $count "$(grep -c ,done, <<<"$expected")"
tap_check "reading it consumed nothing" cmp "$instance/trace" "$tmp/tgid.txt"
tap_equal "its trace file" "$expected" "$(gpuline jobs --csv "$instance/trace")"

echo 0 >"$instance/options/record-tgid"
echo 0 >"$instance/options/irq-info"
tap_equal "without the tgid and flags columns" "$expected" "$(gpuline jobs --csv "$instance")"
echo 1 >"$instance/options/latency-format"
tap_equal "in the format of a dump" "$order" "$(fences "$instance")"
tap_equal "by the kernel's own events" "$order" \
	"$(grep -v -e ' job_' -e '^#' "$tmp/tgid.txt" | fences -)"

tap_done
