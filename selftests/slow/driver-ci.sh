#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The recipe in Documentation/kernel-ci.rst, as printed, for a lab of two machines:
# one whose driver works, and one whose jobs fail.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh

for block in build run merge; do
	awk -v name="ci-$block" '/^[^ ]/ { on = 0 } on; $1 == ":name:" && $2 == name { on = 1 }' \
		Documentation/kernel-ci.rst >"$tmp/$block.sh"
done

# Debian's headers come without pahole or a signing key.
kdir=$(with_vm 'kernel_use 6.12; echo "$kernel/kdir"')
tap_require "the build block" env KDIR="$kdir" ROOTFS="$tmp/rootfs" \
	MAKEFLAGS="-j$(nproc) CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_MODULE_SIG_ALL=" \
	sh -e "$tmp/build.sh"

mkdir "$tmp/lab"
tap_require "the guest ends well" selftests/vm/run -k 6.12 --out "$tmp" -- sh -c '
	modprobe gpu-sched
	export MODPROBE_OPTIONS="-d /out/rootfs" PATH=/out/rootfs/usr/bin:$PATH
	modprobe gpuline && insmod /lib/modules/"$(uname -r)"/updates/gpuline_sim.ko && cd /tmp ||
		exit
	machine()
	{
		echo $1 >/proc/sys/kernel/hostname
		WORKLOAD="gpuline-workload $2" sh /out/run.sh >/out/$1.ktap
		echo $? >/out/$1.status
		cp $1.json /out/lab
	}
	machine good "stream --jobs 200"
	machine bad errors'

tap_equal "a good driver passes" "0 5" "$(<"$tmp/good.status") $(grep -c '^ok ' "$tmp/good.ktap")"
tap_equal "failing jobs break a budget" 3 "$(<"$tmp/bad.status")"
tap_check "the KTAP names it" grep '^not ok 1 errors=0' "$tmp/bad.ktap"
tap_equal "the merged results name the machine" '[5,2,["bad"],"bad"]' "$(
	cd "$tmp/lab" && sh -e ../merge.sh |
	jq -c '[length, (.[] | select(.budget == "errors=0") | .machines, .failed, .worst.machine)]')"

tap_done
