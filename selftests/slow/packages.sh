#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The Debian packages: build them, and use them in a guest with a bare root and
# the distribution's own kernel. The second half takes minutes, since DKMS
# compiles the module on an emulated CPU.
# shellcheck disable=SC2016

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh

suite=$(with_vm host_suite)
case $suite in
bookworm) name=6.1 ;;
trixie) name=6.12 ;;
*) tap_skip_all "this is neither Debian 12 nor Debian 13" ;;
esac

fresh_clone "$tmp/gpuline"
tap_require "dpkg-buildpackage" env -u O -u MAKEFLAGS -C "$tmp/gpuline" dpkg-buildpackage -us -uc
tap_check "lintian finds no error" lintian --allow-root --fail-on error "$tmp"/*.changes

tap_require "the test GPU builds" selftests/vm/build -k $name
modules=$(echo "${O:-build}/vm/$name/lib/modules/"*)
release=${modules##*/}
mkdir "$tmp"/{in,out,root}
cp "$tmp"/gpuline{,-dkms}_*.deb "$modules/updates/gpuline_sim.ko" "${O:-build}/gpuline-workload" \
	"$tmp/in"
cp -r "$modules" "$tmp/in/modules"
rm -r "$tmp"/in/modules/{updates,build}

# In the chroot: kernels arrive after the package. It ends with only the dependencies.
cat >"$tmp/in/prepare" <<'EOF'
set -e
cd /opt
export DEBIAN_FRONTEND=noninteractive
apt-get install -y ./*.deb
apt-mark showauto | xargs apt-mark manual
[ "$2" = trixie ] || cp -r modules "/lib/modules/$1"
apt-get install -y "linux-headers-$1"
mkdir out
dkms status >out/status
mkdir -p /lib/modules/5.10.0-1-amd64/build/include
dkms build "$(dkms status | cut -d, -f1)" -k 5.10.0-1-amd64 >out/old 2>&1 || echo "status $?" >>out/old
rm -r /lib/modules/5.10.0-1-amd64
dpkg --purge gpuline gpuline-dkms
EOF
unpack_root()
{
	set -o pipefail
	bare_root "$suite" - --customize-hook="sync-in $tmp/in /opt" \
		--customize-hook='mkdir -p "$1/lib/modules"' \
		--customize-hook="chroot \"\$1\" sh /opt/prepare $release $suite" |
		tar -x -C "$tmp/root" --exclude=./dev/*
}
tap_require "a bare root" unpack_root
tap_check "DKMS builds for a kernel that is installed later" \
	grep -F "$release, x86_64: installed" "$tmp/root/opt/out/status"
tap_check "DKMS skips a kernel that is too old, saying so" \
	grep -zE 'gpuline.*BUILD_EXCLUSIVE.*status 77' "$tmp/root/opt/out/old"

cat >"$tmp/root/opt/use" <<'EOF'
step()
{
	name=$1
	shift
	"$@" >/out/$name 2>&1
	echo $? >/out/$name.status
}
cd /tmp
step install dpkg -i /opt/gpuline_*.deb /opt/gpuline-dkms_*.deb
step load modprobe -v gpuline
modprobe gpu-sched
insmod /opt/gpuline_sim.ko
step doctor gpuline doctor
step record gpuline record -- /opt/gpuline-workload why-ring
step why gpuline why
rmmod gpuline_sim gpuline
step purge dpkg --purge gpuline gpuline-dkms
find /etc /usr /var -path '/usr/src/linux-*' -prune -o -iname '*gpuline*' -print >/out/left
grep gpuline /lib/modules/*/modules.dep >>/out/left
exit 0
EOF
tap_require "the guest ends well" selftests/vm/run -k $name --root "$tmp/root" --out "$tmp/out" \
	--memory 2G --timeout 3600 -- sh /opt/use

# step NAME PATTERN DESC
step()
{
	if [ "$(<"$tmp/out/$1.status")" = 0 ] && grep -qE "$2" "$tmp/out/$1"; then
		tap_ok "$3"
	else
		tap_fail "$3" "$(tail -n 40 "$tmp/out/$1")"
	fi
}
step install "Building initial module" "the packages install, and DKMS builds the module"
step load "updates/dkms/gpuline.ko" "it loads"
step doctor . "gpuline doctor"
step record trace.dat "gpuline record"
step why execution "gpuline why"
step purge "Removing gpuline-dkms" "the packages are removed"
tap_equal "nothing is left behind" "" "$(cat "$tmp/out/left" 2>&1)"

tap_done
