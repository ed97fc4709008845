#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline timeline -o": the Perfetto file as protoc decodes it, against what
# "gpuline jobs" says of the same trace; and the limit of the page.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"

viewer=$(dirname "$0")/../viewer
output=$(dirname "$0")/../../userspace/output/timeline

# decode TRACE [OPTION...]: leave $tmp/slices and $tmp/jobs.
decode()
{
	rm -f "$tmp/slices"
	answer jobs "$@" --json >"$tmp/jobs" &&
		"$GPULINE" timeline "$@" -o "$tmp/out.pftrace" &&
		protoc -I "$output" --decode=pf.Trace perfetto.proto <"$tmp/out.pftrace" >"$tmp/text" &&
		awk -f "$viewer/slices.awk" "$tmp/text" >"$tmp/slices" &&
		! grep '^error' "$tmp/slices"
}

# pick CONDITION FIELDS: prints those fields of the matching lines of $tmp/slices, sorted.
pick()
{
	awk -F '\t' "$1 { print $2 }" "$tmp/slices" | sort
}

from_jobs()
{
	query -r "$1" "$tmp/jobs" | sort
}

# shellcheck disable=SC2016 # the dollars are awk's and jq's
check_jobs()
{
	local what=$1

	shift
	tap_check "$what: protoc decodes it, and its slices nest" decode "$@"
	tap_equal "$what: every job has a slice" "$(from_jobs '.jobs[].fence')" \
		"$(pick '$5 == "job"' '$8')"
	tap_equal "$what: a ring's track has each job's execution" \
		"$(from_jobs '.jobs[] | select(.start_ns and .done_ns) |
			"\(.fence) \(.ring) \(.start_ns) \(.done_ns)"')" \
		"$(pick '$1 == "slice" && $3 ~ /^(gfx|copy|npu|sdma|comp)[0-9_.]*$/' '$8, $3, $6, $7' |
		   grep -wFf <(from_jobs '.jobs[] | select(.start_ns and .done_ns) | .fence'))"
	tap_equal "$what: the flows are the dependencies" \
		"$(query -r '(.jobs | map({(.fence): true}) | add) as $shown | [.jobs[] | .fence as $job |
			(.deps // [])[] | select($shown[.] or startswith("900:")) | "\(.) \($job)"] |
			"\(length) flows", .[]' "$tmp/jobs" | sort)" \
		"$({ pick '$1 == "flow"' '$2, $3'; echo "$(pick '$1 == "flow"' 1 | wc -l) flows"; } | sort)"
}

# shellcheck disable=SC2016
check_context()
{
	tap_equal "rings are under their devices" \
		$'card0 (made_up) copy\ncard0 (made_up) gfx\ncard1 (made_up) npu' \
		"$(pick '$1 == "slice" && $2 ~ /^card/' '$2, $3' | uniq)"
	tap_equal "a job's phases lie inside it" $'dependency\nexecution\nhw_queue\nscheduler' \
		"$(pick '$3 ~ /^jobs on/ && $4 == 1' '$5' | uniq)"
	tap_equal "markers nest as they were written" "150 1 <i>draw</i>,150 0 frame," \
		"$(pick '$3 !~ /^frames/ && $5 ~ /frame|draw/' '$5, $4' |
		   uniq -c | awk '{ printf "%s %s %s,", $1, $3, $2 }')"
	tap_equal "lock waits, vblanks and counters are all there" "150 18 150" \
		"$(pick '$5 == "reserve_buffers" && $7 - $6 == 40000' 1 | wc -l) $(
		   pick '$5 == "vblank"' 1 | wc -l) $(pick '$3 == "triangles"' 1 | wc -l)"
	tap_equal "tasks have their states" $'running\nsleeping' \
		"$(pick '$3 == "</script><b> 300 state"' '$5' | uniq)"
}

# shellcheck disable=SC2016
check_display()
{
	"$viewer/make-game" >"$tmp/game.txt"
	tap_check "a game: protoc decodes it, and its slices nest" decode "$tmp/game.txt"
	tap_equal "a stream has a track of frames, with the stutters of 'gpuline frames' marked" \
		"$(answer frames "$tmp/game.txt" --json |
		   query -r '.stutters[] | "stutter \(.id) \(.from_ns) \(.to_ns)"'; echo 195)" \
		"$(pick '$3 ~ /^frames of game/ && $5 != "frame"' '$5, $6, $7'
		   pick '$3 ~ /^frames of game/ && $5 == "frame"' 1 | wc -l)"
	tap_equal "a flip lasts from when it was queued until it was shown" \
		"200 10003130000 10016672000" \
		"$(pick '$3 == "flips, CRTC 0 of card0"' 1 | wc -l) $(
		   pick '$5 == "flip"' '$6, $7' | head -n 1)"
	tap_equal "each flip has a flow from its job" "$(seq -f '11:%g flip' 200 | sort)" \
		"$(pick '$1 == "flow"' '$2, $3')"
	tap_equal "vblanks name their device" "vblank, CRTC 0 of card0" \
		"$(pick '$5 == "vblank"' '$3' | uniq)"
	tap_equal "fence waits that ended, and a stopped task, have their lengths" "5020000 30000000" \
		"$(pick '$5 == "wait for job 11:1"' '$7 - $6') $(pick '$5 == "stopped"' '$7 - $6')"
	tap_equal "the terminal shows a flip that waits for a long job" 1 \
		"$(answer timeline "$tmp/game.txt" --from 1.38 --to 1.55 |
		   grep -cE '^card0 CRTC 0 .*\^\.*-{30,}\^')"
	decode "$tmp/game.txt" --comm blender
	tap_equal "a filter leaves out the flips and frames of others" "0 1" \
		"$(pick '$5 ~ /flip|frame|stutter/' 1 | wc -l) $(pick '$5 == "job"' 1 | wc -l)"
}

# mode_of TRACE_MODE UMASK [INPUT]: prints the modes of a page and of a Perfetto file.
mode_of()
{
	local out

	chmod "$1" "$tmp/private.txt"
	for out in "$tmp"/mode.{html,pftrace}; do
		# shellcheck disable=SC2002 # it must be a pipe
		cat "$tmp/private.txt" |
			(umask "$2" && "$GPULINE" timeline "${3-$tmp/private.txt}" -o "$out")
		stat -c %a "$out"
	done | xargs
}

# Prints the Perfetto file as text, and then in one line the page's data.
texts_of()
{
	decode "$1" && "$GPULINE" timeline "$1" -o "$tmp/out.html" && cat "$tmp/text" &&
		sed -n '/<script id="packed"/,/<.script>/ { /</!p }' "$tmp/out.html" | base64 -d |
		python3 -c 'import sys, zlib; print(zlib.decompress(sys.stdin.buffer.read()))'
}

check_privacy()
{
	cp "$tmp/slow" "$tmp/private.txt"
	tap_equal "a file is no more readable than its trace, or than the umask allows" \
		"600 600, 640 640, 644 644, 644 644, 600 600" \
		"$(mode_of 600 022), $(mode_of 640 022), $(mode_of 644 022), $(mode_of 444 022), $(
		   mode_of 644 077)"
	tap_equal "and private if the trace came through a pipe" "600 600" "$(mode_of 644 022 -)"
	mkdir -m 755 "$tmp/tracefs"
	install -m 600 "$tmp/slow" "$tmp/tracefs/trace"
	tap_equal "or from a directory" "600 600" "$(mode_of 644 022 "$tmp/tracefs")"

	{
		cat "$tmp/slow"
		lock game-10 63 wait 3000 | sed 's/lock=[0-9a-f]*/lock=ffff888100abc000/'
		lock hog-20 64 wait 3000 | sed 's/caller=.*/caller=0xffffffff81abc000/'
		lock hog-20 68 wait 3000 | sed 's/caller=.*/caller=0xc1abc000/'
		event game-10 70 tracing_mark_write "colour 0xffff0000"
	} >"$tmp/addresses.txt"
	# shellcheck disable=SC2016
	tap_equal "both files have numbers for kernel addresses, and keep a program's own" \
		"2 0xffff0000 2 <address 1> 2 <address 2> 2 <address 3> 2 <address 4>" \
		"$(texts_of "$tmp/addresses.txt" >"$tmp/texts"
		   for lines in '$!p' '$p'; do
			sed -n "$lines" "$tmp/texts" |
				grep -oE '<address [0-9]+>|0xffff0000|abc000|c0ffee' | sort -u
		   done | LC_ALL=C sort | uniq -c | xargs)"

	{
		cat "$tmp/slow"
		event a-1 70 job_run ffff888100abc000 c1abc000 fde60000.gpu 90000000
	} >"$tmp/quoted.txt"
	tap_equal "so has a line that a warning quotes" "<address 1> <address 2> fde60000.gpu 90000000" \
		"$(texts_of "$tmp/quoted.txt" 2>/dev/null | grep -o 'job_run: .* 90000000' | cut -c10-)"
}

check_limit()
{
	local advice

	"$viewer/make-trace" 1 >"$tmp/many.txt"
	awk 'BEGIN {
		for (i = 1; i <= 250001; i++)
			printf "a-1 [000] ..... 11.%06d: job_run: dev=d ring=r sched_id=0x9 " \
			       "fence=2:%d credits_in_flight=1 flags=0x0\n", i, i
	}' >>"$tmp/many.txt"
	"$GPULINE" timeline "$tmp/many.txt" -o "$tmp/many.html" 2>"$tmp/error"
	tap_equal "past its limit the page is refused" "1 no page" \
		"$? $([ -e "$tmp/many.html" ] || echo no page)"
	tap_check "the error gives the limit" \
		grep -q '250002 jobs, and its limit is 250000; narrow' "$tmp/error"
	read -ra advice < <(grep -oE -- '--from [0-9.]+ --to [0-9.]+' "$tmp/error")
	"$GPULINE" timeline "$tmp/many.txt" -o "$tmp/many.html" "${advice[@]}" 2>/dev/null
	tap_equal "the range that it suggests fits" "0 1" "$? $(grep -ci '<html' "$tmp/many.html")"
}

# This reuses the trace of check_limit, whose timeline takes long enough to be interrupted.
check_interrupt()
{
	local pid out=$tmp/out.$1

	mkdir "$out"
	env --default-signal=INT "$GPULINE" timeline "$tmp/many.txt" -o "$out/a.pftrace" &
	pid=$!
	until [ "$(find /proc/$pid/fd -lname "$out/*" 2>/dev/null)" ] || ! kill -0 $pid 2>/dev/null; do
		sleep 0.01
	done
	kill -"$1" $pid
	wait $pid 2>/dev/null
	set -- "$1" $?
	if [ -e "$out/a.pftrace" ]; then
		tap_skip "SIG$1 leaves no file" "it had finished by then"
	else
		tap_equal "SIG$1 leaves no file" "$1 " "$(kill -l "$2") $(ls "$out")"
	fi
}

"$viewer/make-trace" 150 >"$tmp/trace.txt"
check_jobs generated "$tmp/trace.txt"
check_context
check_jobs "filtered" "$tmp/trace.txt" --dev card0 --from 20ms --to 60ms
for name in stock-7.3.txt amdgpu.dat.xz; do
	trace=${GPULINE_TRACES:-../shared/traces}/$name
	if [ -e "$trace" ]; then
		check_jobs "$name" "$trace"
	else
		tap_skip "$name" "$trace is absent"
	fi
done
printf 'game-10 [000] ..... %s\n' '10.000000: tracing_mark_write: B|10|endless' \
	'12.000000: job_run: dev=d ring=r sched_id=0x9 fence=2:1 credits_in_flight=1 flags=0x0' \
	>"$tmp/open.txt"
decode "$tmp/open.txt"
# shellcheck disable=SC2016
tap_equal "a marker that is still open lasts as long as the trace" "10000000000 12000000000" \
	"$(pick '$5 == "endless"' '$6, $7')"
sed -i -e '1a game-10 [000] ..... 11.000000: tracing_mark_write: alive' -e '1a CPU:0 [LOST 7 EVENTS]' \
	"$tmp/open.txt"
decode "$tmp/open.txt" 2>/dev/null
# shellcheck disable=SC2016
tap_equal "or until events are lost" "10000000000 11000000000" "$(pick '$5 == "endless"' '$6, $7')"
tap_equal "a job whose queueing is missing has no credits" 0 \
	"$(tap_output cat "$tmp/text" | grep -c '"credits"')"
pending_waits >"$tmp/pending.txt"
decode "$tmp/pending.txt"
# shellcheck disable=SC2016
tap_equal "a lock wait is drawn once, however often it was reported" $'pin_3000\npin_4000' \
	"$(pick '$5 ~ /^pin_/' '$5')"
check_privacy
check_display
check_limit
check_interrupt INT
tap_done
