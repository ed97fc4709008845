# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# The checks with which a stress test on the debug kernel ends.

# kmemleak reports an object once it is five seconds old and two scans found it unchanged.
leaks()
{
	sleep 6
	echo scan >/sys/kernel/debug/kmemleak && echo scan >/sys/kernel/debug/kmemleak &&
		cat /sys/kernel/debug/kmemleak || echo "kmemleak does not work"
}

check_debug_kernel()
{
	tap_check "lockdep watched to the end" grep -qE 'debug_locks: +1' /proc/lockdep_stats
	tap_equal "kmemleak finds nothing" "" "$(leaks 2>&1)"
}
