#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A recorder that runs out of memory leaves a file that opens, and restores tracefs.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

# starve KIB: limits the recorder's memory to KIB less than it has, and then makes it need more.
# It must queue every rename of a task that it reads in one pass, and each byte from dd is one.
starve()
{
	expect has "/proc/$recorder/status" 'VmData:[^0-9]*([0-9]+)'
	kill -STOP "$recorder"
	expect prlimit --pid "$recorder" --data=$(((BASH_REMATCH[1] - $1) << 10))
	expect dd if=/dev/zero of=/proc/self/comm bs=1 count=30000 status=none
	kill -CONT "$recorder"
	finish
	expect [ "$status" -eq 1 ]
	expect has said 'gpuline: Cannot allocate memory'
}

saves_trace()
{
	start "${light[@]}" -b jobs=4M
	jobs_of 10
	starve 256
	expect_trace trace.dat 'ran out of memory' 10
	expect [ "$(echo trace.dat*)" = trace.dat ]
}

saves_snapshot()
{
	start "${light[@]}" -b jobs=4M --keep 1h
	jobs_of 10
	kill -USR1 "$recorder"
	expect await has said 'saved trace.1.dat'
	starve 256
	expect_trace trace.2.dat 'ran out of memory' 10
}

# This takes away the 16 MiB that the recorder reserves for saving, so it has to exit.
keeps_spool()
{
	start "${light[@]}" -b jobs=4M
	starve $(((16 << 10) + 256))
	expect [ "$(echo trace.dat*)" = trace.dat.spool ]
	expect gpuline record --recover trace.dat.spool -o saved.dat
	expect_printed saved.dat
}

run_case "the recorder stops and saves the trace" saves_trace
run_case "the flight recorder stops and saves a snapshot" saves_snapshot
run_case "without its reserve, the recorder exits and keeps the spool" keeps_spool
tap_done
