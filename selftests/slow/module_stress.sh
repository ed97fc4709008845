#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Loading, unloading and tracing under load, on the debug kernel. Set ROUNDS for
# a shorter run, and SEED for another order.

cd "$(dirname "$0")/../.." || exit
exec selftests/vm/run -k debug --memory 2G --timeout 14400 -- \
	selftests/stream/stress "${ROUNDS:-200}" "${SEED:-1}"
