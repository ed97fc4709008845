#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# usage: selftests/slow/kselftest.sh [RUN_KSELFTEST_OPTION...]
#
# The installed collection, under the kernel's own runner and far from the tree.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1

tap_require "make kselftest-install" make -s -j"$(nproc)" kselftest-install INSTALL_PATH="$tmp"
for file in run_kselftest.sh gpuline/config gpuline/settings; do
	tap_check "$file is installed" test -s "$tmp/$file"
done
tap_equal "every kernel test is listed" \
	"$(find selftests/kernel -name '*_test.c' -o -name '*_test.sh' | wc -l)" \
	"$(grep -c ^gpuline: "$tmp/kselftest-list.txt")"

# The checkout is hidden first. Then the modules are too, as on a kernel without them.
# shellcheck disable=SC2016
tap_require "the guest ends well" selftests/vm/run -k 6.12 --timeout 3600 --out "$tmp" -- sh -c '
	mount -t tmpfs hide "$PWD" && cd / || exit
	export PATH=/usr/bin:/bin GPULINE=
	/out/run_kselftest.sh "$@" | cat >/out/with
	mount -t tmpfs hide "/lib/modules/$(uname -r)"
	/out/run_kselftest.sh "$@" | cat >/out/without' - "$@"

# run_kselftest.sh exits 0 whatever happens, so read what it printed.
while read -r line; do
	name=${line#*selftests: gpuline: }
	case $line in
	"not ok"*) tap_fail "$name" "$(sed -n "/^# selftests: gpuline: ${name%% *}\$/,/^not ok/p" \
					"$tmp/with" | grep -v '^# ok' | tail -n 60)" ;;
	*"# SKIP") tap_skip "${name%% *}" "it skipped itself" ;;
	*) tap_ok "$name" ;;
	esac
done < <(grep -E '^(not )?ok ' "$tmp/with")
planned=$(sed -n 's/^1\.\.//p' "$tmp/with")
tap_equal "every test ran" "$planned" "$(grep -cE '^(not )?ok ' "$tmp/with")"
tap_check "some passed" grep -E '^ok [^#]*$' "$tmp/with"
tap_equal "without the modules, each skips and says why" "$planned $planned" \
	"$(grep -c '^ok .*SKIP' "$tmp/without") $(grep -c 'ko is not installed' "$tmp/without")"

tap_done
