#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline frames", and what the other commands say of a stutter, on small text traces.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/lib/decoder.sh
. "$(dirname "$0")/../lib/decoder.sh"
# shellcheck source=selftests/user/text_traces.sh
. "$(dirname "$0")/text_traces.sh"

# switch MILLISECONDS FROM-PID STATE TO-PID
switch()
{
	event "$2" "$1" sched_switch "prev_comm=${2%-*} prev_pid=${2##*-} prev_prio=120" \
		"prev_state=$3 ==> next_comm=${4%-*} next_pid=${4##*-} next_prio=120"
}

# game STATE DELAY_MS [COMM [FRAMES]]: frames of 10 ms. Before the 20th, it spends DELAY_MS in STATE.
game()
{
	local task=${3:-game}-10 now=0 i

	echo "# tracer: nop"
	for ((i = 1; i <= ${4:-40}; i++)); do
		event idle-0 $now sched_waking "comm=${task%-*} pid=10 prio=120 target_cpu=000"
		switch $now idle-0 R "$task"
		if ((i == 20 && $2)); then
			switch $now "$task" "$1" hog-20
			now=$((now + $2))
			[ "$1" = R ] ||
				event idle-0 $now sched_waking "comm=game pid=10 prio=120 target_cpu=000"
			switch $now hog-20 S "$task"
		fi
		queue "$task" $((now + 2)) 2:$i
		run $((now + 2)) 2:$i
		switch $((now + 3)) "$task" S idle-0
		finish $((now + 5)) 2:$i
		now=$((now + 10))
	done
}

game R 0 >"$tmp/smooth"
game R 50 >"$tmp/hog"
game T 50 >"$tmp/stopped"
game D 50 >"$tmp/disk"
game S 50 >"$tmp/asleep"
game R 50 $'a\a",b' >"$tmp/it's odd"
grep -Ev 'sched_(switch|waking)' "$tmp/hog" >"$tmp/jobs-only"
grep -v sched_waking "$tmp/asleep" >"$tmp/no-wakes"
# Another thread queues every third job, and then the same in a stock kernel's events.
sed -E '/job_queue.*fence=2:(3|6|9|12|15|18|21|24|27) /s/game-10/draw-11/' "$tmp/hog" >"$tmp/threads"
stock='dev=card0, \2, ring=gfx, job count:0, hw job count:0, client_id:7'
sed -E -e "s/job_(queue|run): .*(fence=[0-9:]+).*/drm_sched_job_\\1: $stock/" \
	-e 's/job_done: .*(fence=[0-9:]+).*/drm_sched_job_done: \1 signaled/' "$tmp/threads" \
	>"$tmp/no-tgids"
# Five of 80 jobs are in a slice.
game R 0 game 80 | sed -E '/job_queue.*fence=2:[1-5]0 /{
	h; s/job_queue.*/tracing_mark_write: B|10|upload/; p; g; p
	s/job_queue.*/tracing_mark_write: E|10/; }' >"$tmp/uploads"
# It is stopped after its last frame, and the trace goes on for half a second.
{ sed '$d' "$tmp/smooth" | sed '$s/state=S/state=T/'; finish 395 2:40; switch 900 idle-0 R hog-20; } \
	>"$tmp/frozen"

tap_equal "a healthy trace gets one line" \
	"No stutter in 395 ms: game (pid 10) at 100.0 fps (1% low 100.0, by submit)." \
	"$(answer frames "$tmp/smooth")"
expect "a stutter has its time, length and cause" 0 \
	'^  1  at 0.1[89] s  60.0 ms  game \(pid 10\) waited 50.0 ms \(usually 0\) for a CPU, taken by hog' \
	frames "$tmp/hog"
expect "the graph marks it" 0 '^ +0 \+-+1-+$' frames "$tmp/hog"
expect_json "the stream's figures" '["submit",39,10000000,60000000,8864,1667,1]' \
	'.streams[0] | [.basis, .count, .p50_ns, .max_ns, (.fps, .low_fps | . * 100 | round), .stutters]' \
	frames "$tmp/hog"
expect_json "the stutter's" '[1,"game",60000000,10000000,"cpu","hog",50000000,0]' \
	'.stutters[0] | [.id, .comm, .frame_ns, .typical_ns,
		(.culprit | .cause, .owner_comm, .ns, .typical_ns)]' frames "$tmp/hog"
expect_json "and the cause's" '[[1,50000000,"hog"]]' '[.causes[] | [.count, .lost_ns, .owner_comm]]' \
	frames "$tmp/hog"
tap_equal "CSV has a row for each frame" "38 ok 1 stutter" \
	"$(answer frames --csv "$tmp/hog" | awk -F, 'NR > 1 { print $10 }' | sort | uniq -c | xargs)"

details='[(.stutters, .pauses) | map(.culprit.detail)]'
expect_json "a stopped task" '[["stopped"],[]]' "$details" frames "$tmp/stopped"
expect_json "an uninterruptible wait" '[["uninterruptible"],[]]' "$details" frames "$tmp/disk"
expect_json "a chosen sleep is a pause" '[[],["interrupt"]]' "$details" frames "$tmp/asleep"
expect_json "a program that froze until the end" '[[true,"stopped"]]' \
	'[.stutters[] | [.open, .culprit.detail]]' frames "$tmp/frozen"
expect_json "without context switches, the cause is unknown" '["unknown"]' \
	'[.stutters[].culprit.cause]' frames "$tmp/jobs-only"
expect "and it says what to record" 0 'no sched_switch' frames "$tmp/jobs-only"
expect "without wake-ups, a sleep is not known to be chosen" 0 '^  1 .* slept for 5' \
	frames "$tmp/no-wakes"
shape='[(.streams[] | .basis, .count), (.stutters | length)]'
expect_json "a filter for a thread takes its process's frames" '["submit",39,1]' "$shape" \
	frames --pid 11 "$tmp/threads"
expect_json "without tgids, threads that share a queue share frames" '["submit",39,1]' "$shape" \
	frames "$tmp/no-tgids"
expect_json "a few slices with a job are no frames" '["submit",79,0]' "$shape" frames "$tmp/uploads"
expect "a range leaves the stutter out" 0 '^No stutter in 100 ms' frames --to 100ms "$tmp/hog"
expect "a filter that matches nothing" 1 'nothing that draws' frames --comm x "$tmp/hog"
expect "a trace with too few frames" 1 'no program or screen' frames "$tmp/slow"
expect "names stay text" 0 '^a\\x07",b \(pid 10\) stuttered' frames "$tmp/it's odd"

expect "why --stutter lists what grew" 0 '^ +50.0 ms +0  game \(pid 10\) waiting for CPU 0' \
	why --stutter "$tmp/hog"
expect "beside a typical frame" 0 '^A typical frame, 10.0 ms' why --stutter "$tmp/hog"
expect_json "in JSON too" '["cpu",1,"cpu",60000000,10000000]' \
	'[.culprit.cause, .stutter.id, .growth[0].cause,
	  (.path, .typical_path | map(.to_ns - .from_ns) | add)]' why --stutter "$tmp/hog"
expect "a stutter that is not there" 1 'has only 1 stutter' why --stutter=2 "$tmp/hog"
expect "or none at all" 1 'has no stutter' why --stutter "$tmp/smooth"
expect_json "why --frame needs no markers" '["cpu",60000000]' '[.culprit.cause, .latency_ns]' \
	why --frame "$tmp/hog"
expect "and says if the slowest was not late" 0 'was not late' why --frame "$tmp/smooth"
expect "why points to the stutter" 0 '^    gpuline why --stutter=1 ' why "$tmp/hog"
expect "or says that nothing is wrong" 0 '^Nothing is wrong' why "$tmp/smooth"

sed 's/hog/gpuline/g' "$tmp/hog" >"$tmp/recorded"
# Here the recorder has the CPU for only the last of the 50 ms.
sed "/prev_comm=hog/ { s/hog/gpuline/g; s/\\b20\\b/21/g; i $(switch 239 hog-20 S gpuline-21)
	}" "$tmp/hog" >"$tmp/brief"
expect "frames says if the culprit is the recorder" 0 "taken by gpuline's recorder \(pid 20\)" \
	frames "$tmp/recorded"
expect_json "so does the answer of why" '[true,"gpuline"]' \
	'[(.answer | test("by gpuline.s recorder")), .culprit.owner_comm]' why --frame "$tmp/recorded"
expect "and a note, however short its part" 0 "^gpuline's recorder itself took 1.00 ms of this" \
	why --stutter "$tmp/brief"
tap_equal "but only then" 0 "$(answer why --stutter "$tmp/hog" | grep -c recorder)"

tap_equal "report begins with the stutter" "* game (pid 10) stuttered for 60.0 ms" \
	"$(answer report "$tmp/hog" | sed -n '1s/ at .*//p')"
command=$(answer report --json --from 0.1 "$tmp/it's odd" | query -r '.findings[0].command')
tap_equal "the command that it suggests works" 60000000 \
	"$(eval "answer ${command#gpuline } --json" | query .stutter.frame_ns)"

expect "stutters=0 holds on a smooth trace" 0 '^ok 1 stutters=0 # 0 of 39 frames' \
	check -b stutters=0 "$tmp/smooth"
expect "and a pause breaks no budget" 0 'pass:2' check -b stutters=0 -b frametime.max=11ms "$tmp/asleep"
expect "a stutter does, and is explained" 3 'taken by hog' check -b stutters=0 "$tmp/hog"
expect_json "frametime has percentiles" '[["pass",10000000],["fail",60000000]]' \
	'[.budgets[] | [.result, .value]]' check -b frametime.p90=11ms -b frametime.p99=11ms "$tmp/hog"
expect "with nothing that draws, neither passes" 3 'no program or screen' \
	check -b stutters=0 "$tmp/slow"

tap_done
