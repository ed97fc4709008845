#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A program written against a release keeps working: every line of options.abi and json.abi
# still holds. Additions pass. "doctor" needs a kernel, so output_test.c has its keys.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

here=$(realpath "$(dirname "$0")")
cd "$tmp" || exit 1

# released FILE COUNT: prints its lines, of which there must be COUNT or more, without comments.
released()
{
	# shellcheck disable=SC2016
	tap_output awk -v count="$2" '/^[^#]/ { $1 = $1; print; count-- } END { exit count > 0 }' \
		"$here/$1"
}

# parses COMMAND WORD...: prints the words unless the parser accepts them all and refuses the next.
# It gets no further than --help in any case, so nothing here can trace this machine.
parses()
{
	"$GPULINE" "$@" --end --help 2>&1 | grep -q "has no option '--end'" || echo "$*"
}

refused_options()
{
	local commands letter name values command value

	while read -r commands letter name values; do
		IFS=, read -ra commands <<<"$commands"
		read -ra values <<<"$values"
		for command in "${commands[@]}"; do
			[ "$letter" = - ] || parses "$command" "-$letter${values[0]-}"
			[ ${#values[@]} -gt 0 ] || parses "$command" "--$name"
			for value in "${values[@]}"; do
				parses "$command" "--$name=$value"
			done
			# Only the value of --frame is optional, and so it cannot be a word of its own.
			[ ${#values[@]} -eq 0 ] || [ "$name" = frame ] ||
				parses "$command" "--$name" "${values[0]}"
		done
	done < <(released options.abi 60)
}

tap_equal "every released option is still taken" "" "$(refused_options)"

# Every key has a value in at least one of these traces.
xz -dc "$here/../demo/marked.dat.xz" >marked.dat
"$here/../viewer/make-trace" 60 >generated.txt
"$here/../viewer/make-game" >game.txt

# Each copy of a recording has one task's metadata replaced by another line of the same length.
xz -dc "$here/../fuzz/seeds/recording.dat.xz" >recording.dat
task=$(LC_ALL=C grep -am1 $'^task\t.\\{20\\}' recording.dat)
for line in 'counter\tcycles\tbig\t9\t' 'counter\tcycles\tbig\t0\tbusy' 'lost\t0\t9\t-b 8M'; do
	count=$((count + 1))
	line=$(printf '%b\n%*s' "$line" ${#task} "" | head -c ${#task})
	LC_ALL=C sed "s|^$task\$|${line//$'\n'/\\n}|" recording.dat >"recording-$count.dat"
done

# event TASK MILLISECONDS NAME FIELDS...
event()
{
	printf '%16s [000] ..... %d.%03d000: %s: %s\n' "$1" $((10 + $2 / 1000)) $(($2 % 1000)) "$3" \
		"${*:4}"
}

# queue TASK MILLISECONDS RING SCHEDULER FENCE
queue()
{
	event "$1" "$2" job_queue "dev=card0 ring=$3 sched_id=0x$4 fence=$5 driver=sim" \
		"client_id=1 tgid=${1##*-} priority=1 job_count=0 credits=1 credit_limit=2 flags=0x0"
}

# run MILLISECONDS RING SCHEDULER FENCE, and likewise finish, with an error
run()
{
	event sched-5 "$1" job_run "dev=card0 ring=$2 sched_id=0x$3 fence=$4 credits_in_flight=1 flags=0x0"
}

finish()
{
	event sched-5 "$1" job_done "dev=card0 ring=$2 sched_id=0x$3 fence=$4 error=$5 hw=1:1 flags=0x0"
}

{
	# Two schedulers of one ring, as when firmware schedules. One job hangs, and one overruns.
	queue hog-20 0 fw 1 4:1
	run 0 fw 1 4:1
	queue game-10 1 fw 2 2:1
	run 1 fw 2 2:1
	finish 8 fw 1 4:1 0
	finish 9 fw 2 2:1 -5
	queue hog-20 10 gfx 3 6:1
	run 10 gfx 3 6:1
	queue game-10 11 gfx 3 8:1
	event game-10 11 job_dep fence=8:1 dep=6:1 flags=0x21
	event sched-5 20 ring_timeout dev=card0 ring=gfx sched_id=0x3
	event sched-5 21 ring_timeout_end sched_id=0x3
	queue game-10 22 copy 4 10:1
	run 22 copy 4 10:1
	event sched-5 23 ring_timeout dev=card0 ring=copy sched_id=0x4
	event sched-5 24 ring_timeout_end sched_id=0x4
	finish 25 copy 4 10:1 0
	# A frame that waits for a lock, and waits that never end.
	event game-10 30 tracing_mark_write 'B|10|frame'
	event hog-20 39 lock_holder lock=00000000000000a0 flags=0x20 held_ns=8000000 \
		blocked_ns=8000000 weight_ns=8000000 waiter_pid=10 caller=evict+0x15/0x30
	event game-10 39 lock_wait lock=00000000000000a0 flags=0x120 ret=0 wait_ns=8000000 \
		weight_ns=8000000 owner_pid=20 caller=submit+0x15/0x30
	event hog-20 39 lock_wait lock=00000000000000b0 flags=0x5500 ret=0 wait_ns=100000 \
		weight_ns=800000 owner_pid=0 caller=pass+0x15/0x30
	event game-10 40 tracing_mark_write 'E|10'
	event game-10 40 tracing_mark_write 'B|10|unexplained'
	event game-10 41 tracing_mark_write 'E|10'
	event hog-20 41 dma_fence_wait_end driver=sim timeline=t context=9 seqno=0
	event hog-20 41 dma_fence_wait_start driver=sim timeline=t context=9 seqno=1
	event hog-20 3000 lock_holder lock=00000000000000a0 flags=0x20 held_ns=8000000 \
		blocked_ns=8000000 weight_ns=8000000 waiter_pid=11 caller=evict+0x15/0x30
	event record-40 3000 lock_pending pid=10 lock=00000000000000a0 flags=0x120 ret=0 \
		wait_ns=7000000 weight_ns=7000000 owner_pid=20 caller=unmap+0x1/0x9
} >failures.txt

# A job of amdgpu's own, in a trace that lacks the rest of its events.
event game-10 0 drm_sched_job_queue "dev=card0, fence=2:1, ring=sdma0, job count:0," \
	"hw job count:0, client_id:18446744073709551615" >partial.txt

# keys COMMAND ARG...: a line of object, key and type for each value, as in json.abi.
keys()
{
	# shellcheck disable=SC2016
	answer "$@" --json 2>/dev/null | query -r --arg command "$1" '
		paths as $path | getpath($path) as $value |
		($path | map(if type == "number" then "[]" else " \(.)" end) | add) as $words |
		($command + $words | split(" ")) as $words |
		($value | type) as $type |
		($type == "number" and ($value | tostring | test("^-?[0-9]+$")) and
		 ($words[-1] | endswith("_share") | not)) as $whole |
		select($type != "object" or ($words[-1] | endswith("[]") | not)) |
		"\($words[:-1] | join(".")) \($words[-1]) \(if $whole then "integer" else $type end)"'
}

{
	for trace in marked.dat generated.txt failures.txt; do
		keys jobs $trace
		keys report $trace
		keys why $trace
		keys why $trace --frame
		keys locks $trace --by stack
		keys check $trace --baseline $trace -b latency.max=1ns -b errors=+0
	done
	for trace in recording-*.dat "$here/../fuzz/seeds/locks.txt"; do
		keys report "$trace"
	done
	keys diff game.txt game.txt
	keys diff game.txt failures.txt
	for ((at = 10; at < 100; at += 10)); do
		event kwin-30 $at tracing_mark_write 'B|30|frame (DP-1)'
		queue kwin-30 $at gfx 1 6:$at
		event kwin-30 $((at + 1)) tracing_mark_write 'E|30'
		run $((at + 1)) gfx 1 6:$at
		finish $((at + 2)) gfx 1 6:$at 0
	done >output.txt
	keys diff output.txt output.txt
	keys diff output.txt game.txt
	keys jobs partial.txt
	keys report partial.txt
	keys why failures.txt 2:1
	keys why failures.txt 8:1
	keys why failures.txt --frame=unexplained
	keys why marked.dat --frame=vblank
} | sort -u >printed

# Prints each released key that an object lacks, that has another type, or that is always null.
# "lock" may be, since it needs the kernel's symbols. An array may be empty in some of the objects.
broken_keys()
{
	released json.abi 250 | awk '
	FILENAME == "printed" {
		present[$1, $2]
		if ($3 != "null")
			types[$1, $2] = types[$1, $2] " " $3
		next
	}
	sub(/:$/, "") { split($0, objects); next }
	{
		valued = $1 == "lock"
		for (i in objects) {
			key = objects[i] SUBSEP $1
			if (!(key in present) && $1 !~ /]$/)
				print objects[i], "lacks", $1
			if (types[key] != "" && types[key] != " " $2)
				print objects[i], "has", $1, "as" types[key]
			valued += types[key] != ""
		}
		if (!valued)
			print objects[1], "has no value for", $1
	}' printed -
}

tap_equal "every released key is printed, with its type" "" "$(broken_keys)"
tap_equal "and under the released schema" "$(printf 'gpuline.%s/1\n' jobs report why locks check)" \
	"$(for command in jobs report why locks check; do
		answer $command failures.txt --json 2>/dev/null | jq -r .schema
	   done)"

# undocumented COMMAND: prints its keys that are in neither its section of json.rst nor the introduction.
undocumented()
{
	local text key

	text=$(awk -v command="$1" '/^=+$/ && title ~ /^[a-z]+$/ { section = title }
		{ title = $0 } section == "" || section == command' "$here/../../Documentation/json.rst")
	tap_output grep "^$1[. ]" printed | grep -v '^report\.[a-z]*_jobs' | cut -d ' ' -f 2 |
		sed -E 's/\[\]$//; /^(interval|period)_/! s/.*(_(p50|p99|max)_ns)$/PHASE\1/' | sort -u |
		while read -r key; do
			[[ $text == *"\`\`$key\`\`"* ]] || echo "$key"
		done
}

for command in jobs report why locks check diff; do
	tap_equal "json.rst has every key of $command" "" "$(undocumented $command)"
done

tap_done
