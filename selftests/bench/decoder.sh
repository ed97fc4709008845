#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline report" on a million made-up jobs, beside trace-cmd, libtracecmd, a
# bare walk of the pages and grep. The files are in the page cache.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh
. selftests/lib/bench.sh

jobs=1000000

"$build/tracegen" jobs=$jobs ours v6 >"$tmp/v6.dat"
"$build/tracegen" jobs=$((jobs / 10)) ours v6 >"$tmp/tenth.dat"
"$build/tracegen" jobs=$jobs ours zstd >"$tmp/zstd.dat"
"$build/tracegen" jobs=$jobs ours tracefs >"$tmp/text"
size=$(stat -c %s "$tmp/v6.dat")
text_size=$(stat -c %s "$tmp/text")
tap_diag "$("$build/peers" kbuffer "$tmp/v6.dat") events: $((size / 1000000)) MB, $((text_size / 1000000)) MB as text"
for file in v6.dat zstd.dat text; do
	tap_equal "$file has every job" $jobs "$("$GPULINE" report --json "$tmp/$file" | jq .complete)"
done

measure report 5 "$GPULINE" report "$tmp/v6.dat"
measure kbuffer 5 "$build/peers" kbuffer "$tmp/v6.dat"
measure libtracecmd 3 "$build/peers" tracecmd "$tmp/v6.dat"
measure trace-cmd 1 trace-cmd report -i "$tmp/v6.dat"
measure "report, a tenth" 5 "$GPULINE" report "$tmp/tenth.dat"
measure "report, zstd" 5 "$GPULINE" report "$tmp/zstd.dat"
measure "libtracecmd, zstd" 2 "$build/peers" tracecmd "$tmp/zstd.dat"
measure "report, text" 5 "$GPULINE" report "$tmp/text"
measure "grep -c" 5 grep -c job_done "$tmp/text"

ratio "trace-cmd over report" "${wall[trace-cmd]}" "${wall[report]}" '>=' 15
ratio "report over the page walk (the aim is 2)" "${wall[report]}" "${wall[kbuffer]}"
ratio "libtracecmd over report, from zstd" "${wall[libtracecmd, zstd]}" "${wall[report, zstd]}" '>=' 4
ratio "text, in MB/s per core" "$text_size / 1000" "${cpu[report, text]}" '>=' 200
ratio "grep -c, in MB/s per core" "$text_size / 1000" "${cpu[grep -c]}"
ratio "text over grep -c, per core (the aim is 4)" "${cpu[report, text]}" "${cpu[grep -c]}" '<=' 6
ratio "ten times the jobs, in time" "${wall[report]}" "${wall[report, a tenth]}" '<=' 12

ratio "bytes a job beyond the mapped file" "$(memory RssAnon "$GPULINE" report "$tmp/v6.dat")" \
	$jobs '<=' 200

# Most of a small trace is the kernel's symbols, so this takes a real one.
small=${GPULINE_TRACES:-../shared/traces}/stock-7.3.dat
if [[ -r $small ]]; then
	measure "small, 20 reports" 3 repeat 20 "$GPULINE" report "$small"
	measure "small, 20 trace-cmds" 1 repeat 20 trace-cmd report -i "$small"
	ratio "a small trace, report over trace-cmd" "${wall[small, 20 reports]}" \
		"${wall[small, 20 trace-cmds]}" '<=' 0.25
else
	tap_skip "a small trace" "no $small; set GPULINE_TRACES"
fi

tap_done
