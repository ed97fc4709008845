#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The command line that all commands share, and report, jobs and timeline on a recorded trace.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"

xz -dc selftests/demo/marked.dat.xz >"$tmp/trace.dat"
cd "$tmp" || exit 1

# refused DESC STATUS PATTERN ARG...: the only output must be one line of error that matches.
refused()
{
	local status=0

	"$GPULINE" "${@:4}" >out 2>err || status=$?
	tap_equal "$1" "$2 0 1 1" "$status $(wc -c <out) $(wc -l <err) $(grep -c -e "$3" err)"
}

refused "an unknown command" 2 "no command 'frob'" frob
refused "an unknown option" 2 "no option '--frob'; see 'gpuline jobs --help'" jobs --frob
refused "an abbreviated option" 2 "no option '--js'; write --json in full" jobs --js
refused "one with a value" 2 "no option '--fr'; write --from" jobs -n 1 --fr 1
refused "one with its value attached" 2 "no option '--fr'; write --from" jobs --fr=1
refused "no rows" 2 "--top takes a whole number above zero" jobs --top 0
refused "a width for a file" 2 "--output and --width exclude" timeline -w 80 -o x.html
refused "a job and a frame" 2 "a job and --frame exclude" why --frame 18:43
refused "a frame in the place of the file" 1 "write --frame='vblank'" why --frame vblank
refused "a missing value" 2 "--from needs a value" jobs --from
refused "a bad time" 2 "--from takes a time.*'soon'" jobs --from soon
refused "a range that runs backwards" 2 "later than --to" report --from 2 --to 1
refused "two formats" 2 "exclude each other" report --json --csv
refused "two files" 2 "does not expect 'b'" report a b
refused "an unknown state" 2 "--state takes some of" jobs --state done,lost
refused "an unknown suffix" 2 "ends in .html or .pftrace" timeline -o x.png
refused "a missing file" 1 "absent.dat" report absent.dat
refused "a directory that does not exist" 1 "cannot write no/x.html" timeline -o no/x.html
echo old >old.html
(ulimit -f 8 && trap '' XFSZ && exec "$GPULINE" timeline -o old.html) 2>err
tap_equal "a page that does not fit leaves the old one, and no temporary file" \
	"1 1 old old.html" \
	"$? $(grep -c 'cannot write old.html: File too large' err) $(cat old.html) $(echo old.html*)"
for words in jobs "jobs --help" --help --version; do
	# shellcheck disable=SC2086
	"$GPULINE" $words >/dev/full 2>err
	tap_equal "$words, to a full disk" "1 1" "$? $(grep -c 'cannot write to standard output' err)"
done
tap_check "a filter beside a named job is said to do nothing" \
	grep -q 'warning: .* no effect on 18:43' <(answer why 18:43 --comm game 2>&1)

answer jobs --json >jobs.json
answer report --json >report.json
count=$(query '.jobs | length' jobs.json)

tap_check "the trace has jobs to test with" test "$count" -gt 100
tap_check "-i, an operand, standard input and the default read the same" \
	cmp <(cat jobs.json jobs.json jobs.json) \
	<(answer jobs --json -i trace.dat; answer jobs trace.dat --json
	  answer jobs --json - <trace.dat)
tap_equal "text, CSV and the report have as many jobs" "$((count + 1)) $((count + 1)) $count" \
	"$(answer jobs | wc -l) $(answer jobs --csv | wc -l) $(query .jobs report.json)"
tap_equal "CSV has the keys of the JSON" "$(query -r '.jobs[0] | keys_unsorted | join(",")' jobs.json)" \
	"$(answer jobs --csv | sed -n 1p)"
tap_equal "the report's CSV has its rings and clients" \
	"$(query '1 + (.rings + .clients | length)' report.json)" "$(answer report --csv | wc -l)"
tap_check "phases add up to the latency" holds '[.jobs[] | select(.ready_ns and .execution_ns)] |
	length > 100 and
	all(.dependency_ns + .scheduler_ns + .hw_queue_ns + .execution_ns == .latency_ns)' jobs.json
tap_equal "busy time is the sum of execution" "$(query '[.jobs[].execution_ns] | add' jobs.json)" \
	"$(query '[.rings[].busy_ns] | add' report.json)"

# picks DESC JQ-CONDITION OPTION...: the options must select the same jobs as the condition.
picks()
{
	local expected

	expected=$(query -c --argjson t "$(query .start_ns report.json)" \
		"[.jobs[] | select($2) | .fence]" jobs.json)
	[ "$expected" != "[]" ] || expected="at least one job"
	tap_equal "$1" "$expected" "$(answer jobs --json "${@:3}" | query -c '[.jobs[].fence]')"
}

pid=$(query '.jobs[-1].pid' jobs.json)
picks "--comm" '.comm == "blender"' --comm 'blend*'
picks "--pid" ".pid == $pid" --pid "$pid"
picks "--dev and --ring" '.dev == "gpuline_sim.1" and .ring == "gfx"' --dev '*.1' --ring gfx
# shellcheck disable=SC2016
picks "--from and --to" '.done_ns >= $t + 6e8 and .queued_ns <= $t + 1e9' --from 600ms --to 1
tap_equal "--sort and --top" "$(query -c '[.jobs[].latency_ns] | sort | reverse[:3]' jobs.json)" \
	"$(answer jobs --json -s latency -n 3 | query -c '[.jobs[].latency_ns]')"
tap_check "a filter that leaves nothing says so" \
	holds '.jobs == [] and (.warnings[0] | test("matches the filter"))' \
	<(answer jobs --json --comm nobody 2>/dev/null)

for width in 40 80 200; do
	COLUMNS=$width answer timeline >"timeline.$width"
	tap_equal "the timeline's lanes fill $width columns" "$width" \
		"$(sed '/^$/,$d' "timeline.$width" | wc -L)"
done
tap_equal "narrow labels still tell the rings apart" "$(query '.rings | length' report.json)" \
	"$(sed '/^$/,$d' timeline.40 | grep -v '^ ' | cut -c1-13 | sort -u | wc -l)"
tap_equal "the key explains the rings' lanes" 1 "$(grep -c '^Rings: .* a under half.* \. idle$' timeline.200)"
tap_equal "it has a lane for each ring and a row for each client" \
	"$(query '2 + (.rings + .clients | length)' report.json)" "$(sed '/^$/,$d' timeline.200 | wc -l)"
tap_check "it shows the hog executing" grep -q '^  B blender .*##' timeline.200
tap_check "and the compositor waiting" grep -q '^  C compositor .*--' timeline.200
tap_equal "there is no colour off a terminal" 0 "$(answer timeline | grep -c $'\e')"

"$OLDPWD/selftests/viewer/make-trace" 60 >failures.txt
tap_equal "the report's JSON has the jobs that failed" "[-5,-5]" \
	"$(answer report --json failures.txt | query -c '[.failed_jobs[].error]')"
sed '200i CPU:0 [LOST 7 EVENTS]' failures.txt >lossy.txt
tap_equal "the report says what a share is of, once events are missing" "0 1" \
	"$(answer report failures.txt | grep -c '^SHARE is of') $(
	   answer report lossy.txt 2>/dev/null | grep -c '^SHARE is of')"

ring="dev=card0 ring=gfx sched_id=0x1"
printf 'game-10 [000] ..... %s\n' "10.000000: job_run: $ring fence=2:1 credits_in_flight=1 flags=0x0" \
	"10.000001: job_done: $ring fence=2:1 error=0 hw=1:1 flags=0x0" \
	"10.000002: job_run: $ring fence=2:2 credits_in_flight=1 flags=0x0" \
	"11.000000: ring_timeout: $ring" "13.000000: tracing_mark_write: later" >hung.txt
tap_check "a hang is followed only as far as the trace goes" \
	grep -q 'hung; it had not ended when the trace did' <(answer report hung.txt)

tap_done
