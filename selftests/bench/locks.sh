#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What a lock wait costs in instructions, what tracing does to a lock's throughput,
# and perf's callers beside ours. K="KERNEL..." chooses the kernels for the first two.

set -eu
cd "$(dirname "$0")/../.."

for kernel in ${K:-6.1 6.12 latest}; do
	selftests/vm/run -k "$kernel" --icount --modules -- selftests/locks/cost.sh
	selftests/vm/run -k "$kernel" --icount --modules -- selftests/locks/convoy.sh
done
# Debian 12's perf reads the lock events of its own kernel.
selftests/vm/run -k 6.1 --timeout 1800 -- selftests/locks/callers.sh
