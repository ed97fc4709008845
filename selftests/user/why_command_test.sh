#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline why and gpuline check, as their users call them.

. "$(dirname "$0")/../lib/tap.sh"

# event COMM-PID MILLISECONDS NAME FIELDS...
event()
{
	printf '%16s [000] ..... %d.%03d000: %s: %s\n' "$1" $((100 + $2 / 1000)) $(($2 % 1000)) "$3" \
		"${*:4}"
}

# queue COMM-PID MILLISECONDS FENCE, and likewise run and finish, with an error
place="dev=card0 ring=gfx sched_id=0x1"
queue()
{
	event "$1" "$2" job_queue "$place fence=$3 driver=sim client_id=${1##*-} tgid=${1##*-}" \
		priority=1 job_count=0 credits=1 credit_limit=1 flags=0x0
}

run()
{
	event sched-5 "$1" job_run "$place fence=$2 credits_in_flight=1 flags=0x0"
}

finish()
{
	event sched-5 "$1" job_done "$place fence=$2 error=${3:-0} hw=1:1 flags=0x0"
}

# story HOG_MS [ERROR [COMM]]: a frame's job of 4 ms is queued 1 ms into the hog's.
story()
{
	local hog=${3:-hog}-20

	echo "# tracer: nop"
	queue "$hog" 0 4:1
	run 0 4:1
	event game-10 1 tracing_mark_write 'B|10|frame 1'
	queue game-10 1 2:1
	event game-10 1 job_dep fence=2:1 dep=9:1 flags=0x2
	event game-10 2 tracing_mark_write 'E|10'
	finish "$1" 4:1 "${2:-0}"
	run "$1" 2:1
	finish $(($1 + 4)) 2:1
}

story 47 >"$tmp/slow"
story 17 >"$tmp/fast"
story 47 -5 >"$tmp/failed"
story 47 0 'a"\&lt;}' >"$tmp/odd"

# expect DESC STATUS PATTERN ARG...: some line of the output matches the extended PATTERN.
expect()
{
	local output status=0

	output=$("$GPULINE" "${@:4}" 2>&1) || status=$?
	if [ "$status" = "$2" ] && grep -Eq -- "$3" <<<"$output"; then
		tap_ok "$1"
	else
		tap_fail "$1" "status $status from: ${*:4}"$'\n'"$output"
	fi
}

# expect_json DESC EXPECTED FILTER ARG...
expect_json()
{
	tap_equal "$1" "$2" "$("$GPULINE" "${@:4}" --json 2>/dev/null | jq -c "$3")"
}

tap_equal "the first line is the answer, for the slowest job" \
	"game's job 2:1 took 50.0 ms; 46.0 ms (92%) behind job 4:1 of hog (pid 20) on card0 gfx" \
	"$("$GPULINE" why "$tmp/slow" | head -n 1)"
expect "a job can be named" 0 "^hog's job 4:1 took 47" why "$tmp/slow" 4:1
expect "a filter chooses the job" 0 "^hog's job 4:1" why "$tmp/slow" --pid 20
expect "a job that is not there" 1 "has no job 7:7" why "$tmp/slow" 7:7
expect "a word that is no job" 2 "'7:x' names no job" why "$tmp/slow" 7:x
expect "a filter that leaves nothing" 1 "no job of .* passes" why "$tmp/slow" --ring none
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
	"$GPULINE" why --dot "$tmp/odd" | dot -Tsvg >"$tmp/svg"
	tap_check "Graphviz shows an odd name as it is" grep -F 'of a&quot;\&amp;lt;} (pid' "$tmp/svg"
else
	tap_skip "Graphviz shows an odd name as it is" "there is no dot"
fi

tap_equal "a sound trace keeps the default budgets" "KTAP version 1
1..4
ok 1 errors=0 # 0 of 2 jobs
ok 2 hangs=0 # 0 of 2 jobs
ok 3 stuck=0 # 0 of 2 jobs
ok 4 lost=0 # 0
# Totals: pass:4 fail:0 skip:0
0" "$("$GPULINE" check "$tmp/slow"; echo $?)"
expect "an error breaks them" 3 "^#   hog's job 4:1 failed with EIO" check "$tmp/failed"
expect "a budget that is just kept" 0 "^ok 1 latency.max=50ms" check "$tmp/slow" -b latency.max=50ms
expect "a broken one has its why" 3 "^#   game's job 2:1 took 50.0 ms; .* of hog" \
	check "$tmp/slow" -b latency.max=49.999ms
expect "a percentile" 0 "^ok 1 .* 47.0 ms over 2 jobs" check "$tmp/slow" -b latency.p50=48ms
expect "a selector" 0 "^ok 1 .* 4.00 ms over 1 job$" check "$tmp/slow" -b execution.max=5ms,comm=g*
expect "a frame's budget" 3 "^#   game's frame" check "$tmp/slow" -b frame.p99=16ms
expect "a budget that matches no job" 3 "^not ok 1 .* no job matches" \
	check "$tmp/slow" -b errors=0,ring=none
expect "a phase that no job has" 3 "^not ok 1 .* for none" check "$tmp/slow" -b device.max=1s
expect "a lock budget without lock events" 3 "no lock events" check "$tmp/slow" -b lock.max=1s
expect "slower than the baseline" 3 "^not ok 1 .* baseline 20.0 ms, limit 22.0 ms" \
	check "$tmp/slow" --baseline "$tmp/fast" -b latency.max=+10%
expect "within a time of the baseline" 0 "^ok 1" \
	check "$tmp/slow" --baseline "$tmp/fast" -b latency.max=+30ms
expect "a baseline brings budgets of its own" 3 "^not ok 6 latency.p99" \
	check "$tmp/slow" --baseline "$tmp/fast"
expect "no more errors than the baseline" 0 "^ok 1" \
	check "$tmp/failed" --baseline "$tmp/failed" -b errors=+0
expect "a baseline without such jobs" 3 "in the baseline, no job matches" \
	check "$tmp/slow" --baseline "$tmp/odd" -b latency.max=+1s,comm=hog
expect "a baseline that is not there" 1 "absent" check "$tmp/slow" --baseline "$tmp/absent"
expect_json "check's JSON" '[false,"fail",50000000,1000000,"2:1"]' \
	'[.passed, (.budgets[0] | .result, .value, .limit, .fence)]' \
	check "$tmp/slow" -b latency.max=1ms

{
	cat "$tmp/slow"
	queue game-10 60 2:2
	run 60 2:2
	event sched-5 70 ring_timeout "$place"
	event sched-5 1070 ring_timeout_end sched_id=0x1
	echo "CPU:0 [LOST 7 EVENTS]" >"$tmp/loss"
} >"$tmp/hung"
expect_json "a hang, which is also stuck and the slowest" '[0,1,1,1010000000]' '[.budgets[].value]' \
	check "$tmp/hung" -b errors=0 -b hangs=0 -b stuck=0 -b latency.max=1s
{
	cat "$tmp/hung"
	queue game-10 1070 2:3
	queue hog-20 1570 4:2
	event hog-20 1570 job_dep fence=4:2 dep=9:2 flags=0x0
	event hog-20 1570 dma_fence_signaled driver=sim timeline=t context=9 seqno=1
	event game-10 2070 tracing_mark_write later
} >"$tmp/waiting"
expect_json "unfinished jobs count in the phase that they are in" '[1000,1000,500,2010,0]' \
	'[.budgets[].value / 1e6]' check "$tmp/waiting" -b wait.max=1s -b scheduler.max=1s \
	-b dependency.max=1s -b execution.max=1s -b hw_queue.max=1s
sed "4r $tmp/loss" "$tmp/slow" >"$tmp/lossy"
expect "lost events" 3 "^not ok 1 lost=6 # 7" check "$tmp/lossy" -b lost=6
{
	cat "$tmp/slow"
	queue game-10 60 2:2
	run 60 2:2
	cat "$tmp/loss"
	event game-10 2000 tracing_mark_write later
} >"$tmp/unended"
expect_json "a job whose end was lost may break a count" '["fail","fail","fail","pass","pass"]' \
	'[.budgets[].result]' check "$tmp/unended" -b errors=0 -b hangs=0 -b stuck=0 -b kills=0 \
	-b errors=1
expect "a default budget is then skipped" 3 "^ok 3 stuck=0 # SKIP .* how 1 ended" check "$tmp/unended"

{
	cat "$tmp/slow"
	for ms in 3 5; do
		event game-10 $((60 + ms)) lock_wait "lock=00000000c0ffee00 flags=0x20 ret=0" \
			"wait_ns=${ms}000000 weight_ns=${ms}000000 owner_pid=20 caller=pin_$ms+0x10/0x40"
	done
} >"$tmp/locks"
expect "a lock budget" 3 "^#   the longest wait took 5.00 ms .* in pin_5, held by hog" \
	check "$tmp/locks" -b lock.max=4ms
expect_json "locks in total, and by caller" '[8000000,3000000,0]' '[.budgets[].value]' \
	check "$tmp/locks" -b lock.total=1s -b lock.max=1s,caller=pin_3 -b lock.max=1s,comm=hog

printf '# limits\n\n  errors=0  # none\nlatency.max=1s' >"$tmp/budgets"
expect "a file of budgets" 0 "^ok 2 latency.max=1s" check "$tmp/slow" --budget-file "$tmp/budgets"
printf 'errors=0\nerrors\n' >"$tmp/budgets"
expect "a bad line is named" 2 "budgets:2: " check "$tmp/slow" --budget-file "$tmp/budgets"
expect "a file with no budget" 2 "holds no budget" check "$tmp/slow" --budget-file /dev/null
for budget in latency=1ms latency.p0=1ms latency.p101=1ms speed.max=1 errors=1ms errors=-1 \
	latency.max= latency.max=+1% errors=0,ring errors=0,caller=x lost=0,ring=gfx; do
	expect "$budget is refused" 2 "the budget '.*' needs" check "$tmp/slow" -b "$budget"
done

if [ -e "${GPULINE_TRACES-}/amdgpu.dat.xz" ]; then
	# Worked out from the raw events, as trace-cmd prints them.
	amdgpu=$GPULINE_TRACES/amdgpu.dat.xz
	expect_json "amdgpu: the slowest job" '["4929:3731",5195838,["unknown","execution"],5159322]' \
		'[.fence, .latency_ns, [.path[].cause], .culprit.ns]' why "$amdgpu"
	expect_json "amdgpu: one client behind another" '[4045158,"4929:3417",25155,3695272]' \
		'[.latency_ns, (.culprit | .fence, .pid, .ns)]' why "$amdgpu" 105:3080890
	expect_json "amdgpu: the worst vblank interval" '[1,540832,15072421,"running",7694692]' \
		'[.frame.crtc, .frame.seq, .latency_ns, .culprit.cause, .culprit.ns]' \
		why --frame "$amdgpu"
	expect_json "amdgpu: delays and vblanks" '[[1150,696397075],[25155,76006548],[34,0],[213,0]]' \
		'[(.delays[] | [.pid, .ns]), (.vblanks[] | [.count, .missed])]' report "$amdgpu"
	expect "a default budget that cannot be shown is skipped" 0 "^ok 1 errors=0 # SKIP" \
		check "$amdgpu"
	expect "one that was asked for fails" 3 "^not ok 1 errors=0" check "$amdgpu" -b errors=0
else
	tap_skip "real traces" "GPULINE_TRACES has no amdgpu.dat.xz"
fi

tap_done
