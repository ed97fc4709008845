#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What happens to the machine during a recording is named, and no program is blamed for it.
# With --slow it runs the cases that "make check" has no time for.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/record_lib.sh"

driver=/sys/bus/platform/drivers/gpuline_sim
game=''

# Returns once the game's jobs are in the spool. It draws until end_game.
record_game()
{
	start --no-locks --no-markers "$@"
	gpuline-workload game --frames 100000 >/dev/null &
	game=$!
	expect await grep -qraP '^task\t.*\tgame' .
}

end_game()
{
	kill "$game"
	wait "$game" 2>/dev/null
}

# Sets $now to the time on the trace's clock, in nanoseconds.
read_clock()
{
	read -r now _ </proc/uptime
	now=$((10#${now/./} * 10000000))
}

# A job counts as stuck after a second, so the recording must go on for longer than that.
finish_later()
{
	read -r -t 1.2 <>"$tmp/never" || :
	finish INT
}

# expect_named FILE PATTERN: a finding and a warning say so, and nothing hung or got stuck.
expect_named()
{
	expect_report "$1" '"jobs":[1-9][0-9]*' '"stuck":0' '"hangs":\[\]' '"possible_hangs":\[\]'
	expect has warnings "$2"
	expect has json "\"kind\":\"interrupted\",\"text\":\"$2"
	expect lacks json '"kind":"stuck"'
}

# expect_no_stutter FILE FROM TO: a busy host causes stutters of its own, but none can span a gap.
expect_no_stutter()
{
	gpuline frames --json "$1" >stutters 2>/dev/null
	expect [ "$(jq --argjson from "$2" --argjson to "$3" \
		'(.streams | length > 0) and all(.stutters[]; .to_ns <= $from or .from_ns >= $to)' \
		stutters)" = true ]
}

# unload [reload]
unload()
{
	record_game
	rmmod gpuline
	read_clock
	[ -z "${1-}" ] || modprobe gpuline
	expect await has said 'warning: gpuline.ko was unloaded'
	finish_later
	end_game
	modprobe gpuline
	expect [ "$status" -eq 0 ]
	expect_named trace.dat 'gpuline.ko was unloaded, so the trace is incomplete after'
	expect_no_stutter trace.dat "$now" 1e18
}

suspend_and_resume()
{
	local delay=/sys/module/suspend/parameters/pm_test_delay former times

	record_game
	read -r former <"$delay"
	echo 1 >"$delay"
	echo freezer >/sys/power/pm_test
	echo freeze >/sys/power/state
	echo none >/sys/power/pm_test
	echo "$former" >"$delay"
	echo 'a private message' >/dev/kmsg
	finish_later
	end_game
	expect_named trace.dat 'the machine was suspended, so nothing is blamed for the time from'
	expect_printed trace.dat
	mapfile -t times < <(sed -n 's/.* \([0-9.]*\): console: .*/\1e9/p' printed)
	expect [ ${#times[@]} -eq 2 ]
	expect_no_stutter trace.dat "${times[@]}"
}

# The driver lets go of the device only when the workload has ended, so its jobs stay in flight.
unbind()
{
	local workload unbinder

	mkfifo ready release
	start "${light[@]}" --no-markers
	gpuline-workload stuck --delay 1ms --then ': >ready; cat release' >/dev/null 2>&1 &
	workload=$!
	: <ready
	echo gpuline_sim.0 >"$driver/unbind" &
	unbinder=$!
	expect await has said 'warning: the driver of gpuline_sim.0 was unbound'
	finish_later
	: >release
	wait "$workload" "$unbinder"
	echo gpuline_sim.0 >"$driver/bind"
	expect_named trace.dat 'the driver of gpuline_sim.0 was unbound, so'
	expect lacks json 'gpuline_sim.1 was unbound'
}

# Here another program takes the room, and leaves none at all.
fill_disk()
{
	mkdir disk
	mount -t tmpfs -o size=4M none disk
	record_game -o disk/trace.dat
	cat /dev/zero >disk/filler 2>/dev/null
	finish
	end_game
	expect [ "$status" -eq 1 ]
	expect_report disk/trace.dat '"jobs":[1-9][0-9]*' '"stuck":0' '"hangs":\[\]' \
		'"truncated":false'
	expect has warnings 'the disk was full'
	expect_no_stutter disk/trace.dat \
		"$(grep -aoP '^end\t\K\d+' disk/trace.dat)" 1e18
	umount disk
}

# two_with_exact_locks SIGNAL: the first to begin gets it. The end of every case checks that the
# value is back.
two_with_exact_locks()
{
	local first

	start --no-{sched,markers} --exact-locks -o first.dat
	first=$recorder
	start --no-{sched,markers} --exact-locks
	kill "-$1" "$first"
	wait "$first" 2>/dev/null
	expect has "$threshold" '^0$'
	finish INT
}

if [ "${1-}" = --slow ]; then
	run_case "gpuline.ko is unloaded" unload
	run_case "another program fills the disk" fill_disk
	run_case "the lock threshold stays at 0 until the last recorder ends" two_with_exact_locks INT
	run_case "the last recorder restores it, though the other was killed" two_with_exact_locks KILL
	tap_done
fi
run_case "gpuline.ko is unloaded and at once loaded again" unload reload
if [ -e /sys/power/pm_test ] && has /sys/power/state freeze; then
	run_case "the machine is suspended" suspend_and_resume
else
	tap_skip "the machine is suspended" "the kernel lacks CONFIG_SUSPEND or CONFIG_PM_DEBUG"
fi
run_case "the driver is unbound with jobs in flight" unbind
tap_done
