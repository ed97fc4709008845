#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The lock events under KASAN, UBSAN and lockdep.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1

# The guest's status is 125 if its kernel warned.
tap_check "the debug kernel stays silent under lock stress, with enable, disable and unload" \
	bash -o pipefail -c "selftests/vm/run -k debug --modules --timeout 1200 -- \
		selftests/locks/stress.sh ${ROUNDS:-8} | tee $tmp/out"
tap_check "planted waits, and releases, were recorded meanwhile" \
	grep -Eq '^recorded [1-9].* and [1-9]' "$tmp/out"
tap_diag "$(tail -n 1 "$tmp/out")"

tap_done
