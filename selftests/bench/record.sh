#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recorder against "trace-cmd record", for the same events and workload. With one CPU whose
# clock counts instructions, and then with four. K="KERNEL..." and JOBS=N change what is run.

set -eu
cd "$(dirname "$0")/../.."

for kernel in ${K:-6.12}; do
	echo "$kernel, one CPU; a second is 10^9 instructions"
	selftests/vm/run -k "$kernel" --load --icount -- selftests/record/cost.sh "${JOBS:-10000}"
	echo "$kernel, four CPUs"
	selftests/vm/run -k "$kernel" --load -- selftests/record/cost.sh "${JOBS:-10000}"
done
