# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# What the demo must print, from a guest or from its recording. Source it after tap.sh.

# section COMMAND: the output of the demo's first run of that gpuline command.
section()
{
	awk -v command="$1" '
		$1 == "$" { shown = $3 == command && !done; done += shown; next }
		shown' "$tmp/output"
}

# shows COMMAND PATTERN...
shows()
{
	local pattern

	for pattern in "${@:2}"; do
		section "$1" | grep -qE -- "$pattern" || { section "$1"; return 1; }
	done
}

run_demo()
{
	"$(dirname "${BASH_SOURCE[0]}")/run" "$tmp/demo" >"$tmp/output" && shows frames '^[^#]'
}

check_demo()
{
	tap_require "the demo runs" run_demo
	tap_check "the game stutters three times, and is measured without markers" \
		shows frames '^game .* stuttered 3 times' ' game .* submit ' ' compositor .* flip '
	tap_check "the three planted causes are named" shows frames \
		' shader-cc .* ran for ' ' of blender .* executed for ' ' for a CPU, taken .*by hog '
	tap_check "why explains the worst, beside a typical frame" \
		shows why '^game .* stuttered .* shader-cc ' '^The late frame' '^A typical frame'
	tap_equal "the last line is the page" "The page is  $(realpath "$tmp")/demo/timeline.html" \
		"$(tail -n 1 "$tmp/output")"
	tap_check "the page exists" grep -q -i '<html' "$tmp/demo/timeline.html"
}
