#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline record" refuses bad arguments before it touches tracefs.

. "$(dirname "$0")/../lib/tap.sh"
program=$(realpath "$GPULINE")
cd "$tmp" || exit 1

# refuses STATUS PATTERN ARG...
refuses()
{
	local said status=0

	said=$("$program" record "${@:3}" 2>&1) || status=$?
	if [ "$status" -eq "$1" ] && [[ $said == gpuline:*$2*\;* && $said != *$'\n'* ]]; then
		tap_ok "record ${*:3}"
	else
		tap_fail "record ${*:3}" "status $status: $said"
	fi
}

# Each ends with an option that is wrong in any case, so that no mistake here can start a recording.
refuses 2 'above zero' --duration 0 --counters
refuses 2 'above zero' --max-size 0 --counters
refuses 2 'above zero' --pid 0 --counters
refuses 2 'a size' --max-memory lots --counters
refuses 2 '16K to 16G' --buffer-size 1K --counters
refuses 2 'sched=' --buffer-size sche=1M --counters
refuses 2 'needs a command' --counters
refuses 2 'not both' --exact-locks --no-locks -p 1 -- true
refuses 2 'nothing to record' --no-{jobs,fences,vblanks,markers,locks,sched} --exact-locks
refuses 2 '--no-jobs' --slow 1ms --no-jobs --exact-locks --no-locks
refuses 2 'to see frames' --stutter --no-{jobs,vblanks,markers,locks} --exact-locks
for name in bug.html bug.dat.xz bug.dat.zstd BUG.PFTRACE; do
	refuses 2 'uncompressed trace.dat' -o $name --counters
done
refuses 2 'needs a command' -o html.d/bug.2 --counters
for option in --stutter --redact --no-sched --duration=1s --buffer-size=sched=1M; do
	refuses 2 'only converts' --recover x $option
done

echo precious >trace.dat
echo 'no spool at all, but long enough to be one' >other
refuses 1 'cannot open absent' --recover absent
refuses 1 "not from 'gpuline record'" --recover other
refuses 1 'not a regular file' --recover other -o .
"$program" record --recover other 2>/dev/null
tap_equal "a failed recovery leaves the output as it was" "1 precious other trace.dat" \
	"$? $(cat trace.dat) $(echo *)"
tap_done
