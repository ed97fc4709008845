#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline diff" and "gpuline check --baseline", as their users call them.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

# play [VARIABLE=VALUE...]: writes a game at 50 frames a second, with two jobs in each frame. Then
# a neighbour has five short jobs. With every=N, one frame in N has a job that is 60 ms longer.
play()
{
	local game=game pid=10 frames=100 short=2 long=4 lock_us=0 fail=0 every=0 extra=0 neighbour=hog
	local frame job now=0 at

	(($# == 0)) || local "$@"
	echo "# tracer: nop"
	for ((frame = 1; frame <= frames; frame++, now += 20)); do
		((every == 0 || frame % every != every / 2)) || long=$((long + 60))
		queue "$game-$pid" $now 2:$((2 * frame))
		run $now 2:$((2 * frame))
		queue "$game-$pid" $now 2:$((2 * frame + 1))
		finish $((now + short)) 2:$((2 * frame))
		run $((now + short)) 2:$((2 * frame + 1))
		at=$((now + short + long))
		finish $at 2:$((2 * frame + 1)) $((frame == fail ? -5 : 0))
		for job in 0 1 2 3 4; do
			queue "$neighbour-20" $((at + job)) 4:$((5 * frame + job))
			run $((at + job)) 4:$((5 * frame + job))
			finish $((at + job + 1)) 4:$((5 * frame + job))
		done
		((lock_us == 0)) || lock "$game-$pid" $((at + 5)) wait "$lock_us"
		((long < 60)) || long=$((long - 60)) now=$((now + 60))
	done
	if ((extra)); then
		queue "$game-$pid" $now 2:9999
		run $now 2:9999
		finish $((now + 6)) 2:9999
	fi
}

play >"$tmp/before"
play pid=11 frames=80 >"$tmp/same"
play pid=11 long=5 >"$tmp/slower"
play game=other neighbour=another frames=10 >"$tmp/unrelated"
play neighbour=another frames=10 >"$tmp/new"

expect "a shorter run with other pids is no change" 0 "^Nothing changed beyond noise.$" \
	diff "$tmp/before" "$tmp/same"
expect "a slowdown is told in a sentence" 0 \
	"^game's execution time on gfx rose by 16.7%, from 3.00 ms to 3.50 ms; its frame time did not" \
	diff "$tmp/before" "$tmp/slower"
expect "and so is a fix" 0 "^game's execution time on gfx fell by 14.3%" \
	diff "$tmp/slower" "$tmp/before"
expect_json "its JSON" '["game","card0","gfx","execution",3000000,3500000,440000,560000,true,200]' \
	'.changes[0] | [.comm, .dev, .ring, .metric, .before_ns, .after_ns, .low_ns, .high_ns,
	 .significant, .after_samples]' diff "$tmp/before" "$tmp/slower"
expect "its CSV" 0 "^game,card0,gfx,,,execution,3000000,3500000,440000,560000,true," \
	diff --csv "$tmp/before" "$tmp/slower"
expect_json "a filter applies to both" '[["hog"],false]' \
	'[(.changes | map(.comm) | unique), .changes[0].significant]' \
	diff --comm hog "$tmp/before" "$tmp/slower"

# Fifty jobs are queued at once, so the waits grow far more than the execution does.
backlog()
{
	local round job

	for ((round = 0; round < 2; round++)); do
		for ((job = 1; job <= 50; job++)); do
			queue game-10 $((1000 * round)) 2:$((50 * round + job))
		done
		for ((job = 1; job <= 50; job++)); do
			run $((1000 * round + $1 * (job - 1))) 2:$((50 * round + job))
			finish $((1000 * round + $1 * job)) 2:$((50 * round + job))
		done
	done
}
backlog 1 >"$tmp/queue"
backlog 9 >"$tmp/long-queue"
expect_json "the phase that grew comes before the waits that it caused" '["execution",true]' \
	'[.changes[0].metric, (.changes[1] | .significant and .after_ns > 100e6)]' \
	diff "$tmp/queue" "$tmp/long-queue"

play lock_us=100 >"$tmp/few-locks"
play lock_us=2000 >"$tmp/many-locks"
expect_json "lock waits are compared for each second" '["game","lock.total",5,100,true]' \
	'.changes[0] | [.comm, .metric, (.before_ns, .after_ns | . / 1e6 | round), .significant]' \
	diff "$tmp/few-locks" "$tmp/many-locks"
expect_json "but not if one trace lacks them" '[]' '[.changes[] | select(.metric == "lock.total")]' \
	diff "$tmp/before" "$tmp/many-locks"

play fail=7 >"$tmp/error"
expect "one error is told, and not called significant" 0 \
	"^Nothing changed beyond noise; game's errors went from 0 in 1.99 s to 1 in 1.99 s, which chance" \
	diff "$tmp/before" "$tmp/error"
expect "an error in both is no change" 0 "^Nothing changed beyond noise.$" \
	diff "$tmp/error" "$tmp/error"
play frames=400 every=20 >"$tmp/stutters"
play frames=400 >"$tmp/smooth"
expect_json "stutters that went away" '["stutters",20,0,true,true]' \
	'.counts | map(select(.comm == "game"))[0] | [.metric, .before, .after, .significant, .high < 0]' \
	diff "$tmp/stutters" "$tmp/smooth"
play frames=10 >"$tmp/brief"
expect "a run too short for a stutter does not show that there are none" 0 \
	"stutters went from 0 in 191 ms to 20 in 9.19 s, which chance" diff "$tmp/brief" "$tmp/stutters"

# lose FROM TO FILE: drops the events between two times, with a notice.
lose()
{
	awk -v from="$1" -v to="$2" '$4 + 0 < from || $4 + 0 >= to { print; next }
		!told++ { print "CPU:0 [LOST 999 EVENTS]" }' "$3"
}
lose 100.5 108.5 "$tmp/stutters" >"$tmp/gap"
expect "stutters that were lost did not go away" 0 \
	"^No time changed .* stutters went from 20 in .* to [0-9] in .*, but events are missing.$" \
	diff "$tmp/stutters" "$tmp/gap"
lose 100.2 101.8 "$tmp/many-locks" >"$tmp/gap"
expect_json "nor did lock waits" '[null,false]' \
	'.changes[] | select(.metric == "lock.total" and .comm == "game") | [.low_ns, .significant]' \
	diff "$tmp/many-locks" "$tmp/gap"

# steady COMM-PID CONTEXT PERIOD_MS JOB_MS UNTIL_MS [MARKER]: one job a frame, on a ring of its own.
steady()
{
	local at ring="dev=card0 ring=r$2 sched_id=0x$2"

	for ((at = $3; at <= $5; at += $3)); do
		[ -z "${6-}" ] || event "$1" $at tracing_mark_write "$6 begin_ctx=$2$at"
		queue "$1" $at "$2:$at"
		run $at "$2:$at"
		[ -z "${6-}" ] || event "$1" $((at + 1)) tracing_mark_write "$6 end_ctx=$2$at"
		(($4 == 0)) || finish $((at + $4)) "$2:$at"
	done
}
# beside FILE: adds a desktop to the events on standard input.
beside()
{
	sort -sk4,4n - "$tmp/desktop" >"$tmp/$1"
}
steady sway-30 6 40 1 4000 >"$tmp/desktop"
steady game-10 2 40 12 4000 | beside healthy
{ steady game-10 2 40 12 1000 && steady game-10 2 1040 0 1040; } | beside stuck
expect "a game that got stuck is not unchanged" 0 \
	"^Cannot tell: game's execution .* 12.0 ms to 125 ms, which chance.* stuck jobs went from 0 .* to 1 in 3.96 s.$" \
	diff "$tmp/healthy" "$tmp/stuck"
steady game-10 2 900 800 3600 | beside crawling
expect "nor is one that is too slow for an interval" 0 \
	"^Cannot tell: game's execution time on r2 went from 12.0 ms to 800 ms, on too few" \
	diff "$tmp/healthy" "$tmp/crawling"

for period in 20 40; do
	{
		steady kwin-40 2 $period 1 2000 "Paint (DP-1)"
		steady kwin-40 4 10 1 2000 "Paint (DP-2)"
	} | beside outputs-$period
done
expect_json "each output of a compositor has its own frame time" \
	'[["Paint (DP-1)",20,40,true],["Paint (DP-2)",10,10,false]]' \
	'[.changes[] | select(.marker) | [.marker, .before_ns / 1e6, .after_ns / 1e6, .significant]]' \
	diff "$tmp"/outputs-{20,40}

expect_json "clients of only one trace are listed" '[["hog","before"],["another","after"]]' \
	'[.unmatched[] | select(.what == "jobs") | [.comm, .only_in]]' diff "$tmp/before" "$tmp/new"
expect "and the answer does not cover them" 0 "^Nothing changed .* in what both traces have" \
	diff "$tmp/before" "$tmp/new"
expect "another workload is not called unchanged" 0 "^Nothing can be compared" \
	diff "$tmp/before" "$tmp/unrelated"
expect_json "too few jobs have no interval" '[[null,false]]' \
	'[.changes[] | [.low_ns, .significant]] | unique' diff "$tmp/fast" "$tmp/slow"
expect "one trace is not enough" 2 "needs two traces" diff "$tmp/before"
expect "a trace that is not there" 1 "absent" diff "$tmp/before" "$tmp/absent"
sed '9a CPU:0 [LOST 7 EVENTS]' "$tmp/same" >"$tmp/lossy"
expect "a loss is not passed over" 0 "warning: .*lossy: at least 7" diff "$tmp/lossy" "$tmp/same"

failed='[.budgets[] | select(.result == "fail").budget]'
expect_json "a baseline passes an equal run" '[]' "$failed" check --baseline "$tmp/before" "$tmp/same"
expect_json "a slower game does not hide behind a busy neighbour" '["latency.mean=+10%,comm=game"]' \
	"$failed" check --baseline "$tmp/before" "$tmp/slower"
play extra=1 >"$tmp/one-more"
expect_json "a median that jumps from short jobs to long ones is no slowdown" '[]' "$failed" \
	check --baseline "$tmp/before" "$tmp/one-more"
expect "though it does jump" 3 "^not ok 1 .* 6.00 ms over 201 jobs; baseline 2.00 ms" \
	check --baseline "$tmp/before" "$tmp/one-more" -b latency.p50=+10%,comm=game
expect_json "a budget on a mean measures what diff does" '[3000000,3500000]' \
	'.budgets[0] | [.baseline, .value]' \
	check --baseline "$tmp/before" "$tmp/slower" -b execution.mean=+5%,comm=game
expect_json "a run in which the game never started fails" '["latency.p50=+10%,comm=game"]' \
	"$failed" check --baseline "$tmp/healthy" "$tmp/desktop"
grep -v 'fence=6:' "$tmp/healthy" >"$tmp/alone"
expect "a minor client that is gone is skipped" 3 "^ok .*,comm=sway # SKIP no job matches" \
	check --baseline "$tmp/healthy" "$tmp/alone"
steady clock-50 8 900 1 900 | beside clock-1
steady clock-50 8 900 2 900 | beside clock-2
expect_json "a percentile needs enough of a client's jobs" '["latency.p50=+10%,comm=sway"]' \
	'[.budgets[].budget | select(contains("comm="))]' check --baseline "$tmp"/clock-{1,2}
expect "a baseline of another workload fails" 3 "^not ok 5 .* in the baseline, no client" \
	check --baseline "$tmp/unrelated" "$tmp/before"
expect "with a budget of the user's too" 3 "^not ok 1 .* in the baseline, no client" \
	check --baseline "$tmp/unrelated" "$tmp/before" -b latency.max=+1s
play 'game=g*' neighbour=game frames=10 >"$tmp/pattern"
expect_json "a client's name is not a pattern" '[20]' \
	'[.budgets[] | select(.budget | endswith("comm=g*")).samples]' \
	check --baseline "$tmp/pattern" "$tmp/pattern"

traces=${GPULINE_TRACES-}/diff
if [ -e "$traces/before.dat" ]; then
	expect_json "two recordings of one game do not differ" false \
		'any(.changes[], .counts[]; .significant)' diff "$traces"/{before,same}.dat
	expect_json "376 us that were added to its jobs are found" '["skyforge","execution",true]' \
		'.changes[0] | [.comm, .metric, .significant and .low_ns < 376380 and .high_ns > 376380]' \
		diff "$traces"/{before,slower}.dat
	expect "check passes the first pair" 0 " fail:0 " check --baseline "$traces"/{before,same}.dat
	expect "and fails the second" 3 "^not ok .*skyforge" check --baseline "$traces"/{before,slower}.dat
else
	tap_skip "recorded runs" "GPULINE_TRACES has no diff/before.dat"
fi

tap_done
