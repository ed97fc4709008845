#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# QEMU's virtio-gpu under the distribution's driver. Without 3D, a page flip has no fence, but the
# upload of a cursor's image does.

cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/tap.sh
. selftests/lib/decoder.sh

flips=30
flip="gpuline-flipper --driver virtio_gpu --cursors 1 --flips $flips"

tap_require "the guest records flips, with and without gpuline.ko" \
	env GPULINE_VM_MODULES=virtio-gpu selftests/vm/run -k 6.12 --device virtio-gpu-pci \
	--append drm_kms_helper.fbdev_emulation=0 --out "$tmp" -- bash -ec "
	modprobe virtio-gpu
	gpuline doctor --json >/out/doctor.json
	gpuline record -o /out/module.dat -- $flip
	$flip --flips 0 & gpuline top -b -n 2 >/out/top; kill \$!
	rmmod gpuline
	mkdir -p /run/modprobe.d && echo 'install gpuline /bin/false' >/run/modprobe.d/gpuline.conf
	gpuline record -o /out/stock.dat -- $flip
	test ! -e /sys/module/gpuline"

tap_check "doctor says what the GPU can give" holds \
	'any(.checks[]; .verdict == "ok" and (.found | test("virtio_gpu.s own events show its jobs")))' \
	"$tmp/doctor.json"
tap_check "top shows its ring" grep -q controlq "$tmp/top"
for name in module stock; do
	answer report --json "$tmp/$name.dat" >"$tmp/report"
	tap_equal "$name: the jobs are virtio-gpu's" '[["virtio_gpu","controlq"]]' \
		"$(query -c '[.rings[] | [.driver, .ring]]' "$tmp/report")"
	tap_check "$name: each cursor image has one, and all are done" \
		holds ".jobs >= $flips and .complete == .jobs and .states.done == .jobs" "$tmp/report"
done

tap_done
