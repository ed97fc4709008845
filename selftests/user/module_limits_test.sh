#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The decoder on what the module does not promise: a whole list of dependencies, the order of
# two jobs' events, and an event for every long lock wait.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

path='[.path[] | [.cause, .detail, .fence, (.to_ns - .from_ns) / 1e6]]'

# on_copy COMMAND...: the event is on another ring.
on_copy()
{
	ring="dev=card0 ring=copy sched_id=0x2" "$@"
}

# waiter FLAGS DONE_MS RUN_MS: job 2:1 depends on job 4:1 of another ring, and takes 4 ms.
waiter()
{
	{
		on_copy queue hog-20 0 4:1
		on_copy run 0 4:1
		queue game-10 1 2:1
		event game-10 1 job_dep fence=2:1 dep=4:1 "flags=$1"
		on_copy finish "$2" 4:1
		run "$3" 2:1
		finish $(($3 + 4)) 2:1
	} | sort -s -k 4,4
}

waiter 0x1 20 30 >"$tmp/whole"
expect_json "after a whole list, an idle ring is the scheduler's doing" \
	'[null,[["execution",null,"4:1",19],["scheduler",null,"2:1",10],["execution",null,"2:1",4]]]' \
	"[.dependencies_cut, $path]" why "$tmp/whole" 2:1

waiter 0x21 20 30 >"$tmp/cut"
expect_json "after a list that was cut, it is unknown" \
	'["2:1",[["execution",null,"4:1",19],["unknown","dependencies_cut",null,10],["execution",null,"2:1",4]]]' \
	"[.dependencies_cut, $path]" why "$tmp/cut" 2:1
expect "the text says that the list was cut" 0 "^The dependency list of job 2:1 .* was cut" \
	why "$tmp/cut" 2:1
expect_json "and the job has no ready time" '[100000000000,null]' '[.jobs[].ready_ns]' jobs "$tmp/cut"
expect_json "another job's answer does not mention it" '["4:1",null]' '[.fence, .dependencies_cut]' \
	why "$tmp/cut" 4:1

{
	on_copy queue hog-20 0 4:1
	event hog-20 0 job_dep fence=4:1 dep=9:1 flags=0x12
	queue game-10 0 2:1
	event game-10 0 job_dep fence=2:1 dep=4:1 flags=0x1
	on_copy run 1 4:1
	on_copy finish 20 4:1
	run 20 2:1
	finish 24 2:1
} >"$tmp/unopened"
expect_json "an unopened container further up the path counts as cut" '"4:1"' .dependencies_cut \
	why "$tmp/unopened" 2:1

# The other job's job_done comes before the run, just after it, long after, and after the end.
for done_ms in 20 21 23 40; do
	waiter 0x1 $done_ms 20 >"$tmp/order"
	expect_json "a job that ran at 20 ms waited for one that was done at $done_ms ms" \
		'[["execution",null,"4:1",19],["execution",null,"2:1",4]]' "$path" why "$tmp/order" 2:1
done

{
	queue game-10 1 2:1
	event game-10 1 job_dep fence=2:1 dep=9:1 flags=0x0
	run 20 2:1
	event hog-20 23 dma_fence_signaled driver=sim timeline=t context=9 seqno=1
	finish 24 2:1
} >"$tmp/fence"
expect_json "the same holds for a fence of no job" \
	'[["fence",null,"9:1",19],["execution",null,"2:1",4]]' "$path" why "$tmp/fence" 2:1

# The waits of 100 us each stand for 3.2 ms, so they outweigh the one of 5 ms.
{
	event game-10 0 tracing_mark_write 'B|10|frame'
	lock hog-20 2 wait 100 0x5020 3200
	lock hog-20 4 wait 100 0x5020 3200
	lock hog-20 6 wait 10 0x1020 50
	lock game-10 9 wait 5000 0x4020
	event game-10 10 tracing_mark_write 'E|10'
} >"$tmp/throttled"
expect_json "throttled waits count by their weight" \
	'[3200000,[["pin_100",6400000,64,true],["pin_5000",5000000,1,false],["pin_10",50000,5,true]]]' \
	'[.throttled_ns, [.locks[] | [.caller, .total_ns, .count, .estimated]]]' locks "$tmp/throttled"
expect "the table says that a lock was throttled" 0 "too busy .* under 3.20 ms were sampled" \
	locks "$tmp/throttled"
expect "and keeps the other locks' threshold apart" 0 "waits under 50.0 us were sampled" \
	locks "$tmp/throttled"
expect_json "a filter that leaves them out has no such figure" '[1,null]' '[.count, .throttled_ns]' \
	locks "$tmp/throttled" --pid 10
expect "a frame's answer says that waits may be missing" 0 "^A lock was too busy" \
	why --frame "$tmp/throttled"

tap_done
