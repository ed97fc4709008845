#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline why, as its users call it.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

tap_equal "the first line is the answer, for the slowest job" \
	"game's job 2:1 took 50.0 ms; 46.0 ms (92%) behind job 4:1 of hog (pid 20) on card0 gfx" \
	"$(answer why "$tmp/slow" | head -n 1)"
expect "a job can be named" 0 "^hog's job 4:1 took 47" why "$tmp/slow" 4:1
expect "a filter chooses the job" 0 "^hog's job 4:1" why "$tmp/slow" --pid 20
expect "a job that is not there" 1 "has no job 7:7" why "$tmp/slow" 7:7
expect "a word that is no job" 2 "'7:x' names no job" why "$tmp/slow" 7:x
expect "a filter that leaves nothing" 1 "no job of" why "$tmp/slow" --ring none
expect "a frame" 0 "^game's frame \"frame 1\" took 50.0 ms, because of the GPU" \
	why --frame "$tmp/slow"
expect "a frame by name" 0 "^game's frame" why "$tmp/slow" --frame 'fr*'
expect "a frame that is not there" 1 "no frame of .* matches" why "$tmp/slow" --frame=vblank
expect_json "the JSON's culprit" '["2:1",50000000,46000000,"execution","4:1",20,"hog",null,null]' \
	'[.fence, .latency_ns, (.culprit | .ns, .cause, .fence, .pid, .comm, .caller, .owner_pid)]' \
	why "$tmp/slow"
expect_json "the JSON's path" '[[100001000000,100047000000,"4:1"],[100047000000,100051000000,"2:1"]]' \
	'[.path[] | [.from_ns, .to_ns, .fence]]' why "$tmp/slow"
expect_json "who delayed whom" '[["game","hog",46000000]]' '[.delays[] | [.comm, .by_comm, .ns]]' \
	report "$tmp/slow"

expect "the graph has the job ahead" 0 'n1 -> n0 \[style=dashed' why --dot "$tmp/slow"
expect "the graph has the dependency" 0 'n2 \[label="fence 9:1"' why --dot "$tmp/slow"
if command -v dot >/dev/null; then
	answer why --dot "$tmp/odd" | dot -Tsvg >"$tmp/svg"
	tap_check "Graphviz shows an odd name as it is" grep -F 'of a&quot;\&amp;lt;} (pid' "$tmp/svg"
else
	tap_skip "Graphviz shows an odd name as it is" "there is no dot"
fi

{
	cat "$tmp/slow"
	event game-10 60 tracing_mark_write 'B|10|frame 2'
	event hog-20 960 tracing_mark_write later
} >"$tmp/frozen"
expect_json "a frame that never ends" '["frame 2",null,null,900000000]' \
	'[.frame.name, .frame.to_ns, .latency_ns, .to_ns - .from_ns]' why --frame "$tmp/frozen"

# late_cpu WRITTEN: a slow frame, and a quick one on a CPU that had no event before. The header
# counts 12 events in the buffer, as if grep had taken some out.
late_cpu()
{
	echo "# entries-in-buffer/entries-written: 12/$1   #P:2"
	event game-10 0 tracing_mark_write 'B|10|frame'
	event game-10 750 tracing_mark_write 'E|10'
	{
		event game-10 800 tracing_mark_write 'B|10|frame'
		queue game-10 800 2:1
		run 800 2:1
		event game-10 801 tracing_mark_write 'E|10'
		finish 803 2:1
	} | sed 's/\[000]/[001]/'
}
expect_json "a filtered text that was not overwritten keeps its early frames" 750000000 \
	.latency_ns why --frame <(late_cpu 12)
expect "a slow frame from before all buffers began gets a warning" 0 \
	"the frame at 0.000000 s may have taken 750 ms" why --frame <(late_cpu 99)

# Where firmware schedules, a wait is the device's only if the scheduler had run out of credits.
while read -r limit cause; do
	expect_json "a firmware queue with $limit credits" "$cause" '.culprit | [.cause, .fence]' \
		why <(sed "s/driver=gpuline_sim/driver=xe/; s/credit_limit=1/credit_limit=$limit/" "$tmp/slow")
done <<'EOF'
1 ["device",null]
8 ["scheduler","2:1"]
EOF

{
	queue hog-20 0 4:1
	queue game-10 1 2:1
	event game-10 1 job_dep fence=2:1 dep=4:1 flags=0x5
	run 10 4:1
	run 12 2:1
	finish 50 4:1
	finish 54 2:1
} >"$tmp/run-only"
expect_json "a run-only dependency is met when the other job runs" '[9000000,2000000]' \
	'.jobs[1] | [.dependency_ns, .scheduler_ns]' jobs "$tmp/run-only"

{
	queue hog-20 0 4:1
	run 0 4:1
	finish 0 4:1
	queue hog-20 0 4:2
	run 0 4:2
	queue game-10 1 3:1
	queue game-10 2 2:1
	event game-10 2 job_dep fence=2:1 dep=3:1 flags=0x1
	queue game-10 3 2:2
	queue game-10 4 5:1
	event game-10 4 job_dep fence=5:1 dep=9:1 flags=0x0
	event hog-20 50 dma_fence_signaled driver=vgem timeline=other context=8 seqno=1
} >"$tmp/blocked"
expect_json "each link of a chain has its name" '["context","dependency","ring"]' \
	'[.waits_for[].link]' why "$tmp/blocked" 2:2
expect_json "and so has a fence" '["fence"]' '[.waits_for[].link]' why "$tmp/blocked" 5:1

# switch MILLISECONDS FROM STATE TO: both tasks are given as COMM-PID.
switch()
{
	event "$2" "$1" sched_switch "prev_comm=${2%-*} prev_pid=${2##*-} prev_prio=120" \
		"prev_state=$3 ==> next_comm=${4%-*} next_pid=${4##*-} next_prio=120"
}

{
	switch 0 hog-20 R game-10
	event game-10 1 tracing_mark_write 'B|10|frame'
	switch 2 game-10 R hog-20
	switch 42 hog-20 R game-10
	queue game-10 43 2:1
	run 43 2:1
	event game-10 44 tracing_mark_write 'E|10'
	finish 45 2:1
} | sed '/sched-5/s/\[000]/[001]/' >"$tmp/preempted"
expect_json "a preempted task, and the one that had its CPU" '["cpu",40000000,"game","hog",20]' \
	'.culprit | [.cause, .ns, .comm, .owner_comm, .owner_pid]' why --frame "$tmp/preempted"

# A task chooses its own name, and with it could send commands to the terminal.
frame_behind_hog 47 -5 $'a\a\xc2\x9bb' >"$tmp/control"
for command in report jobs why timeline "why --dot" "jobs --csv" "check -b errors=0"; do
	# shellcheck disable=SC2086
	answer $command "$tmp/control" >"$tmp/output"
	tap_equal "$command escapes the control characters in a name" "0 escaped" \
		"$(LC_ALL=C grep -c $'[\a\x9b]' "$tmp/output") $(grep -q x07 "$tmp/output" && echo escaped)"
done

retried >"$tmp/retried"
expect "a job that timed out" 0 "^game's job 2:2 timed out, but succeeded" why "$tmp/retried"
expect "the report names it" 0 "job 2:2 of game .* timed out 500 ms after" report "$tmp/retried"

# timed_out_twice ERROR: as on v3d, the first handler lets the job run on.
timed_out_twice()
{
	frame_behind_hog 47
	queue game-10 60 2:2
	run 60 2:2
	for ms in 560 1060; do
		event sched-5 $ms ring_timeout "$ring"
		event sched-5 $((ms + 1)) ring_timeout_end sched_id=0x1
	done
	finish 1062 2:2 "$1"
}

timeouts()
{
	timed_out_twice "$1" >"$tmp/twice"
	answer report --json "$tmp/twice" |
		query -c '[(.hangs, .possible_hangs | map(.from_ns)), .rings[].timeouts]'
}

tap_equal "a job that times out twice and fails is one hang, at its last timeout" \
	"[[101060000000],[],1]" "$(timeouts -125)"
tap_equal "if it succeeds, it is one possible hang" "[[],[101060000000],0]" "$(timeouts 0)"

grep -v job_run "$tmp/slow" | sed '$d' >"$tmp/unrun"
expect "a job that may have run" 0 "job 2:1 .* is waiting or running" report "$tmp/unrun"
expect_json "its time is nobody's" '["unfinished","missing_events"]' '[.state, .path[].detail]' \
	why "$tmp/unrun" 2:1

pending_waits >"$tmp/pending"
expect_json "a wait that has ended is not pending" '["hog"]' '[.waiting_tasks[].comm]' \
	report "$tmp/pending"

if [ -e "${GPULINE_TRACES-}/amdgpu.dat.xz" ]; then
	# Worked out from the raw events, as trace-cmd prints them.
	amdgpu=$GPULINE_TRACES/amdgpu.dat.xz
	expect_json "amdgpu: the slowest job" '["4929:3731",5195838,["unknown","execution"],5159322]' \
		'[.fence, .latency_ns, [.path[].cause], .culprit.ns]' why "$amdgpu"
	expect_json "amdgpu: one client behind another" '[4045158,"4929:3417",25118,3695272]' \
		'[.latency_ns, (.culprit | .fence, .pid, .ns)]' why "$amdgpu" 105:3080890
	expect_json "amdgpu: the slowest frame is about one refresh of the headset" '[1,11536055]' \
		'[.frame.crtc, .latency_ns]' why --frame=vblank "$amdgpu"
	expect_json "amdgpu: delays and vblanks" '[[1128,692954240],[25118,76006548],[34,0],[213,0]]' \
		'[(.delays[] | [.pid, .ns]), (.vblanks[] | [.count, .missed])]' report "$amdgpu"
else
	tap_skip "real traces" "GPULINE_TRACES has no amdgpu.dat.xz"
fi

relations='[.culprit.relation, (.path[].relation | values)]'
expect_json "JSON tells a job's own execution from the one that it was behind" \
	'["behind","behind","own"]' "$relations" why "$tmp/slow" 2:1
expect_json "and so for a frame" '["behind","behind","own"]' "$relations" why "$tmp/slow" --frame
expect_json "the job ahead has only its own" '["own","own"]' "$relations" why "$tmp/slow" 4:1
sed 's/dep=9:1 flags=0x2/dep=4:1 flags=0x21/' "$tmp/slow" >"$tmp/dependent"
expect_json "and a dependency is neither" '["dependency","dependency","own"]' "$relations" \
	why "$tmp/dependent" 2:1

tap_done
