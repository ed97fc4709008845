#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lock_holder and lock_class as tracefs prints them, against what gpuline_locks.ko plants.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

locks=/sys/kernel/gpuline_locks
parameters=/sys/module/gpuline/parameters
instance=/sys/kernel/tracing/instances/holder-$$
hold_ns=50000000

need_modules gpuline gpuline_locks
mkdir "$instance"
tap_at_exit "rmdir $instance"
tap_at_exit "echo $(<$parameters/lock_threshold_ns) >$parameters/lock_threshold_ns"
tap_at_exit "echo $(<$parameters/lock_stack_depth) >$parameters/lock_stack_depth"
echo 0 >$parameters/lock_threshold_ns

# traced FILE TEXT: writes TEXT to one of the test module's files, and keeps the events.
traced()
{
	: >"$instance/trace"
	echo 1 >"$instance/tracing_on"
	echo "$2" >"$locks/$1"
	echo 0 >"$instance/tracing_on"
	grep -v '^#' "$instance/trace" >"$tmp/trace"
}

# events NAME PROGRAM: runs awk on those events, with the fields in at[], and comm and pid.
events()
{
	awk -v hold=$hold_ns -v me=$$ '
		function take(i, pair) {
			split("", at)
			for (i = 1; i <= NF; i++)
				if (split($i, pair, /[=+]/) > 1)
					at[pair[1]] = pair[2]
			comm = pid = $1
			sub(/-[0-9]+$/, "", comm)
			sub(/.*-/, "", pid)
		}
		{ take() }
		!/ '"$1"': / { next }
		'"$2" "$tmp/trace"
}

# Three tasks wait for the whole of the slow hold, which ends no other turn.
echo gpuline:lock_holder >"$instance/set_event"
for queue in mutex resv rtmutex write read percpu; do
	traced queue "$queue $((hold_ns / 1000))"
	tap_equal "$queue: the slow holder is charged for all three waiters" "3 1" \
		"$(events lock_holder 'comm == "locks_slow" && at["caller"] == "hold_'$queue'_slowly" {
			blocked += at["blocked_ns"]
			held = at["held_ns"] > held ? at["held_ns"] + 0 : held
		} END { printf "%.0f %d", blocked / held, (held >= hold) }')"
done

for queue in signal backoff; do
	traced queue "$queue $((hold_ns / 1000))"
	tap_equal "$queue: only the release has an event, and it has only the waiter that stayed" \
		"play_$queue 1 1" \
		"$(events lock_holder 'at["caller"] ~ /^(play_|arrive_|wait_[fry])|sig/ {
			print at["caller"], (pid == me && at["held_ns"] >= hold * ("'$queue'" == "signal" ? 2 : 1)),
			      (at["blocked_ns"] >= hold && at["blocked_ns"] <= at["held_ns"] + 0)
		}')"
done

printf 'gpuline:%s\n' lock_holder lock_wait >"$instance/set_event"
traced run "mutex task 1 1000"
waited=$(events lock_wait 'at["caller"] == "take_mutex" && at["owner_pid"] == me { print at["lock"], pid }')
tap_equal "the event names the lock and the waiter as lock_wait does" "${waited:-a wait}" \
	"$(events lock_holder 'pid == me && at["lock"] == "'"${waited% *}"'" { print at["lock"], at["waiter_pid"] }')"

traced run "semaphore task 1 1000"
waited=$(events lock_wait 'at["caller"] == "take_semaphore" { print at["lock"]; exit }')
tap_equal "a semaphore has waits and no holder" "${waited:-a wait}" \
	"$waited$(events lock_holder 'at["lock"] == "'"$waited"'"')"

# class CALLER: the classes of the locks that were waited for there.
class()
{
	events lock_wait 'at["caller"] == "'"$1"'" && at["flags"] !~ /[13579bdf]$/ {
		print "lock_class" in at ? at["lock_class"] : "other"
	}' | sort -u
}

traced queue "inode 1000"
tap_equal "an inode's lock is named" i_rwsem "$(class lock_inode)"
traced queue "decoy 1000"
tap_equal "a lock that only looks like a buffer's is not" other "$(class lock_decoy)"
traced queue "heap 1000"
tap_equal "nor is an rwsem outside an inode" other "$(class lock_heap)"
traced siglock 1
tap_equal "a siglock is named" siglock \
	"$(events lock_wait 'at["caller"] == "locks_fire_siglock" { print at["lock_class"] }')"

echo 0 >$parameters/lock_stack_depth
traced queue "mutex 1000"
tap_equal "without a stack, no wake-up is taken for a release" "waits" \
	"$(events lock_wait '{ print "waits"; exit }')$(events lock_holder 1)"

tap_done
