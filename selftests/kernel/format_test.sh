#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The running kernel's format files, events.abi and the manual must describe the
# same events. Each is reduced to sorted lines of "EVENT FIELD TYPE".

here=$(dirname "$0")
top=$here/../..
. "$here/../lib/tap.sh"

events=/sys/kernel/tracing/events/gpuline

# live FORMAT_FILE...; also checks that a type has the size and sign of its name.
live()
{
	awk -F '[\t:;]+' '
		$1 == "name" { event = $2; sub(/^ /, "", event) }
		$2 == "field" && $3 !~ / common_/ {
			field = type = $3
			sub(/.* /, "", field)
			sub(/ [^ ]*$/, "", type)
			if (sub(/^__data_loc /, "", type))
				sub(/^char\[\]$/, "string", type)
			else if (type == "const void *")
				type = "pointer"
			else if (type != ($9 ? "s" : "u") 8 * $7)
				type = type "(size:" $7 ",signed:" $9 ")"
			print event, field, type
		}' "$@" | sort
}

committed()
{
	awk '/^[a-z]/ { print $1, $2, $3 }' "$here/events.abi" | sort
}

# The terms of the definition list in each DOC comment that a page pulls in.
documented()
{
	local shown

	shown=$(grep -x '[a-z_]\+' "$top"/Documentation/events.rst | tr '\n' ' ')
	awk -v shown=" $shown" '
		/^ \* DOC: / { event = index(shown, " " $3 " ") ? $3 : "" }
		/^ \*\// { event = "" }
		event && term && /^ \*\t/ {
			gsub(/[*`,]/, "", term)
			for (i = split(term, word, " "); i > 1; i -= 2) {
				array = sub(/\[\]$/, "", word[i]) ? "[]" : ""
				print event, word[i], word[i - 1] array
			}
		}
		{ term = /^ \* ``.*``$/ ? $0 : "" }' "$top"/include/trace/events/*.h | sort
}

# notices DESC SED_SCRIPT: that change to job_done must not pass for the real thing.
notices()
{
	sed "$2" $events/job_done/format >"$tmp/format"
	tap_check "$1" test "$(live "$tmp/format")" != "$job_done"
}

undescribed_files()
{
	printf '%s\n' /sys/kernel/gpuline/* /sys/module/gpuline/parameters/* |
		grep -vxFf <(sed -n 's/^What:\s*//p' "$top"/Documentation/ABI/*/*)
}

modprobe gpuline || exit 1
live=$(live $events/*/format)
job_done=$(grep '^job_done ' <<<"$live")

tap_equal "the kernel's events are those of events.abi" "$(committed)" "$live"
tap_equal "the manual describes every field, and no other" "$live" "$(documented)"

notices "a removed field would fail" '/ hw_seqno;/d'
notices "a renamed field would fail" 's/ error;/ errno;/'
notices "a retyped field would fail" 's/s32 error;/u32 error;/'
notices "a resized field would fail" '/ error;/s/size:4/size:8/'

tap_equal "the module's ABI version is the header's" \
	"$(sed -n 's/^#define GPULINE_ABI_VERSION //p' "$top/include/uapi/linux/gpuline.h")" \
	"$(cat /sys/kernel/gpuline/abi_version)"
tap_equal "every sysfs file and parameter has an ABI entry" "" "$(undescribed_files)"

tap_done
