#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Loading and unloading during flips, on the debug kernel. Set ROUNDS for a shorter run.

cd "$(dirname "$0")/../.." || exit
exec selftests/vm/run -k debug --memory 2G --timeout 14400 -- \
	selftests/stream/flip_stress "${ROUNDS:-200}"
