#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The decoder keeps the structure that Documentation/architecture.rst describes. Includes are read
# from the sources, and calls from the objects that were built beside $GPULINE.

. "$(dirname "$0")/../lib/tap.sh"

objects=$(dirname "$(realpath "$GPULINE")")/obj/userspace
cd "$(dirname "$0")/../../userspace" || exit 1

# Each folder, with its subfolders, may include its own headers and those of these folders.
declare -A may_include=(
	[util]=""
	[trace]="util"
	[record]="util trace"
	[input]="util trace"
	[model]="util trace"
	[analysis]="util trace record input model"
	[output]="util trace record input model analysis"
	[cmd]="util trace record input model analysis output"
)
mapfile -t folders < <(printf '%s\n' "${!may_include[@]}" | sort)

# includes FOLDER: prints "FILE HEADER" for each include.
includes()
{
	tap_output grep -rE --include='*.[ch]' '^\s*#\s*include' "$1" |
		sed -E 's/:[^"<]*["<]([^">]*).*/ \1/'
}

# forbidden_includes FOLDER
forbidden_includes()
{
	includes "$1" | awk -v all=" ${folders[*]} " -v allowed=" $1 ${may_include[$1]} " '
		{ folder = $2; sub(/\/.*/, "", folder); folder = " " folder " " }
		$2 ~ /(^|\/)\.\.?\// || (index(all, folder) && !index(allowed, folder))'
}

# Prints "FILE SYMBOL TYPE" for each global symbol. The type is U where the file uses another's.
symbols()
(
	mapfile -t sources < <(find "${folders[@]}" -name '*.c')
	cd "$objects" && nm -A -g -P "${sources[@]/%.c/.o}" >"$tmp/nm" &&
		awk '{ sub(/\.o:$/, ".c", $1); print $1, $2, $3 }' "$tmp/nm" >"$tmp/symbols"
)

# A forked child must leave through _exit() if it cannot run its command.
exits_and_errors()
{
	awk '
	$3 != "U" || $1 ~ /^cmd\// || $1 == "util/alloc.c" { next }
	$1 == "record/host/child.c" && $2 == "_exit" { next }
	$2 ~ /^(_?[eE]xit|stderr|perror|error|v?(err|warn)x?|getopt.*)$/ { print $1, "uses", $2 }
	' "$tmp/symbols"
}

# A job's end signals its fence, and a fence's signal can end a job, so those two files count as one.
circles()
{
	# shellcheck disable=SC2016
	tap_output awk '
		$1 == "model/lifecycle.c" { $1 = "model/fence.c" }
		NR == FNR { if ($3 != "U") home[$2] = $1; next }
		$3 == "U" && $2 in home { print $1, home[$2] }' "$tmp/symbols" "$tmp/symbols" |
		sort -u | { tsort >/dev/null; } 2>&1
}

tap_equal "the folders of userspace/ are those listed here" "$(printf '%s/\n' "${folders[@]}")" \
	"$(printf '%s\n' */ | sort; find . -maxdepth 1 -name '*.[ch]')"
for folder in "${folders[@]}"; do
	tap_equal "$folder/ includes only what it may" "" "$(forbidden_includes "$folder")"
done

tap_require "every source has been compiled" symbols
tap_equal "only cmd/ and util/alloc.c exit, print errors or parse options" "" "$(exits_and_errors)"
tap_equal "no files call each other in a circle" "" "$(circles)"

tap_done
