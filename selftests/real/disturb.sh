#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: disturb.sh SECONDS PHASE...
#
# The guest's half of ../bench/stutter.sh. A game nearly fills the CPU, and each phase lasts
# SECONDS. /out/phases gets a line "PHASE FROM TO IDLE_NS" for each. The phases are:
#
#   none     nothing is recorded
#   record   gpuline record
#   flight   gpuline record --stutter, which is told to save once a second
#
# With "-apart" after its name, the recorder has a session of its own. The kernel then gives it a
# group of its own too (an autogroup), as it does when it is started from a desktop's terminal.

set -e
. selftests/real/guest.sh
trap 'cp $run/*.log /out' EXIT
seconds=$1

# Sets now and idle, in nanoseconds.
read_clocks()
{
	read -r now <$standin/now
	read -r _ idle </proc/uptime
	idle=$((10#${idle/./} * 10000000))
}

# measure PHASE COMMAND...: the command runs at the start of each second.
measure()
{
	local now idle from idle_from i

	read_clocks
	from=$now idle_from=$idle
	for ((i = 0; i < seconds; i++)); do
		"${@:2}"
		nap 1000
	done
	read_clocks
	echo "$1 $from $now $((idle - idle_from))" >>$run/phases
}

# recorder_start PHASE OPTION...
recorder_start()
{
	local apart=()

	[[ $1 != *-apart ]] || apart=(setsid)
	: >"$run/$1.log"
	"${apart[@]}" $run/gpuline record -o "$run/$1.dat" "${@:2}" 2>>"$run/$1.log" &
	pid_of[$1]=$!
	await has_begun "$1"
}

has_begun()
{
	[[ $(<"$run/$1.log") == *'gpuline: recording'[,\;]* ]]
}

recorder_stop()
{
	local pid=${pid_of[$1]}

	unset "pid_of[$1]"
	kill "$pid"
	wait "$pid"
}

cp "$GPULINE" $run/gpuline
weston_start
GPULINE_FRAME_US=${GPULINE_FRAME_US:-12000} LD_PRELOAD=$(command -v gpuline-heavy.so) \
	client_start 2000 es2gears
await_jobs es2gears 30

for phase in "${@:2}"; do
	case $phase in
	none)
		measure "$phase" true ;;
	record*)
		recorder_start "$phase"
		nap 500
		measure "$phase" true
		recorder_stop "$phase" ;;
	flight*)
		recorder_start "$phase" --stutter
		# By then it has a history to save, and judges frames.
		nap 3000
		measure "$phase" kill -USR1 "${pid_of[$phase]}"
		recorder_stop "$phase" ;;
	esac
done
cat $standin/jobs >$run/jobs
cat $standin/vblanks >$run/vblanks
cp $run/{jobs,vblanks,phases} /out
find $run -name '*.dat' -exec cp -t /out {} +
