#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The first release's program, which knows only ABI version 1, with today's module.
# shellcheck disable=SC2016

cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/tap.sh
. selftests/lib/decoder.sh

release=02e8ed6
old=${O:-build}/$release
GPULINE=${GPULINE:-${O:-build}/gpuline}

build_release()
{
	mkdir -p "$old" && git archive "$release" | tar -x -C "$old" &&
		make -s -C "$old" -j"$(nproc)" O=build build/gpuline
}

# jobs_of PROGRAM TRACE
jobs_of()
{
	GPULINE=$1 answer jobs --json "$2" |
		query -r '.jobs[] | "\(.fence) \(.ring) \(.pid) \(.queued_ns) \(.done_ns) \(.error)"' | sort
}

git cat-file -e $release 2>/dev/null || tap_skip_all "this tree lacks the history of $release"
tap_require "the release builds" build_release
tap_require "its doctor is content, and both programs record" \
	selftests/vm/run -k 6.12 --load --out "$tmp" -- sh -ec '
	modprobe gpuline_kms && cd /tmp
	"$0" doctor
	"$0" record -o old.dat -- gpuline-workload why-resv --record old.truth
	gpuline record -o new.dat -- sh -c "gpuline-flipper --flips 3 &&
		gpuline-workload why-resv --record new.truth"
	cp ./*.dat ./*.truth /out' "$(realpath "$old/build/gpuline")"

for name in old new; do
	trace=$tmp/$name.dat
	tap_equal "$name recording: both programs read the same jobs" \
		"$(jobs_of "$GPULINE" "$trace")" "$(jobs_of "$old/build/gpuline" "$trace")"
	tap_equal "$name recording: the release finds the workload's jobs" \
		"$(grep -c '^job ' "$tmp/$name.truth")" "$(jobs_of "$old/build/gpuline" "$trace" | wc -l)"
	tap_check "$name recording: the release names the lock wait's caller" grep -q sim_resv_reserve \
		<(GPULINE=$old/build/gpuline answer locks "$trace")
done
tap_done
