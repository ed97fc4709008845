# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2154
#
# What a test of the real stack uses on the host. Source it after tap.sh and
# decoder.sh, from the top of the tree. The guest only records: decoding is many
# times faster here.

# real_run KERNEL DIR COMMAND...: run COMMAND in the guest. Its /out is DIR, emptied
# of earlier recordings.
real_run()
{
	rm -f "$2"/*.{dat,log,json,jobs,vblanks,truth}
	selftests/vm/run --real --load -k "$1" --out "$2" --timeout 1800 -- "${@:3}"
}

# truth_json RECORDING: what record_stop left beside RECORDING.dat, as one object.
truth_json()
{
	query -n --rawfile jobs "$1.jobs" --rawfile vblanks "$1.vblanks" --rawfile truth "$1.truth" '
		def rows: split("\n")[] | select(test("^[0-9]")) | split(" ");
		[$truth | rows | {from: (.[0] | tonumber), to: (.[1] | tonumber), cause: .[2],
				  comm: .[3]}] as $notes |
		{
			from: $notes[0].from, to: $notes[0].to, planted: $notes[1:],
			vblanks: [$vblanks | rows | {time: (.[0] | tonumber), buffer: .[1]}],
			jobs: [$jobs | rows | (.[5:9] | map(tonumber)) as $times | {
				fence: .[0], ring: .[1], pid: (.[2] | tonumber), state: .[3],
				planted: (.[4] == "1"), queued: $times[0], submitted: $times[1],
				started: $times[2], ended: $times[3], comm: (.[9:] | join(" "))
			}]
		}'
}
