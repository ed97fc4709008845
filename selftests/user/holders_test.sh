#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Who held a lock, from each kind of evidence; and what the holder did meanwhile.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"
. "$(dirname "$0")/driver_traces.sh"

lock=00000000c0ffee00

# waited TASK FROM_US TO_US OWNER [FLAGS [MORE]]
waited()
{
	local ns=$((1000 * ($3 - $2)))

	at "$3" "$1" lock_wait "lock=$lock flags=${5:-0x120} ret=0 wait_ns=$ns weight_ns=$ns" \
		"owner_pid=$4 caller=pin+0x10/0x40${6-}"
}

# released TASK FROM_US TO_US WOKEN FUNCTION [FLAGS WEIGHT_US]
released()
{
	local ns=$((1000 * ($3 - $2)))

	at "$3" "$1" lock_holder "lock=$lock flags=${6:-0x20} held_ns=$ns blocked_ns=$ns" \
		"weight_ns=$((1000 * (${7:-$3 - $2}))) waiter_pid=$4 caller=$5+0x24/0x80"
}

owners='[.locks[] | [.owner_comm, .total_ns / 1e6, .evidence]]'
holders='[.locks[] | [.holder, .total_ns / 1e6, .estimated]]'

# The lock goes from quick-40 to evictor-30, to game-10 and to other-11.
queue_of_three()
{
	waited evictor-30 0 1000 40
	waited game-10 0 91000 40 0x120 " [amdgpu] lock_class=dma_resv"
	waited other-11 0 93000 40
	enters 94000 quick-40
}

{
	queue_of_three
	released quick-40 0 1000 30 peek
	released evictor-30 1000 91000 10 evict
	released game-10 91000 93000 11 pin
} | trace queue
expect_json "waits are divided among their holders" \
	'[["evictor",180,"lock_holder"],["quick",3,"lock_holder"],["game",2,"lock_holder"]]' \
	"$owners" locks --by owner "$tmp/queue"
expect_json "and among their functions" '[["evict",180,false],["peek",3,false],["pin",2,false]]' \
	"$holders" locks --by holder "$tmp/queue"
expect_json "and each still counts once" '[3,185000000,[2,3,1]]' \
	'[.count, .total_ns, [.locks[].count]]' locks --by holder "$tmp/queue"
expect_json "a filter chooses among the waits" '[["evict",90,false],["peek",1,false]]' \
	"$holders" locks --by holder --pid 10 "$tmp/queue"
expect "the holders' stacks are folded" 0 '^evict;\[mutex\] 180000000$' \
	locks --by holder --folded "$tmp/queue"
expect_json "offsets" '["pin+0x10","evict+0x24"]' '.locks[0] | [.caller, .holder]' \
	locks --by holder --offsets "$tmp/queue"
expect "the first line names the lock, its holder and a waiter" 0 \
	'^dma_resv, held by evictor \(pid 30\) in evict, kept game \(pid 10\) in pin and others waiting for 180 ms \(evidence: lock_holder\)' \
	locks "$tmp/queue"
expect_json "a lock is chosen by its class, which waits that overlap share" '[["dma_resv",3]]' \
	'[.locks[] | [.lock, .count]]' locks --lock dma_resv "$tmp/queue"

expect "check names the holder, not the first owner, and its evidence" 3 \
	'held by evictor .*\(evidence: lock_holder\)' check -b lock.max=1ms "$tmp/queue"

{
	waited other-11 1000 2000 40
	waited evictor-30 3000 4000 40 0x120 " lock_class=mmap_lock"
	waited game-10 0 9000 40 0x120 " lock_class=mmap_lock"
} | trace overlaps
expect_json "also with a wait that ends much later" 3 .count locks --lock mmap_lock "$tmp/overlaps"

{
	waited game-10 0 50 30 | sed 's/ret=0/ret=-35/'
	released evictor-30 900000 900100 11 unrelated
} | trace late
expect_json "a later hold by the same task does not give the function" '[["evictor",null]]' \
	'[.locks[] | [.owner_comm, .holder]]' locks --by owner "$tmp/late"

queue_of_three | trace turns
expect_json "without releases, a task has the lock from the end of its wait" \
	'[["evictor",180,"acquisition"],["quick",3,"owner_pid"],["game",2,"acquisition"]]' \
	"$owners" locks --by owner "$tmp/turns"
expect "and the function is unknown" 0 '\(unknown\)' locks --by holder "$tmp/turns"
expect "which a warning explains" 0 'no lock_holder events' locks --by holder "$tmp/turns"

while read -r flags ret waker expected; do
	{
		at 100 game-10 contention_begin "$lock (flags=${flags#-})"
		leaves 110 game-10 D
		wakes 9000 "$waker" game-10
		enters 9050 game-10
		at 9100 game-10 contention_end "$lock (ret=$ret)"
		enters 9200 reader-30
	} | trace stock
	expect_json "a stock wait with flags $flags and result $ret, woken by $waker" "$expected" \
		"$owners" locks --by owner "$tmp/stock"
done <<'EOF'
WRITE 0 reader-30 [["reader",9,"wakeup"]]
WRITE -4 reader-30 [[null,9,null]]
WRITE 0 irq [[null,9,null]]
- 0 reader-30 [[null,9,null]]
EOF

{
	waited game-10 0 3000 0 0x401
	waited other-11 1000 5000 0 0x401
} | trace spinning
expect_json "a spinlock's holder is not inferred" '[[null,7,null]]' "$owners" \
	locks --by owner "$tmp/spinning"
expect "and is called unknown" 0 'whose holder is unknown' locks "$tmp/spinning"

{ waited game-10 0 3000 40 0x20; enters 4000 quick-40; } | trace spun
expect_json "a mutex's spinner shows only the owner" '[["quick",null,"owner_pid"]]' \
	'[.locks[] | [.owner_comm, .holder, .evidence]]' locks --by owner "$tmp/spun"

# woken_by: game-10 begins to wait behind quick-40, and is woken by slow-30. Stdin has more events.
woken_by()
{
	{
		cat
		enters 50 slow-30
		leaves 110 game-10 D
		wakes 90000 slow-30 game-10
		enters 90050 game-10
		waited game-10 100 90100 "$@"
	} | trace woken
}

woken_by 40 </dev/null
expect_json "a wake-up outweighs the owner at the start" '[["slow",90,"wakeup"]]' "$owners" \
	locks --by owner "$tmp/woken"
waited slow-30 60 90010 0 0x504 | sed 's/ret=0/ret=-4/' | woken_by 0 0x502
expect_json "a waiter that gives up and wakes another is no holder" '[[null,90,null]]' "$owners" \
	locks --by owner --pid 10 "$tmp/woken"

# The waits' own releases were passed over. The first is too long before the sample.
{
	waited game-10 0 2000 40 0x4120
	waited game-10 51000 52000 40 0x4120
	released evictor-30 60000 60100 11 evict 0x5020 2000
} | trace sampled
expect_json "a sampled release stands for those just before it" \
	'[[null,2,false],["evict",1,true]]' "$holders" locks --by holder "$tmp/sampled"
expect_json "but not with --exact" '[[null,3,false]]' "$holders" \
	locks --by holder --exact "$tmp/sampled"
for name in queue sampled; do
	{ frame_behind_hog 47; grep lock_ "$tmp/$name" | tail -n 2; } | sort -sk4,4 >"$tmp/with-jobs"
	"$GPULINE" timeline "$tmp/with-jobs" -o "$tmp/$name.pftrace"
done
tap_equal "the timeline gives an owner's evidence, and no owner from a sample" "1 0" \
	"$(grep -acm1 evidence "$tmp/queue.pftrace") $(grep -acm1 evidence "$tmp/sampled.pftrace")"

{
	released slow-30 0 90000 11 evict
	for ((i = 90000; i < 90400; i += 10)); do
		released quick-40 $i $((i + 10)) 11 peek
	done
	waited game-10 0 90400 30
} | trace many
expect_json "a wait with very many holders is estimated" '[["evict",true],["peek",true]]' \
	'[.locks[] | [.holder, .estimated]]' locks --by holder "$tmp/many"
expect_json "and its owner is that of its longest part" '"slow"' '.locks[0].owner_comm' \
	locks "$tmp/many"

released slow-30 0 90000 10 evict | trace alone
expect "releases alone do not show that nobody waited" 1 "has no lock events" locks "$tmp/alone"
expect "nor do they pass a budget" 3 'no lock events' check -b lock.max=1ms "$tmp/alone"

# held: the game's frame waits 60 ms for holder-30, whose events are read from stdin.
held()
{
	{
		cat
		marked 100 61000
		leaves 200 game-10 D
		released holder-30 180 60095 10 evict
		wakes 60100 holder-30 game-10
		enters 60120 game-10
		waited game-10 180 60130 40 0x120 " lock_class=dma_resv"
	} | trace held
}

culprit='.culprit | [.cause, .detail, .comm, .owner_comm, .lock, .holder, .evidence]'
tail='"dma_resv","evict","lock_holder"]'

enters 50 holder-30 | held
expect_json "the holder ran" "[\"lock\",\"holder_running\",\"game\",\"holder\",$tail" "$culprit" \
	why --frame "$tmp/held"
expect "in words" 0 'dma_resv in pin, held by holder \(pid 30\) in evict, which was running$' \
	why --frame "$tmp/held"

{ leaves 50 holder-30 D; wakes 60000 irq holder-30; enters 60020 holder-30; } | held
expect_json "it slept" "[\"lock\",\"holder_asleep\",\"game\",\"holder\",$tail" "$culprit" \
	why --frame "$tmp/held"

{
	printf '%16s [000] ..... 100.000050: sched_switch: %s\n' holder-30 \
		"prev_comm=holder prev_pid=30 prev_prio=120 prev_state=R+ ==> next_comm=hog next_pid=20 next_prio=9"
	enters 60020 holder-30
} | held
expect_json "it lacked a CPU" "[\"cpu\",null,\"holder\",\"hog\",$tail" "$culprit" \
	why --frame "$tmp/held"
expect "which is a priority inversion" 0 \
	'holder .* waiting for CPU 0, taken by hog .*; that kept game .* waiting for dma_resv in pin' \
	why --frame "$tmp/held"

{
	stock sdma0 hog-20 4:1 0 10 60000
	leaves 50 holder-30 D
	wakes 60005 irq holder-30
	enters 60020 holder-30
} | held
expect_json "it waited for the GPU" "[\"execution\",null,\"hog\",null,$tail" "$culprit" \
	why --frame "$tmp/held"

{
	leaves 50 holder-30 D
	enters 60020 holder-30
	enters 60025 inner-31
	lock=00000000000000b0 waited holder-30 40 60030 31
} | held
expect_json "it waited for another lock" '["lock","holder","inner","owner_pid"]' \
	'.culprit | [.cause, .comm, .owner_comm, .evidence]' why --frame "$tmp/held"
expect "whose holder is only inferred" 0 "holder is inferred from owner_pid" why --frame "$tmp/held"

tap_done
