#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The help, the completion and the man pages all describe the options that the program has.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
# shellcheck source=userspace/gpuline.bash
. userspace/gpuline.bash

# completions WORD...
completions()
{
	COMP_WORDS=("$GPULINE" "$@")
	COMP_CWORD=$#
	_gpuline
	printf '%s\n' "${COMPREPLY[@]}" | sort
}

# Both of these print lines such as "-o --output FILE".
help_options()
{
	answer "$1" --help | sed -n '/^Options:/,$ { /^ *-/ { s/^ *//; s/  .*//; s/,//; p } }' | sort
}

man_options()
{
	local page=Documentation/man/gpuline-$1.rst

	# shellcheck disable=SC2046
	sed -n 's/^\.\. option:: //p' "$page" $(sed -n 's|^\.\. include:: |Documentation/man/|p' "$page") |
		sed 's/^\(-.\)[^,]*, /\1 /' | sort
}

# The option may take the next word as its value. The parser refuses the one after in any case,
# so no command gets to run, and none can start to trace this machine.
unknown_options()
{
	local option

	for option in $(completions "$1" --); do
		"$GPULINE" "$1" "$option" --refused --refused 2>&1 | grep "has no option '$option'"
	done
}

commands=$(completions "")
tap_equal "every command has a man page" "$commands" \
	"$(basename -s .rst Documentation/man/gpuline-*.rst | sed 's/^gpuline-//' | sort)"
tap_equal "and is listed in the first" "$commands" \
	"$(sed -n '/^COMMANDS/,/^CONVENTIONS/p' Documentation/man/gpuline.rst | grep -x '[a-z]\+' | sort)"

for command in $commands; do
	options=$(help_options "$command")
	tap_equal "$command: the man page has the options of the help" "$options" \
		"$(man_options "$command")"
	tap_equal "$command: so does the completion" \
		"$(grep -o -e '--[a-z0-9-]*' <<<"$options" | sort)" "$(completions "$command" --)"
	tap_equal "$command: the program takes them all" "" "$(unknown_options "$command")"
	tap_check "$command: the help fits in 100 columns" \
		test "$(answer "$command" --help | wc -L)" -le 100
done

tap_done
