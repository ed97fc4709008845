#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recorder yields the CPU, and takes it back before it loses an event.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

readonly SCHED_OTHER=0 SCHED_FIFO=1 SCHED_BATCH=3 SCHED_IDLE=5

# runs_as PID POLICY [NICE]
runs_as()
{
	local stat

	read -r -a stat <"/proc/$1/stat"
	[ "${stat[40]} ${stat[18]}" = "$2 ${3:-0}" ]
}

# start_under COMMAND...: like start, with the options in $options.
start_under()
{
	"$@" gpuline record --no-locks --no-markers "${options[@]}" 2>>said &
	recorder=$!
}

# soon COMMAND...: like await, but it gives up after many tries.
soon()
{
	local tries

	for ((tries = 0; tries < 400; tries++)); do
		! "$@" 2>/dev/null || return 0
		read -r -t 0.05 <>"$tmp/never"
	done
	return 1
}

command_keeps_priority()
{
	local options=(-- sh -c 'echo $$ >pid; exec sleep 1000')

	start_under nice -n 3
	expect soon runs_as "$recorder" "$SCHED_IDLE" 3
	expect soon test -s pid
	expect runs_as "$(<pid)" "$SCHED_OTHER" 3
	finish TERM
	expect lacks said 'may delay frames'
}

# On one CPU with the recorder, a hog spins and two processes fill its buffer many times over.
# They pause, so that a fast machine does not fill it within one of the hog's time slices.
starved()
{
	local options=(--buffer-size sched=48K) hog

	start_under taskset -c 0
	expect soon runs_as "$recorder" "$SCHED_IDLE"
	taskset -c 0 sh -c 'while :; do :; done' &
	hog=$!
	taskset -c 0 bash -c 'coproc cat
		for ((i = 1; i <= 2000; i++)); do
			echo >&"${COPROC[1]}"
			read -u "${COPROC[0]}"
			((i % 20)) || read -t 0.02 -u "${COPROC[0]}"
		done'
	kill "$hog"
	wait "$hog" 2>/dev/null
	expect soon runs_as "$recorder" "$SCHED_IDLE"
	jobs_of 5
	finish TERM
	expect [ "$(stat -c %s trace.dat)" -gt $((6 * 48 << 10)) ]
	expect_report trace.dat '"lost_events":0' '"complete":5'
}

cannot_rise()
{
	local options=(--no-sched)

	start_under prlimit --nice=0 setpriv --bounding-set -sys_nice
	expect soon runs_as "$recorder" "$SCHED_BATCH"
	jobs_of 5
	finish TERM
	expect has said 'may delay frames'
	expect_report trace.dat '"complete":5'
}

chosen_policy()
{
	local options=(--no-sched)

	start_under chrt --fifo 1
	expect await has said 'gpuline: recording'
	jobs_of 5
	expect runs_as "$recorder" "$SCHED_FIFO"
	finish TERM
	expect lacks said 'may delay frames'
}

run_case "the recorder runs at the lowest priority, and its command does not" command_keeps_priority
run_case "beside a CPU hog it loses nothing of a flood, and yields again afterwards" starved
run_case "without the right to raise its priority, it keeps it and says so" cannot_rise
run_case "a scheduling policy that the user chose is kept" chosen_policy
tap_done
