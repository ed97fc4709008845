#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One stutter from a minute's recording is small enough to attach to a bug report.

cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/tap.sh
. selftests/lib/decoder.sh

tap_require "the guest records a game in a window for a minute" \
	selftests/vm/run --icount --load --out "$tmp" --timeout 1800 -- sh -ec '
	modprobe gpuline_kms && cd /tmp
	gpuline record -- gpuline-workload game --pace window --frames 3660 --stall worker@1800:80ms
	cp trace.dat /out'

worst='.stutters[0] | [.from_ns, .to_ns, .culprit]'
expect_json "it lasts that long" true '.observed_ns >= 60e9' report "$tmp/trace.dat"
tap_check "trim takes its stutter" answer trim --stutter "$tmp/trace.dat" -o "$tmp/stutter.dat"
expect_json "which keeps its culprit" "$(answer frames --json "$tmp/trace.dat" | query -c "$worst")" \
	"$worst" frames "$tmp/stutter.dat"
size=$(stat -c %s "$tmp/stutter.dat")
tap_check "in under 1 MB: $size bytes, from $(stat -c %s "$tmp/trace.dat")" test "$size" -lt 1000000
tap_done
