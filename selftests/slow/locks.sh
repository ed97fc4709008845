#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The lock events under KASAN, UBSAN and lockdep, and with a hole in memory.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1

# The guest's status is 125 if its kernel warned.
tap_check "the debug kernel stays silent under lock stress, with enable, disable and unload" \
	bash -o pipefail -c "selftests/vm/run -k debug --modules --timeout 1200 -- \
		selftests/locks/stress.sh ${ROUNDS:-8} | tee $tmp/out"
tap_check "planted waits, and releases, were recorded meanwhile" \
	grep -Eq '^recorded [1-9].* and [1-9]' "$tmp/out"
tap_diag "$(tail -n 1 "$tmp/out")"

# With this much memory, the guest's linear map has a hole for a dead owner to point into.
make -s kernel-tests T=locks >&2
tap_check "an owner in an unmapped part of the linear map is unknown" \
	selftests/vm/run --memory 4G -- "${O:-build}/selftests/kernel/locks_test" \
	-r locks.drops_are_counted

tap_done
