#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The demo, recorded afresh in a guest.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/../demo/checks.sh"

check_demo
tap_check "it leaves the guest's trace" test -s "$tmp/demo/trace.dat"

tap_done
