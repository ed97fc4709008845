#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline locks, on traces with known answers.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

# rows FILTER ARGUMENT...: jq's FILTER of each row of the JSON, as words on one line.
rows()
{
	answer locks --json "${@:2}" 2>/dev/null | jq -j ".locks[] | ($1), \" \"" | sed 's/ $//'
}

# refuses STATUS WORDS ARGUMENT...
refuses()
{
	local said

	said=$("$GPULINE" locks "${@:3}" 2>&1 >/dev/null)
	tap_equal "locks ${*:3} is refused" "$1 $2" "$? $(grep -oF -- "$2" <<<"$said" || echo "$said")"
}

# wait_event TASK CPU TIME FLAGS RET NS OWNER CALLER LOCK
wait_event()
{
	local weight=$(($4 & 0x1000 ? 50000 : $6))

	echo "  $1 [00$2] ..... $3: lock_wait: lock=00000000000000$9 flags=$4 ret=$5" \
		"wait_ns=$6 weight_ns=$weight owner_pid=$7 caller=$8+0x15/0x30"
}

cd "$tmp" || exit 1
{
	wait_event game-10 0 10.000000 0x120 0 9000000 20 submit a0
	wait_event game-10 1 10.100000 0x120 0 1000000 20 submit a0
	wait_event game-10 1 10.200000 0x20 -35 300000 30 submit b0
	wait_event blender-20 2 10.300000 0x104 0 9500000 10 'evict;all' c0
	wait_event shell-30 3 10.400000 0x1401 0 10000 0 poll d0
	echo "  record-40 [000] ..... 10.500000: lock_pending: pid=30 lock=00000000000000a0" \
		"flags=0x120 ret=0 wait_ns=70000000 weight_ns=70000000 owner_pid=20 caller=unmap+0x1/0x9"
} >own.txt

tap_equal "by caller, with back-offs apart" \
	"submit/mutex/acquired/2 evict;all/rwsem:W/acquired/1 submit/mutex/backoff/1 poll/spinlock/acquired/5" \
	"$(rows '"\(.caller)/\(.type)/\(.result)/\(.count)"' own.txt)"
tap_equal "by task" "game blender game shell" "$(rows .comm own.txt --by task)"
tap_equal "by owner" "blender game shell null" "$(rows .owner_comm own.txt --by owner)"
tap_equal "by lock" "0xa0 0xc0 0xb0 0xd0" "$(rows .address own.txt --by lock)"
tap_equal "--sort and --top" "evict;all" "$(rows .caller own.txt --sort max --top 1)"
tap_equal "estimates are marked" "false false false true" "$(rows .estimated own.txt)"

while IFS='|' read -r filter totals; do
	# shellcheck disable=SC2086
	tap_equal "$filter" "$totals" "$(set -f; rows .total_ns own.txt $filter)"
done <<'EOF'
--exact|10000000 9500000 300000
--type rwsem,spinlock|9500000 50000
--type rwsem:R|
--caller sub*|10000000 300000
--lock 0xb0|300000
--pid 20|9500000
--comm sh*|50000
--cpu 1,3-9|1000000 300000 50000
--min-wait 2ms|9500000 9000000
--spinning|300000 50000
--sleeping|10000000 9500000
--from 0.25|9500000 50000
--pending|70000000
EOF

tap_equal "the text" "Lock 0xa0, held by blender (pid 20), kept game (pid 10) in submit waiting for 10.0 ms (evidence: owner_pid).
~9 lock waits took ~19.9 ms, in a trace of 500 ms

   TOTAL  COUNT       MAX      MEAN       P50       P99   SLEPT  TYPE      RESULT   CALLER     LOCK
 10.0 ms      2   9.00 ms   5.00 ms   1.00 ms   9.00 ms  100.0%  mutex              submit     0xa0
 9.50 ms      1   9.50 ms   9.50 ms   9.50 ms   9.50 ms  100.0%  rwsem:W            evict;all  0xc0
  300 us      1    300 us    300 us    300 us    300 us    0.0%  mutex     backoff  submit     0xb0
~50.0 us     ~5  ~10.0 us  ~10.0 us  ~10.0 us  ~10.0 us    0.0%  spinlock           poll       0xd0

~ is an estimate: waits under 50.0 us were sampled; see --exact.

Still waiting when the trace ended
 WAITED     SINCE  SLEPT  TYPE   PID  TASK   CALLER  LOCK  OWNER PID  OWNER
70.0 ms  0.430000    yes  mutex   30  shell  unmap   0xa0         20  blender
        unmap+0x1" "$(answer locks own.txt)"

tap_equal "open waits are not said to have ended" \
	"1 lock wait had not ended after 70.0 ms, in a trace of 500 ms" \
	"$(answer locks own.txt --pending | sed -n 1p)"
tap_equal "folded stacks" "submit;[mutex] 10000000
evict_all;[rwsem:W] 9500000
submit;[mutex,backoff] 300000
poll;[spinlock] 50000" "$(answer locks own.txt --folded 2>/dev/null)"
tap_equal "CSV" "total_ns,count 10000000,2" \
	"$(answer locks own.txt --csv -n 1 2>/dev/null | cut -d, -f1,2 | xargs)"

# stock_wait FRAME...: one of the kernel's own waits, with that stack.
stock_wait()
{
	echo "  game-10 [000] ..... 10.000000: contention_begin: 00000000000000a0 (flags=)"
	[ $# -eq 0 ] || echo "  game-10 [000] ..... 10.000001: <stack trace>"
	[ $# -eq 0 ] || printf ' => %s\n' "$@"
	echo "  game-10 [000] ..... 10.000100: contention_end: 00000000000000a0 (ret=0)"
}

while read -r frames; do
	# shellcheck disable=SC2086
	stock_wait $frames submit ioctl >stock.txt
	tap_equal "the caller is found behind $frames" "submit semaphore 100000" \
		"$(rows '.caller, " ", .type, " ", .total_ns | tostring' stock.txt | xargs)"
done <<'EOF'
__down_common
__rt_mutex_slowlock.constprop.0 __ww_rt_mutex_lock ww_mutex_lock
trace_event_raw_event_contention_begin __traceiter_contention_begin __mutex_lock.constprop.0
event_triggers_post_call trace_contention_begin.isra.0 __rt_mutex_slowlock_locked rt_spin_lock
queued_spin_lock_slowpath do_raw_spin_lock _raw_spin_lock_irqsave rwsem_wake.isra.0 up_write
EOF

{
	wait_event game-10 0 10.000000 0x2401 0 2000000 0 tick a0
	wait_event game-10 0 10.100000 0x401 0 1000000 0 tick a0
} >irq.txt
tap_equal "a wait in an interrupt is not the interrupted task's" "true/null false/game" \
	"$(rows '"\(.in_interrupt)/\(.comm)"' irq.txt --by task)"

wait_event game-10 0 10.000000 0xd20 0 9000000 0 0x0 a0 >shallow.txt
tap_check "it says when the module captured no stacks" \
	grep -q 'lock_stack_depth was 0' <(answer locks shallow.txt 2>&1)

stock_wait >bare.txt
tap_check "it says when there are no stacks" \
	grep -q 'without stacks' <(answer locks bare.txt 2>&1)
stock_wait 0xffffffff81000010 0xffffffff81000020 >hidden.txt
tap_check "it says when there are no symbols" \
	grep -q "kernel's symbols" <(answer locks hidden.txt 2>&1)
tap_equal "and then names no caller" null "$(rows .caller hidden.txt)"

stock_wait | sed '1a CPU:0 [LOST 9 EVENTS]' >lost.txt
stock_wait | sed 's/ 10\./ 11./' >>lost.txt
tap_equal "no wait spans lost events" 1 "$(rows .count lost.txt)"

echo "  game-10 [000] ..... 10.000000: tracing_mark_write: hello" >none.txt
refuses 1 "has no lock events" none.txt
refuses 2 "caller, stack, lock" own.txt --by cpu
refuses 2 "spinlock, rwlock" own.txt --type futex
refuses 2 "0,2-3" own.txt --cpu 3-1
refuses 2 "reads no file" own.txt --live
refuses 2 "needs --live" own.txt --duration 1
refuses 2 "above zero" own.txt --duration 0
refuses 2 "only with --live" -- true
refuses 2 "excludes" own.txt --folded --json

trace=$GPULINE_TRACES/stock-locks-6.1.dat
if [ -r "$trace" ]; then
	tap_equal "stock-locks-6.1.dat, by caller" \
		"oracle_take_rtmutex=77 oracle_take_resv=77 oracle_take_mutex=75 oracle_take_rwsem=73 oracle_take_spinlock=40 oracle_take_rwlock=27 start_flush_work=3 wq_worker_sleeping=2" \
		"$(rows '"\(.caller)=\(.count)"' "$trace" --sort count)"
	tap_equal "a lock by its symbol" "oracle_take_resv" "$(rows .caller "$trace" --lock the_resv)"
	tap_equal "folded stacks add up to the total" \
		"$(answer locks "$trace" --json | jq .total_ns)" \
		"$(answer locks "$trace" --folded | awk '{ sum += $2 } END { print sum }')"
else
	tap_skip "stock-locks-6.1.dat" "there is no $trace"
fi

tap_done
