#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Where no guest can boot, the demo says so and decodes a recording instead.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/../demo/checks.sh"

KDIR=$tmp/no-kernel check_demo
tap_check "it says that no guest booted" grep -q "^No guest can boot" "$tmp/output"

tap_done
