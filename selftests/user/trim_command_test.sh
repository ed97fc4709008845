#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline trim", on the project's own recordings.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/lib/decoder.sh
. "$(dirname "$0")/../lib/decoder.sh"
# shellcheck source=selftests/user/text_traces.sh
. "$(dirname "$0")/text_traces.sh"

xz -dc "$(dirname "$0")/../demo/demo.dat.xz" >"$tmp/demo.dat"
xz -dc "$(dirname "$0")/fixtures/1.0.dat.xz" >"$tmp/plain.dat"
cd "$tmp" || exit 1

stutters='.stutters[] | [.pid, .from_ns, .to_ns, .culprit]'
answer frames --json demo.dat | query -c "$stutters" >all
tap_check "the demo has stutters" test "$(wc -l <all)" -ge 2
for ((i = 1; i <= $(wc -l <all); i++)); do
	answer trim --stutter=$i demo.dat -o one.dat >/dev/null
	tap_check "stutter $i keeps its culprit" grep -Fx "$(sed -n ${i}p all)" \
		<(answer frames --json one.dat | query -c "$stutters")
done

expect "a range" 0 '^Wrote part.dat \(.*\): 0.500000 s to 1.000000 s' \
	trim --from 0.5 --to 1 demo.dat -o part.dat
start=$(answer report --json demo.dat | query .start_ns)
inside="[.jobs[] | select(.queued_ns >= $start + 5e8 and (.done_ns // infinite) <= $start + 1e9) |
	[.fence, .comm, .queued_ns, .run_ns, .done_ns]]"
tap_equal "has the jobs of that time" "$(answer jobs --json demo.dat | query -c "$inside")" \
	"$(answer jobs --json part.dat | query -c "$inside")"
expect_json "and nothing else" '[true,[],"the rest was trimmed"]' \
	'[.observed_ns <= 5e8, .warnings, .stop_reason]' report part.dat

# The events, without the names of their tasks.
events()
{
	tap_output trace-cmd report -t -i "$1" | sed -n 's/.*-\([0-9]* *\[[0-9]*\] \)/\1/p' | tr -s ' '
}

# Prints how often the host's name, and addresses as text and as numbers, are in the plain bytes.
secrets()
{
	trace-cmd convert --compression none -i "$1" -o unpacked.dat >/dev/null 2>&1 || return
	grep -ac guest unpacked.dat
	grep -aEc 'ffff[0-9a-f]{12}' unpacked.dat
	od -An -v -w4 -tx4 unpacked.dat | tr -d '\n' |
		grep -Eo '[0-9a-f]{8} ffff[89a-e][0-9a-f]{3}|[89a-e][0-9a-f]{7} ffffffff' | wc -l
}

answer trim plain.dat -o copy.dat >/dev/null
answer trim --redact plain.dat -o redacted.dat >/dev/null
tap_equal "trace-cmd reads the same events in a copy" "$(events plain.dat | md5sum)" \
	"$(events copy.dat | md5sum)"
tap_equal "and as many in a redacted one" "$(events plain.dat | wc -l)" \
	"$(events redacted.dat | wc -l)"
tap_equal "the search finds the host and addresses in a copy" 3 "$(secrets copy.dat | grep -vcx 0)"
tap_equal "and none after --redact" "0 0 0" "$(secrets redacted.dat | xargs)"
same='del(.host, .format, .findings[]?.command) | walk(if type == "object" then del(.address) else . end)'
for command in report frames jobs "why --frame" "locks --by stack"; do
	# shellcheck disable=SC2086 # a command and its options
	tap_equal "'$command' answers the same after --redact" \
		"$(answer $command --json plain.dat | query -c "$same" | md5sum)" \
		"$(answer $command --json redacted.dat | query -c "$same" | md5sum)"
done

# The host becomes "ga.me". The kernel's release has all of that, and a task its first part.
LC_ALL=C sed 's/guest/ga.me/g; s/doomed/ga-ing/g; s/-amd64/-ga.me/g' plain.dat >domain.dat
answer trim --redact domain.dat -o redacted.dat >/dev/null
expect_json "a host's name goes from tasks and from the release, with or without its domain" \
	'[true,true]' '[(.kernel | endswith("-xxxxx")), any(.clients[]; .comm == "xx-ing")]' \
	report redacted.dat
tap_check "trace-cmd dump reads the options" grep -q "4096.*Page size" \
	<(trace-cmd dump --options -i redacted.dat 2>&1)

head -c $(($(stat -c %s demo.dat) * 9 / 10)) demo.dat >cut.dat
answer trim cut.dat -o copy.dat >/dev/null 2>&1
expect "the copy of a damaged trace fails the budget for lost events" 3 'not ok . lost=0' \
	check -b lost=0 copy.dat

ln -s demo.dat link.dat
ln demo.dat twin.dat
for name in demo.dat link.dat twin.dat; do
	expect "the input is not overwritten as $name" 1 'is the input' trim demo.dat -o $name
done
# shellcheck disable=SC2094 # that is the mistake
expect "nor as standard input" 1 'is the input' trim - -o demo.dat <demo.dat
umask 022
for mode in 600 640 644; do
	chmod $mode plain.dat
	answer trim --redact plain.dat -o redacted.dat >/dev/null
	tap_equal "an input of mode $mode gives that mode" $mode "$(stat -c %a redacted.dat)"
done

frame_behind_hog 47 >text
expect "text is refused" 1 'is text' trim text -o none.dat
expect "so is a range after the end" 1 'lasts only' trim --from 1h demo.dat -o none.dat
expect "and a stutter that is not there" 1 'has only' trim --stutter=99 demo.dat -o none.dat
expect "and a filter without --stutter" 2 'only chooses' trim --comm x demo.dat -o none.dat
expect "and no output" 2 'needs -o' trim demo.dat
tap_equal "none of which leaves a file" "cannot open" \
	"$("$GPULINE" report none.dat 2>&1 | grep -o 'cannot open')"

tap_done
