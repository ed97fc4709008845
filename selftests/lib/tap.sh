# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# TAP output for shell tests. Source it, report each result, and end with
# tap_done. The plan comes last, so the runner fails a test that dies early.
# $tmp is a private directory; it is removed at exit, after the tap_at_exit hooks.

tap_count=0
tap_failed=0
tap_hooks=()
tmp=$(mktemp -d "${TMPDIR:-/tmp}/gpuline-test.XXXXXX") || exit 1
tap_faults=$tmp/.tap_faults

tap_cleanup()
{
	local i

	for ((i = ${#tap_hooks[@]} - 1; i >= 0; i--)); do
		eval "${tap_hooks[i]}"
	done
	rm -rf "$tmp"
}
trap tap_cleanup EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

# tap_at_exit CODE: run CODE at exit, last registered first.
tap_at_exit()
{
	tap_hooks+=("$1")
}

# tap_diag TEXT: print TEXT as comment lines.
tap_diag()
{
	printf '%s\n' "$*" | sed 's/^/# /'
}

# A '#' would start a directive, and a newline another result.
tap_result()
{
	local desc=${2//$'\n'/ }

	tap_count=$((tap_count + 1))
	printf '%s %d %s%s\n' "$1" "$tap_count" "${desc//\#/\\#}" "${3:+ # $3}"
}

# tap_ok DESC: passes, unless a command under tap_output has failed since the last result.
tap_ok()
{
	if [ -s "$tap_faults" ]; then
		tap_fail "$1"
	else
		tap_result ok "$1"
	fi
}

# tap_fail DESC [DETAIL]
tap_fail()
{
	tap_failed=$((tap_failed + 1))
	[ ! -s "$tap_faults" ] || tap_diag "$(<"$tap_faults")"
	: >"$tap_faults"
	[ -z "${2-}" ] || tap_diag "$2"
	tap_result "not ok" "$1"
}

# tap_skip DESC WHY
tap_skip()
{
	tap_result ok "$1" "SKIP $2"
}

# tap_check DESC COMMAND...: pass if COMMAND succeeds; its output shows only if not.
tap_check()
{
	local tap_desc=$1 tap_log=$tmp/.tap_check tap_status=0

	shift
	"$@" >"$tap_log" 2>&1 || tap_status=$?
	if [ "$tap_status" -eq 0 ]; then
		tap_ok "$tap_desc"
	else
		tap_fail "$tap_desc" "status $tap_status from: $*"$'\n'"$(tail -n 60 "$tap_log")"
	fi
}

# tap_require DESC COMMAND...: tap_check, but there is no point in going on if it fails.
tap_require()
{
	local tap_before=$tap_failed

	tap_check "$@"
	[ "$tap_failed" -eq "$tap_before" ] || tap_done
}

# tap_output COMMAND...: runs COMMAND for its output. If it fails or prints nothing, the next result
# is a failure. That goes through a file, because a pipeline or $(...) would lose the status.
tap_output()
{
	local tap_text tap_status=0

	tap_text=$("$@") || tap_status=$?
	[ "$tap_status" -eq 0 ] || echo "status $tap_status from: $*" >>"$tap_faults"
	[ -n "$tap_text" ] || { echo "no output from: $*" >>"$tap_faults"; return 1; }
	printf '%s\n' "$tap_text"
	return "$tap_status"
}

# tap_equal DESC EXPECTED ACTUAL
tap_equal()
{
	if [ "$2" = "$3" ]; then
		tap_ok "$1"
	elif [[ $2$3 == *$'\n'* ]]; then
		tap_fail "$1" "$(diff -u --label expected --label actual - <(echo "$3") <<<"$2" |
				 head -n 60)"
	else
		tap_fail "$1" "expected: $2"$'\n'"  actual: $3"
	fi
}

# tap_skip_all WHY: end with kselftest's skip status.
tap_skip_all()
{
	echo "1..0 # SKIP $1"
	exit 4
}

# tap_done: print the plan, and exit with the verdict.
tap_done()
{
	[ ! -s "$tap_faults" ] || tap_fail "the commands after the last result succeed"
	echo "1..$tap_count"
	exit $((tap_failed > 0 || tap_count == 0))
}

echo "TAP version 13"
