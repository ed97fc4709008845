#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline report" on a million made-up jobs, beside trace-cmd, libtracecmd, a
# bare walk of the pages and grep. The files are in the page cache.

cd "$(dirname "$0")/../.." || exit
. selftests/lib/tap.sh

build=${O:-build}
jobs=1000000
declare -A wall cpu

# measure NAME RUNS COMMAND...: the least elapsed time and CPU time, in ms.
measure()
{
	local name=$1 runs=$2 TIMEFORMAT='%3R %3U %3S' times real user system

	shift 2
	while ((runs--)); do
		# grep stops at its first match if it writes to /dev/null.
		[[ $1 == grep ]] && out=$tmp/count || out=/dev/null
		times=$({ time "$@" >"$out" 2>"$tmp/err"; } 2>&1) || tap_fail "$*" "$(<"$tmp/err")"
		read -r real user system <<<"${times//[.,]/}"
		real=$((10#$real)) user=$((10#$user + 10#$system))
		((real < ${wall[$name]:-real + 1})) && wall[$name]=$real
		((user < ${cpu[$name]:-user + 1})) && cpu[$name]=$user
	done
	tap_diag "$(printf '%-22s %6d ms, %6d ms of CPU' "$name" "${wall[$name]}" "${cpu[$name]}")"
}

# ratio DESCRIPTION A B [RELATION LIMIT]
ratio()
{
	local value

	value=$(awk "BEGIN { printf \"%.2f\", $2 / $3 }")
	if (($# == 3)); then
		tap_diag "$1: $value"
	else
		tap_check "$1: $value $4 $5" awk "BEGIN { exit !($value $4 $5) }"
	fi
}

twenty_times()
{
	local i

	for ((i = 0; i < 20; i++)); do
		"$@" || return
	done
}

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
measure "report, text" 2 "$GPULINE" report "$tmp/text"
measure "grep -c" 2 grep -c job_done "$tmp/text"

ratio "trace-cmd over report" "${wall[trace-cmd]}" "${wall[report]}" '>=' 12
ratio "report over the page walk (the aim is 3)" "${wall[report]}" "${wall[kbuffer]}"
ratio "libtracecmd over report, from zstd" "${wall[libtracecmd, zstd]}" "${wall[report, zstd]}" '>=' 4
ratio "text, in MB/s per core" "$text_size / 1000" "${cpu[report, text]}" '>=' 200
ratio "grep -c, in MB/s per core" "$text_size / 1000" "${cpu[grep -c]}"
ratio "ten times the jobs, in time" "${wall[report]}" "${wall[report, a tenth]}" '<=' 12

command time -f %M -o "$tmp/kib" "$GPULINE" report "$tmp/v6.dat" >/dev/null
ratio "bytes a job beyond the mapped file" "($(<"$tmp/kib") * 1024 - $size)" $jobs '<=' 200

# Most of a small trace is the kernel's symbols, so this takes a real one.
small=${GPULINE_TRACES:-../shared/traces}/stock-7.3.dat
if [[ -r $small ]]; then
	measure "small, 20 reports" 3 twenty_times "$GPULINE" report "$small"
	measure "small, 20 trace-cmds" 1 twenty_times trace-cmd report -i "$small"
	ratio "a small trace, report over trace-cmd" "${wall[small, 20 reports]}" \
		"${wall[small, 20 trace-cmds]}" '<=' 0.25
else
	tap_skip "a small trace" "no $small; set GPULINE_TRACES"
fi

tap_done
