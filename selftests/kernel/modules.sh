# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Source this file after tap.sh.

# need_modules MODULE...: loads them. If one does not load, the test fails and ends.
need_modules()
{
	local module error

	for module; do
		[ -d "/sys/module/$module" ] || error=$(modprobe "$module" 2>&1) || {
			tap_fail "the module $module loads" "$error"
			tap_done
		}
	done
}

# unload_modules MODULE...: those of them that are loaded.
unload_modules()
{
	local module

	for module; do
		[ ! -e "/sys/module/$module/initstate" ] || rmmod "$module" || return
	done
}
