#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline frames" on a made-up busy desktop, which is nearly all context switches.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh

build=${O:-build}

"$build/tracegen" busy=60 v6 >"$tmp/minute.dat"
tap_equal "the minute has its six stutters" 6 \
	"$("$GPULINE" frames "$tmp/minute.dat" | sed -n 's/^game .* stuttered \([0-9]*\) .*/\1/p')"

tap_done
