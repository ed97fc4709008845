# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
# Times commands and compares them, for the decoder's benchmarks. Source tap.sh first.

build=${O:-build}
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

# memory FIELD COMMAND...: prints the peak of a field of /proc/PID/status, in bytes.
memory()
{
	"$build/peers" "$@" 2>"$tmp/err" || tap_fail "$*" "$(<"$tmp/err")" >&2
}

# repeat COUNT COMMAND...
repeat()
{
	local i

	for ((i = 0; i < $1; i++)); do
		"${@:2}" || return
	done
}
