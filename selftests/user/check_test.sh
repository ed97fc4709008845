#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline check, as its users call it.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

tap_equal "a healthy trace keeps the default budgets" "KTAP version 1
1..4
ok 1 errors=0 # 0 of 2 jobs
ok 2 hangs=0 # 0 of 2 jobs
ok 3 stuck=0 # 0 of 2 jobs
ok 4 lost=0 # 0
# Totals: pass:4 fail:0 skip:0
0" "$("$GPULINE" check "$tmp/slow"; echo $?)"
expect "an error breaks them" 3 "^#   hog's job 4:1 failed with EIO" check "$tmp/failed"
expect "a budget that is just kept" 0 "^ok 1 latency.max=50ms" check "$tmp/slow" -b latency.max=50ms
expect "a broken one is explained" 3 "^#   game's job 2:1 took 50.0 ms; .* of hog" \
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
	event sched-5 70 ring_timeout "$ring"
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
expect_json "a job whose end was lost may break a count" \
	'["fail","fail","fail","pass","pass","pass"]' '[.budgets[].result]' check "$tmp/unended" \
	-b errors=0 -b hangs=0 -b stuck=0 -b kills=0 -b errors=1 -b lost=7
expect "a default budget is then skipped" 3 "^ok 3 stuck=0 # SKIP .* how 1 job ended" \
	check "$tmp/unended"
expect_json "or a time, if it could have taken so long" '["fail","pass","pass","pass"]' \
	'[.budgets[].result]' check "$tmp/unended" -b latency.max=1s -b latency.max=2s \
	-b latency.p50=1s -b lost=7
{
	cat "$tmp/slow"
	event game-10 60 tracing_mark_write 'B|10|frame 2'
	queue game-10 60 2:2
	run 60 2:2
	event game-10 61 tracing_mark_write 'E|10'
	cat "$tmp/loss"
	event game-10 2000 tracing_mark_write later
} >"$tmp/frame-end-lost"
expect "and so may its frame" 3 "^not ok 1 .* how 1 frame ended" \
	check "$tmp/frame-end-lost" -b frame.max=1s -b lost=7

{
	echo "# tracer: nop"
	queue game-10 0 2:1
	run 0 2:1
	echo "##### CPU 1 buffer started ####"
	{ queue game-10 2001 2:2; run 2001 2:2; finish 2005 2:2; } | sed 's/\[000]/[001]/'
	event game-10 2010 tracing_mark_write later
} >"$tmp/late-cpu"
expect "a job from before all buffers began is left out of a time" 0 \
	"^ok 1 .* over 1 job, but not the 1 from before" check "$tmp/late-cpu" -b latency.max=10ms

{
	cat "$tmp/slow" "$tmp/loss"
	queue game-10 900 2:9
	run 900 2:9
	lock game-10 901 wait 100
	finish 901 2:9
} >"$tmp/survivors"
for budget in latency.max=1s frame.max=1s errors=0 lock.max=1s; do
	expect "$budget does not pass on what survives a loss" 3 "^not ok 1 .* events were lost" \
		check "$tmp/survivors" -b $budget
done
expect "unless the loss has a budget" 0 "^ok 1 .* over 3 jobs, but events were lost$" \
	check "$tmp/survivors" -b latency.max=1s -b lost=7
expect "or is outside the range" 0 "^ok 1 .* over 1 job$" \
	check "$tmp/survivors" -b latency.max=1s --from 900ms
sed '1a # entries-in-buffer/entries-written: 9/99   #P:1' "$tmp/slow" >"$tmp/overwritten"
expect "nor on the end of a run whose start was overwritten" 3 "^not ok 1 .* events were lost" \
	check "$tmp/overwritten" -b latency.max=1s

{
	cat "$tmp/slow"
	queue game-10 60 2:2
	queue game-10 60 2:3
	event game-10 109 tracing_mark_write later
} >"$tmp/late"
expect_json "unfinished jobs need not be the slowest to count" '[49,4]' \
	'.budgets[0] | [.value / 1e6, .samples]' check "$tmp/late" -b latency.p50=1s

{
	cat "$tmp/slow"
	event game-10 60 tracing_mark_write 'B|10|frame 2'
} >"$tmp/stopped"
expect "the frame in which a trace stops does not count" 0 "^ok 1 .* 50.0 ms over 1 frame$" \
	check "$tmp/stopped" -b frame.p50=1s
event hog-20 960 tracing_mark_write later | cat "$tmp/stopped" - >"$tmp/frozen"
expect "one that hung does" 3 '^#   .* "frame 2" had not finished after 900 ms' \
	check "$tmp/frozen" -b frame.max=100ms
expect "a frame that has only begun keeps no budget" 3 "the end of no frame" \
	check "$tmp/stopped" -b 'frame.max=1s,name=frame 2'
expect "a frame's budget on no ring" 3 "no ring matches" check "$tmp/slow" -b frame.max=1s,ring=gxf

retried >"$tmp/retried"
expect "a job that was run again may have hung" 3 "^not ok 2 hangs=0 .* 1 timed out" \
	check "$tmp/retried"
expect_json "it is named, and can be allowed" '[["fail","2:2"],["pass",null]]' \
	'[.budgets[] | [.result, .fence]]' check "$tmp/retried" -b hangs=0 -b hangs=1
grep -v job_run "$tmp/hung" >"$tmp/unrun"
expect "so may one whose run is not in the trace" 3 "^not ok 1" check "$tmp/unrun" -b hangs=0

{
	cat "$tmp/slow"
	lock game-10 63 wait 3000
	lock game-10 69 wait 5000
} >"$tmp/locks"
expect "a lock budget" 3 "^#   the longest wait took 5.00 ms .* in pin_5000, held by sched" \
	check "$tmp/locks" -b lock.max=4ms
expect_json "locks in total, by caller and by task" '[[8,"pass"],[3,"pass"],[0,"pass"]]' \
	'[.budgets[] | [.value / 1e6, .result]]' check "$tmp/locks" -b lock.total=1s \
	-b lock.max=1s,caller=pin_3000 -b lock.max=1s,comm=hog
expect "a misspelt task" 3 "no task matches" check "$tmp/locks" -b lock.max=1ms,comm=gmae
expect "a time after the trace" 3 "ends before" check "$tmp/locks" -b lock.max=1ms --from 5
expect "a caller that never waited" 0 "^ok 1 .* # SKIP .* such a caller" \
	check "$tmp/locks" -b lock.max=1ms,caller=pni*
sed 's/caller=.*/caller=0xffffffff81000000/' "$tmp/locks" >"$tmp/nameless"
expect "callers without names" 3 "the caller of no wait" \
	check "$tmp/nameless" -b lock.max=1ms,caller=pin*
lock game-10 63 wait 10 0x1020 500 | cat "$tmp/slow" - >"$tmp/sampled"
expect_json "a limit under the threshold of sampling" '["fail","pass","pass"]' '[.budgets[].result]' \
	check "$tmp/sampled" -b lock.max=100us -b lock.max=500us -b lock.total=500us
pending_waits >"$tmp/pending"
expect_json "a wait counts once, however often it was pending" '[7,4]' '[.budgets[].value / 1e6]' \
	check "$tmp/pending" -b lock.total=1s -b lock.max=1s

printf '# limits\n\n  errors=0  # none\nlatency.max=1s' >"$tmp/budgets"
expect "a file of budgets" 0 "^ok 2 latency.max=1s" check "$tmp/slow" --budget-file "$tmp/budgets"
frame_behind_hog 47 0 'hog#2' >"$tmp/hash"
frame_behind_hog 47 0 'hog #2' >"$tmp/spaced-hash"
printf '%s\n' 'errors=0#none' 'latency.max=1s,comm=hog#2 #the second' 'latency.max=1s,comm=hog #2 # too' \
	>"$tmp/budgets"
expect_json "a '#' in a name starts no comment" '[[0,47000000,null],"latency.max=1s,comm=hog#2"]' \
	'[[.budgets[].value], .budgets[1].budget]' check "$tmp/hash" --budget-file "$tmp/budgets"
expect "nor after a space, and it does not end the name in KTAP" 3 \
	'^ok 3 latency.max=1s,comm=hog \\x232 # 47.0 ms' check "$tmp/spaced-hash" --budget-file "$tmp/budgets"
printf 'latency.max=1s,ring=gfx%s\n' '# note' '#' ' #123 was the bug' ' #note, too' >"$tmp/budgets"
expect_json "other comments after a selector" '["latency.max=1s,ring=gfx"]' \
	'[.budgets[].budget] | unique' check "$tmp/slow" --budget-file "$tmp/budgets"
echo 'latency.max=1s,ring=gfx #123' >"$tmp/budgets"
expect "one that looks like a name is pointed out" 3 "warning: .* the '#' is part of a name" \
	check "$tmp/slow" --budget-file "$tmp/budgets"
printf '%s\n' '# limits' 'latency.max = 50 ms , comm = game' 'latency.mean=1s' >"$tmp/typed"
for saved in cat "sed s/\$/\r/" "tr \n \r" "iconv -t UTF-16" "sed 1s/^/\xef\xbb\xbf/" \
	"sed s/\x20/\xc2\xa0/g" "sed 2s/\x20/\x00/"; do
	$saved <"$tmp/typed" >"$tmp/budgets"
	expect_json "a file saved by '$saved'" '[[50000000,50000000,1],[48500000,1000000000,2]]' \
		'[.budgets[] | [.value, .limit, .samples]]' check "$tmp/slow" --budget-file "$tmp/budgets"
done
iconv -t UTF-16LE "$tmp/typed" >"$tmp/budgets"
expect "UTF-16 without its mark" 2 "save it as UTF-8" check "$tmp/slow" --budget-file "$tmp/budgets"
expect "a decimal comma" 2 "such as 1500 or 1.5" check "$tmp/slow" -b latency.max=1,5ms
expect_json "a limit with no unit is in seconds, with a warning" '[8000000000,[true]]' \
	'[.budgets[0].limit, (.warnings | map(test("=8. has no unit, and so is in seconds")))]' \
	check "$tmp/slow" -b latency.max=8 -b latency.max=8s -b dependency.max=0 -b errors=8
printf 'errors=0\nerrors\n' >"$tmp/budgets"
expect "a bad line is named" 2 "budgets:2: " check "$tmp/slow" --budget-file "$tmp/budgets"
expect "a file with no budget" 2 "holds no budget" check "$tmp/slow" --budget-file /dev/null
for budget in latency=1ms latency.p0=1ms latency.p101=1ms speed.max=1 errors=1ms errors=-1 \
	latency.max= latency.max=+1% errors=0,ring errors=0,caller=x lost=0,ring=gfx; do
	expect "$budget is refused" 2 "the budget '.*' needs" check "$tmp/slow" -b "$budget"
done

if [ -e "${GPULINE_TRACES-}/amdgpu.dat.xz" ]; then
	amdgpu=$GPULINE_TRACES/amdgpu.dat.xz
	expect "a default budget that cannot be shown is skipped" 0 "^ok 1 errors=0 # SKIP" \
		check "$amdgpu"
	expect "one that was asked for fails" 3 "^not ok 1 errors=0" check "$amdgpu" -b errors=0
	expect "times leave out jobs from before all buffers began" 0 \
		"^ok 1 .* over 639 jobs, but not the 142 from before" check "$amdgpu" -b latency.max=6ms
	expect "counts do not" 3 "^not ok 1 .* how 22 jobs ended" check "$amdgpu" -b stuck=0
	expect "unless told to" 0 "^ok 1" check "$amdgpu" -b stuck=0 --from 1.2
else
	tap_skip "real traces" "GPULINE_TRACES has no amdgpu.dat.xz"
fi

tap_done
