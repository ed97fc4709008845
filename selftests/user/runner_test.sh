#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The test runner must never pass a suite that is unsound.

lib=$(dirname "$0")/../lib
. "$(dirname "$0")/../lib/tap.sh"

# verdict DESC "STATUS TOTALS" RUNNER_ARG...
verdict()
{
	local output status=0

	output=$("$lib/runner" "${@:3}") || status=$?
	tap_equal "$1" "$2" "$status ${output##*$'\n'}"
}

good='good=echo ok 1 a; echo "ok 2 b # SKIP why"; echo 1..2'
one_bad="1 1 passed, 1 failed, 1 skipped"

verdict "passes and skips are counted" "0 2 passed, 0 failed, 2 skipped" -j 2 "$good" "$good"
verdict "a failure counts even if its suite exits 0" "$one_bad" "$good" 'x=echo not ok 1; echo 1..1'
verdict "a failure counts once" "$one_bad" "$good" 'x=echo not ok 1; echo 1..1; exit 1'
verdict "a silent suite fails" "$one_bad" "$good" x=true
verdict "a missing program fails" "$one_bad" "$good" "$tmp/absent"
verdict "a suite that hangs fails" "$one_bad" -t 1 "$good" 'x=sleep 100'
verdict "a missing plan fails" "1 1 passed, 1 failed, 0 skipped" 'x=echo ok 1'
verdict "a short run fails" "1 1 passed, 1 failed, 0 skipped" 'x=echo 1..2; echo ok 1'
verdict "a bad status fails" "1 1 passed, 1 failed, 0 skipped" 'x=echo 1..1; echo ok 1; exit 125'
verdict "a run that only skips fails" "1 0 passed, 0 failed, 1 skipped" \
	"x=. $lib/tap.sh; tap_skip_all why"
verdict "a description cannot forge a skip" "0 1 passed, 0 failed, 0 skipped" \
	"x=. $lib/tap.sh; tap_ok '# SKIP'; tap_done"
verdict "the helpers report failures" "1 2 passed, 2 failed, 0 skipped" \
	"x=. $lib/tap.sh; tap_check a true; tap_check b false; tap_equal c 1 1; tap_equal d 1 2
	   tap_done"
verdict "a command that fails or prints nothing fails the next check, even from a pipeline" \
	"1 2 passed, 3 failed, 0 skipped" "x=. $lib/tap.sh; tap_output true | cat; tap_ok a; tap_ok b
	   tap_output sh -c 'echo; echo c; false' | cat; tap_ok c
	   tap_output echo d; tap_ok d; tap_output true; tap_done"
verdict "a module that does not load is a failure" "1 0 passed, 1 failed, 0 skipped" \
	"x=. $lib/tap.sh; . $lib/../kernel/modules.sh; modprobe() { false; }
	   need_modules absent; tap_ok a; tap_done"
verdict "runners nest" "$one_bad" "outer=$lib/runner '$good' x=true"

tap_done
