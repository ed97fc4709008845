#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Every test of the real stack, on both of its kernels.

exec selftests/lib/runner "6.12=selftests/real/check -k 6.12" "latest=selftests/real/check -k latest"
