#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline must refuse a display driver that lacks its work function, and a DRM core
# whose structures have another checksum. Both are made by patching a copy of a module.

cd "$(dirname "$0")/../.." || exit
[ "${1-}" = --guest ] || exec selftests/vm/run -k 6.12 -- selftests/slow/flip_refusal.sh --guest

. selftests/lib/tap.sh

tracing=/sys/kernel/tracing

# Prints gpuline's verdict, and how many of three flips it saw.
verdict()
{
	echo >$tracing/trace
	echo gpuline:flip_queue >$tracing/set_event
	gpuline-flipper --flips 3 >/dev/null
	echo "$(</sys/kernel/gpuline/display) $(grep -c ' flip_queue: ' $tracing/trace)"
}

# patched MODULE OLD NEW: loads a copy in which those bytes are replaced.
patched()
{
	LC_ALL=C sed "s/$2/$3/g" "$(modinfo -n "$1")" >"$tmp/patched.ko" && insmod "$tmp/patched.ko"
}

# logged TEXT: since the last call.
logged()
{
	dmesg -c | grep -F "gpuline: $1"
}

# crc_bytes SYMBOL: its checksum as x86 stores it, as a pattern for sed.
crc_bytes()
{
	awk -v symbol="$1" '$2 == symbol {
		for (i = 9; i > 1; i -= 2) {
			byte = substr($1, i, 2)
			printf byte == "5e" ? "\\^" : "[\\x%s]", byte
		}
	}' "/lib/modules/$(uname -r)/build/Module.symvers"
}

modprobe -a gpuline gpuline_kms || exit
patched gpuline_work 'gpuline_work\x00' 'nouveau\x00\x00\x00\x00\x00\x00'
tap_equal "a nouveau without its work function is refused, and other drivers are traced" \
	"refused 3" "$(verdict)"
tap_check "the log names the function" logged "nouveau lacks the function nv50_"
rmmod nouveau
tap_equal "it is forgotten when it goes" "ready 3" "$(verdict)"

for symbol in drm_atomic_nonblocking_commit drm_crtc_send_vblank_event; do
	rmmod gpuline
	patched gpuline "$(crc_bytes $symbol)" '\x01\x02\x03\x04'
	tap_equal "another checksum of $symbol() is refused" "refused 0" "$(verdict)"
	tap_check "the log says why" logged "the structures of drm differ"
done

tap_done
