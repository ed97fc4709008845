#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# No check of the decoder may pass if the decoder prints nothing and exits with 0.
# Where one does, use the helpers in selftests/lib/decoder.sh.

. "$(dirname "$0")/../lib/tap.sh"

# These have checks of the sources, the manual or the test runner, which need no decoder.
exempt=" layers manual module_headers runner silent_decoder "

for script in "$(dirname "$0")"/*_test.sh; do
	name=$(basename "$script" _test.sh)
	[[ $exempt != *" $name "* ]] || continue
	GPULINE=$(type -P true) "$script" >"$tmp/results" 2>/dev/null
	case $? in
	0) tap_fail "$name fails with a silent decoder" "it exited with 0" ;;
	4) tap_skip "$name fails with a silent decoder" "it is skipped here" ;;
	*) tap_equal "$name fails with a silent decoder" "" \
		"$(grep '^ok ' "$tmp/results" | grep -v '# SKIP')" ;;
	esac
done

tap_done
