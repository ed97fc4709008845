#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recorder's longer tests, each in a guest of its own. K="KERNEL..." chooses the kernels.

cd "$(dirname "$0")/../.." || exit 1

suites=()
for kernel in ${K:-6.1 6.12 latest}; do
	for suite in options flight; do
		suites+=("$kernel $suite=selftests/vm/run -k $kernel -- selftests/record/$suite.sh")
	done
	suites+=("$kernel interrupt=selftests/vm/run -k $kernel -- selftests/kernel/record_interrupt_test.sh --slow")
done
exec selftests/lib/runner "${suites[@]}" \
	"arm64 pmu=selftests/vm/run -k arm64 --icount -- selftests/record/pmu.sh"
