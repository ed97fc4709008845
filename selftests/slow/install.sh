#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "make && make install" from a clone with gcc and from the tarball with clang,
# both with no network, and "make modules_install".

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh
unset O MAKEFLAGS MAKELEVEL

trace=$PWD/selftests/demo/demo.dat.xz
export GPULINE_CACHE=$tmp/cache
offline=(unshare --map-root-user --net)
if ! "${offline[@]}" true 2>/dev/null; then
	tap_skip "the builds have no network" "user namespaces are not allowed"
	offline=(env)
fi

# check_prefix NAME DIR
check_prefix()
{
	local file

	tap_equal "$1: the installed decoder works" true \
		"$(cd / && "$2/bin/gpuline" report --json "$trace" | jq '.jobs > 0')"
	for file in include/linux/gpuline.h share/man/man1/gpuline{,-record,-why}.1 \
		    share/bash-completion/completions/gpuline; do
		tap_check "$1: $file is installed" test -s "$2/$file"
	done
}

fresh_clone "$tmp/clone"
make=("${offline[@]}" make -j"$(nproc)" -C "$tmp/clone" V=1)
tap_require "clone: make" "${make[@]}" CPPFLAGS=-D_FORTIFY_SOURCE=2 CFLAGS="-O1 -Werror" \
	LDFLAGS=-Wl,-z,now
tap_check "clone: make install" "${make[@]}" install prefix="$tmp/prefix"
check_prefix clone "$tmp/prefix"
tap_equal "CPPFLAGS, CFLAGS and LDFLAGS are honoured" "fortified 0 now" "$(
	readelf -W --dyn-syms "$tmp/prefix/bin/gpuline" | grep -q printf_chk && echo -n "fortified "
	readelf -S "$tmp/prefix/bin/gpuline" | grep -c debug_info | tr '\n' ' '
	readelf -d "$tmp/prefix/bin/gpuline" | grep -q BIND_NOW && echo now)"
tap_check "make uninstall" "${make[@]}" uninstall prefix="$tmp/prefix"
tap_equal "it leaves no file" "" "$(find "$tmp/prefix" ! -type d)"

tap_check "make dist" "${make[@]}" dist
tap_equal "the clone is still clean" "" "$(git -C "$tmp/clone" status --porcelain)"
mkdir "$tmp/tarball"
tar -xf "$tmp"/clone/build/gpuline-*.tar.gz -C "$tmp/tarball" --strip-components=1
make=("${offline[@]}" make -j"$(nproc)" -C "$tmp/tarball" CC=clang WERROR=-Werror)
tap_check "tarball: make, with clang" "${make[@]}"
tap_check "tarball: make install, with DESTDIR" "${make[@]}" install DESTDIR="$tmp/a stage"
check_prefix tarball "$tmp/a stage/usr/local"
tap_check "nothing was downloaded" test ! -e "$GPULINE_CACHE"
unset GPULINE_CACHE

# shellcheck disable=SC2016
kernel=$(with_vm 'kernel_use 6.12; echo "$kernel"')
tap_check "make modules_install" make -j"$(nproc)" -C "$tmp/tarball" modules_install \
	KDIR="$kernel/kdir" INSTALL_MOD_PATH="$tmp/modules" CONFIG_DEBUG_INFO_BTF_MODULES= \
	CONFIG_MODULE_SIG_ALL=
tap_equal "modprobe would find gpuline.ko and nothing else" gpuline \
	"$(sed 's|.*/||; s|\.ko.*||' "$tmp"/modules/lib/modules/*/modules.dep)"

tap_done
