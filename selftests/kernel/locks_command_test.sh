#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline locks on a running kernel, with the module and with the kernel's own events.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

locks=/sys/kernel/gpuline_locks
parameters=/sys/module/gpuline/parameters
instance=/sys/kernel/tracing/instances/locks-$$

[ "$(nproc)" -ge 2 ] || tap_skip_all "a holder and a waiter need a CPU each"
need_modules gpuline gpuline_locks
mutex=mutex
[[ $(uname -v) != *PREEMPT_RT* ]] || mutex=rtmutex

# columns FILE KEY...: those columns of the CSV's rows for planted waits, sorted. The
# spinlocks inside the planted locks are contended too now and then.
columns()
{
	awk -F, -v keys="${*:2}" '
		NR == 1 { for (i = 1; i <= NF; i++) at[$i] = i; n = split(keys, key, " "); next }
		$at["caller"] ~ /^take_/ && $at["type"] != "spinlock" {
			for (i = 1; i <= n; i++)
				printf "%s%s", $at[key[i]], i < n ? " " : "\n"
		}' "$1" | sort
}

cat >"$tmp/plant" <<EOF
echo \$\$ >$tmp/holder
echo mutex task 3 1000 >$locks/run
echo ww_backoff task 5 0 >$locks/run
echo mutex_interrupted task 4 0 >$locks/run
EOF
planted="take_mutex $mutex acquired 3
take_mutex_interrupted $mutex interrupted 4
take_ww_backoff $mutex backoff 5"

threshold=$(<$parameters/lock_threshold_ns)
gpuline locks --live --exact --by stack --csv -- sh "$tmp/plant" >"$tmp/live.csv"
tap_equal "--live --exact counts every wait, by result" "$planted" \
	"$(columns "$tmp/live.csv" caller type result count)"
tap_equal "it names the lock and its owner" "locks_mutex $(<"$tmp/holder") false" \
	"$(columns "$tmp/live.csv" lock owner_pid estimated | head -n 1)"
tap_check "the stack goes from the caller outwards" \
	grep -Eq ',take_mutex\+0x[0-9a-f]+ .*waiter_thread\+0x[0-9a-f]+ kthread\+' "$tmp/live.csv"
tap_equal "the threshold is put back" "$threshold" "$(<$parameters/lock_threshold_ns)"

# Waits that end, more than the module can follow, and one that outlasts the recording.
cat >"$tmp/hang" <<EOF
echo mutex task 3 1000 >$locks/run
echo 40 >$locks/nest
setsid sh -c 'echo \$\$ >$tmp/holder; echo mutex task 1 100000000 >$locks/run' >/dev/null 2>&1 &
until [ "\$(cat $locks/blocked)" != 0 ]; do sleep 0.01; done
EOF
gpuline record -o "$tmp/hang.dat" -- sh "$tmp/hang" 2>"$tmp/record.err" ||
	tap_diag "$(<"$tmp/record.err")"
waiter=$(<$locks/blocked) holder=$(<"$tmp/holder")
kill -KILL "$holder"
gpuline locks "$tmp/hang.dat" --pending --csv >"$tmp/pending.csv" 2>"$tmp/pending.err"
tap_equal "a wait that was still open is in the trace, with its stack and owner" \
	"take_mutex pending $waiter $holder" \
	"$(columns "$tmp/pending.csv" caller result pid owner_pid)"
tap_check "drops are in the report" grep -Eq '[0-9]+ lock waits went unrecorded' "$tmp/pending.err"

if command -v trace-cmd >/dev/null; then
	trace-cmd report -i "$tmp/hang.dat" >"$tmp/report" 2>&1
	tap_equal "trace-cmd report shows the caller by name" 3 \
		"$(grep -Ec 'lock_wait: +lock=.* flags=0x1(20|08) .* caller=take_mutex\+0x' "$tmp/report")"
else
	tap_skip "trace-cmd report shows the caller by name" "there is no trace-cmd here"
fi

tap_at_exit "echo $(</proc/sys/kernel/kptr_restrict) >/proc/sys/kernel/kptr_restrict"
echo 2 >/proc/sys/kernel/kptr_restrict
gpuline locks --live -- sh "$tmp/plant" >/dev/null 2>"$tmp/hidden.err"
tap_check "it says why when the symbols are hidden" grep kptr_restrict "$tmp/hidden.err"
echo 0 >/proc/sys/kernel/kptr_restrict

mkdir "$instance"
tap_at_exit "rmdir $instance"
echo stacktrace >"$instance/events/lock/contention_begin/trigger"
tap_at_exit "echo '!stacktrace' >$instance/events/lock/contention_begin/trigger"
echo 1 >"$instance/events/lock/contention_end/enable"
echo 1 >"$instance/events/lock/contention_begin/enable"
sh "$tmp/plant"
echo 0 >"$instance/tracing_on"
cat "$instance/trace" >"$tmp/stock.txt"
gpuline locks "$tmp/stock.txt" --csv >"$tmp/text.csv"
tap_equal "the kernel's own events give the same callers" "$planted" \
	"$(columns "$tmp/text.csv" caller type result count)"

tap_done
