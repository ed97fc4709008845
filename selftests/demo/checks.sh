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
	"$(dirname "${BASH_SOURCE[0]}")/run" "$tmp/demo" >"$tmp/output" && shows report '^[^#]'
}

check_demo()
{
	tap_require "the demo runs" run_demo
	tap_check "the report has both GPUs and the three programs" \
		shows report gpuline_sim.0 gpuline_sim.1 game compositor blender
	tap_check "the timeline shows the hog executing and the compositor waiting" \
		shows timeline 'blender.*####' 'compositor.*----'
	tap_check "why names the hog" shows why "^compositor's job .* of blender "
	tap_equal "the last line is the page" "The page is  $(realpath "$tmp")/demo/timeline.html" \
		"$(tail -n 1 "$tmp/output")"
	tap_check "the page exists" grep -q -i '<html' "$tmp/demo/timeline.html"
}
