#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Jobs and markers belong to the program, thread and output that made them.
# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

# job COMM-PID MILLISECONDS FENCE
job()
{
	event "$1" "$2" drm_sched_job_queue "dev=d, fence=$3, ring=gfx, job count:0, hw job count:0, client_id:1"
	event sched-5 "$2" drm_sched_job_run "dev=d, fence=$3, ring=gfx, job count:0, hw job count:0, client_id:1"
	event sched-5 $(($2 + 1)) drm_sched_job_done "fence=$3 signaled"
}

# leave COMM-PID MILLISECONDS STATE
leave()
{
	event "$1" "$2" sched_switch "prev_comm=${1%-*} prev_pid=${1##*-} prev_prio=120 prev_state=$3" \
		"==> next_comm=sh next_pid=7 next_prio=120"
}

# mark COMM-PID MILLISECONDS TEXT
mark()
{
	event "$1" "$2" tracing_mark_write "$3"
}

# clients DESCRIPTION EXPECTED: the names and job counts in the trace on standard input.
clients()
{
	expect_json "$1" "$2" '[.clients[] | [.comm, .jobs]] | sort' report -
}

# slowest DESCRIPTION FROM_MS TO_MS: the slowest slice called "paint" on standard input.
slowest()
{
	expect_json "$1" "[$2,$3]" '[.frame.from_ns, .frame.to_ns] | map(. / 1e6 - 1e5)' \
		why --frame=paint -
}

clients "a pid that is used again after an exit" '[["new",1],["old",2]]' \
	< <(job old-10 0 2:1; job old-10 2 2:2; leave old-10 4 X; job new-10 6 4:1)
clients "by a program of the same name" '[["old",1],["old",1]]' \
	< <(job old-10 0 2:1; leave old-10 4 Z; job old-10 6 4:1)
clients "after an exit that only the next birth shows" '[["new",1],["old",1]]' \
	< <(job old-10 0 2:1; event sh-7 4 sched_wakeup_new comm=sh pid=10 prio=120 target_cpu=000
		job new-10 6 4:1)
clients "with no scheduling events" '[["new",1],["old",1]]' \
	< <(job old-10 0 2:1; event sh-7 4 task_newtask pid=10 comm=sh clone_flags=0; job new-10 6 4:1)
clients "by a thread of another process" '[["new",1],["old",1]]' \
	< <(job old-10 0 2:1 | sed 's/-10/& (10)/'; job new-10 6 4:1 | sed 's/-10/& (30)/')
clients "a program that sleeps and renames itself stays one" '[["new",2]]' \
	< <(job old-10 0 2:1; leave old-10 4 S; job new-10 6 2:2)

slowest "two threads use one context number" 0 9 < <(job a-10 0 2:1
	mark a-10 0 'paint (begin_ctx=1)'; mark b-11 2 'wait (begin_ctx=1)'
	mark b-11 3 '(end_ctx=1)'; mark a-10 9 '(end_ctx=1)')
slowest "a global context ends on another thread" 0 3 < <(job a-10 0 2:1
	mark a-10 1 'paint (begin_gctx=1 offset=-1000000)'; mark b-11 3 '(end_gctx=1)')
slowest "tid= names the thread" 2 5 < <(job a-10 0 2:1
	mark b-11 2 'paint (begin_ctx=1 tid=10)'; mark a-10 5 '(end_ctx=1)'; mark a-10 9 other)
slowest "a slice with no end has not hung if the next begins" 20 24 < <(job a-10 0 2:1
	mark a-10 2 'paint (begin_ctx=1)'; mark a-10 20 'paint (begin_ctx=2)'; mark a-10 24 '(end_ctx=2)')
slowest "slices of one name can overlap" 2 22 < <(job a-10 0 2:1
	mark a-10 2 'paint (begin_ctx=1)'; mark a-10 20 'paint (begin_ctx=2)'
	mark a-10 22 '(end_ctx=1)'; mark a-10 24 '(end_ctx=2)')

# paints FORMAT: twelve slices, whose names FORMAT makes from 1 or 2 in turn.
paints()
{
	for i in {0..11}; do
		# shellcheck disable=SC2059 # it is a format
		mark a-10 $((i * 8)) "$(printf "$1" $((i % 2 + 1))) begin_ctx=$i"
		job a-10 $((i * 8)) "2:$((i + 1))"
		mark a-10 $((i * 8 + 2)) "end_ctx=$i"
	done
}

expect_json "each output has its frames" '[["Paint (DP-1)",6],["Paint (DP-2)",6]]' \
	'[.frames[] | [.name, .count]] | sort' report - < <(paints 'Paint (DP-%d)')
expect_json "and is a stream" '["marker","marker"]' '[.streams[].basis]' frames - \
	< <(paints 'Paint (DP-%d)')
expect_json "other numbers count frames" '[["frame-* (*)",12]]' \
	'[.frames[] | [.name, .count]]' report - < <(paints 'frame-%d (7)')

expect "a second -i" 2 "-i is given twice" report -i "$tmp/slow" -i "$tmp/fast"

tap_done
