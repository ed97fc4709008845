#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Paths through fence chains and arrays, timeline points and locks; and where a task slept.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"
. "$(dirname "$0")/driver_traces.sh"

# The game's job depends on fence 9:1, which signals at TIME. The hog's job ends at 50 ms.
while read -r driver time expected; do
	{
		stock sdma0 hog-20 4:1 0 10 50000
		stock gfx_0.0.0 game-10 2:1 1000 $((time + 40)) $((time + 1000))
		at 1001 game-10 drm_sched_job_add_dep "fence=2:1 depends on fence=9:1"
		fence "$time" irq signaled "$driver" 9:1
	} | trace container
	expect_json "$driver that signals at $time us" "$expected" '.culprit | [.cause, .fence]' \
		why "$tmp/container" 2:1
done <<'EOF'
dma_fence_chain 50008 ["execution","4:1"]
dma_fence_array 50008 ["execution","4:1"]
dma_fence_chain 58000 ["fence","9:1"]
vgem 50008 ["fence","9:1"]
EOF
{
	grep -v '^#' "$tmp/container"
	fence 60000 game-10 wait_start detached-driver 9:1
} | trace detached
expect "a fence keeps the name that it had when it signalled" 0 'fence 9:1 \(vgem\)' \
	why "$tmp/detached" 2:1

{
	stock sdma0 hog-20 4:1 0 10 50000
	stock gfx_0.0.0 game-10 2:1 1000 50540 51500
	at 1001 game-10 drm_sched_job_add_dep "fence=2:1 depends on fence=9:1"
	fence 50500 irq signaled dma_fence_chain 9:1 | sed s/bystander-99/another-98/
} | trace later
expect_json "a chain that signals after its CPU has moved on" '"9:1"' .culprit.fence \
	why "$tmp/later" 2:1

# A thread ends the game's job. The wake-up comes from an interrupt of that thread, at TIME.
while read -r time signals expected; do
	{
		marked 100 61000
		stock panthor-queue game-10 2:1 150 160 60000 | sed 's/d\.h1\./...../'
		leaves 200 game-10 S
		[ "$signals" = none ] || fence $((time - 3)) irq signaled "$signals" 9:1
		wakes "$time" irq game-10
		enters $((time + 20)) game-10
	} | trace threaded
	expect_json "a wake-up at $time us, with the signal of $signals" "\"$expected\"" .frame.verdict \
		why --frame "$tmp/threaded"
done <<'EOF'
60015 dma_fence_chain gpu
60015 none gpu
60500 none cpu
EOF

# Each frame, the game waits for a point that the producer has submitted. Once, that takes 80 ms.
{
	enters 0 producer-20
	for ((i = 1, time = 100; i <= 40; i++, time += 10000)); do
		stock gfx_0.0.0 game-10 2:$i $time $((time + 10)) $((time + 500))
		leaves $((time + 700)) game-10 S
		if ((i == 20)); then
			((time += 80000))
			wakes $((time + 810)) producer-20 game-10
			enters $((time + 820)) game-10
			leaves $((time + 830)) game-10 S
		fi
		stock sdma0 producer-20 4:$i $((time + 800)) $((time + 900)) $((time + 9000))
		fence $((time + 9005)) irq signaled dma_fence_chain 9:$i
		wakes $((time + 9008)) irq game-10
		enters $((time + 9020)) game-10
	done
} | trace point
expect_json "a wait for a point that is not yet submitted goes to who submits it" \
	'[["running","producer"]]' '[.stutters[] | select(.pid == 10) | .culprit | [.cause, .comm]]' \
	frames "$tmp/point"

# held OWNER: the game waits for a lock until holder-30, which slept until a job ended, wakes it.
held()
{
	stock sdma0 hog-20 4:1 0 10 60000
	leaves 50 holder-30 D
	marked 100 61000
	leaves 200 game-10 D
	wakes 60005 irq holder-30
	enters 60020 holder-30
	wakes 60100 holder-30 game-10
	leaves 60110 holder-30 S
	enters 60120 game-10
	at 60130 game-10 lock_wait "lock=00000000c0ffee00 flags=0x20 ret=0 wait_ns=59950000" \
		"weight_ns=59950000 owner_pid=$1 caller=pin+0x10/0x40"
}

held 30 | trace held
expect "a lock whose holder waits for the GPU" 0 \
	"waiting for job 4:1 of hog .* waiting for a lock in pin, held by holder" why --frame "$tmp/held"
held 31 | trace passed
expect_json "but not if the lock changed hands" '"lock"' .culprit.cause why --frame "$tmp/passed"

# blocked [LINE...]: the lines follow the switch into state D.
blocked()
{
	marked 100 41000 | head -n 2
	leaves 200 game-10 D
	[ $# = 0 ] || printf '%s\n' "$@"
	wakes 40000 irq game-10
	enters 40020 game-10
	marked 100 41000 | tail -n 1
}

where='.culprit | [.detail, .caller]' expected='["uninterruptible","read_folio"]'
{
	blocked
	at 40001 irq sched_blocked_reason pid=10 iowait=1 caller=read_folio+0x1c/0x90
} | trace android
expect_json "sched_blocked_reason names the function" "$expected" "$where" why --frame "$tmp/android"

frames=(trace_event_raw_event_sched_switch __schedule schedule io_schedule read_folio vfs_read)
{
	echo "# entries-in-buffer/entries-written: 7/7   #P:2"
	blocked "         game-10 [001] d..2. 100.000201: <stack trace>" "${frames[@]/#/ => }"
} >"$tmp/stack"
expect_json "so does a stack" "$expected" "$where" why --frame "$tmp/stack"

# chain FUNCTION...: as 'perf script' prints it, with a last frame in user space.
chain()
{
	printf '\tffffffff81000010 %s+0x10 ([kernel.kallsyms])\n' "$@"
	printf '\t    7f0000001000 read+0x1 (/usr/lib/libc.so.6)\n'
}

blocked "$(chain "${frames[@]}")" |
	sed -E 's/^ *(.*)-([0-9]+) (\[00.\]) ..... /\1 \2 \3 /; s/: sched_/: sched:sched_/
		s/: tracing_mark_write:/: ftrace:print:/; s/^bystander 99/swapper 0/' >"$tmp/perf"
expect_json "and perf's call chain" "$expected" "$where" why --frame "$tmp/perf"
{
	echo "game 10 [001] 100.000000: lock:contention_begin: 0xffff888000001000 (flags=WRITE)"
	chain rwsem_down_write_slowpath down_write pin
	echo "game 10 [001] 100.002000: lock:contention_end: 0xffff888000001000 (ret=0)"
} >"$tmp/perf"
expect_json "which also names a lock's caller" '[["pin",2000000]]' '[.locks[] | [.caller, .total_ns]]' \
	locks "$tmp/perf"

tap_done
