# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Debian's own kernels, and the compilers they were built with.

# newest_kernel SERIES FLAVOUR
#
# Headers can be published before their signed image, so take the newest release
# that has both.
newest_kernel()
{
	local images headers

	images=$(apt_names "linux-image-.*")
	for headers in $(apt_names "linux-headers-$1\\.[0-9]+(-[0-9]+|\\+deb[0-9.+]+)-$2"); do
		if grep -qxF "${headers/headers/image}" <<<"$images"; then
			echo "${headers#linux-headers-}"
			return
		fi
	done
	die "the Debian mirror has no $2 kernel matching $1"
}

# kernel_packages RELEASE: newer kernels are split into more packages.
kernel_packages()
{
	echo "linux-image-$1"
	echo "linux-headers-$1"
	{ apt_depends "linux-image-$1"; apt_depends "linux-headers-$1"; } |
		grep -E '^linux-(base|binary|modules|headers)-[0-9]' | sort -u
}

# relocate DIR ROOT
#
# Make the programs under DIR of this cache entry run on the C library in ROOT, so
# that another release's tools need no chroot, and thus no root. Those that only
# choose a NAME.real-* to run would lose their way, and run anywhere as they are.
relocate()
{
	local lib=$2/usr/lib/x86_64-linux-gnu file

	find "$1" -type f -perm -u+x ! -name '*.so*' | sort | while read -r file; do
		cmp -s -n 4 "$file" <(printf '\177ELF') || continue
		! compgen -G "$file.real-*" >/dev/null || continue
		mv "$file" "$file.elf"
		cat >"$file" <<-EOF
			#!/bin/sh
			exec '$lib/ld-linux-x86-64.so.2' --library-path '$lib' --argv0 "\$0" \\
				'$entry/$file.elf' "\$@"
		EOF
		chmod +x "$file"
	done
}

# fill_toolchain GCC
fill_toolchain()
{
	say "downloading $1 from another Debian release, to build modules for its kernel"
	apt_download_closure "$1" libelf1 libssl3
	apt_unpack .
	relocate usr/bin "$entry"
	relocate "$(dirname "$(find usr -name cc1)")" "$entry"
}

# take_compiler SUITE ARCH KBUILD_PACKAGE
take_compiler()
{
	local gcc tools package target=x86_64-linux-gnu

	gcc=gcc-$(($(sed -n 's/^CONFIG_GCC_VERSION=//p' kdir/.config) / 10000))
	apt_use "$1" amd64
	apt_download "$3"
	apt_unpack pkg
	package=$gcc
	if [ "$2" = arm64 ]; then
		target=aarch64-linux-gnu
		package=$gcc-$target
		printf '%s\n' ARCH=arm64 "CROSS_COMPILE=$target-"
	fi >make.args
	if [ "$2" = arm64 ] && [ "$1" = "$(default_suite)" ]; then
		echo "CC=$target-gcc"
	elif [ "$1" = "$(host_suite)" ]; then
		echo "CC=$gcc"
	else
		tools=$(cached "toolchain/$1-$package" fill_toolchain "$package")
		relocate "pkg/usr/lib/$3" "$tools"
		tools=$tools/usr/bin/$target-
		printf '%s\n' "CC=$tools$gcc -B$tools" "LD=${tools}ld.bfd" \
			"OBJCOPY=${tools}objcopy"
	fi >>make.args
}

# Decompressing on the host saves an emulated guest several seconds: QEMU boots
# the ELF file through its PVH entry point.
take_image()
{
	local sectors offset length

	if ! grep -q ^CONFIG_PVH=y kdir/.config; then
		cp "$1" image
		return
	fi
	sectors=$(od -An -tu1 -j $((0x1f1)) -N1 "$1")
	read -r offset length < <(od -An -tu4 -j $((0x248)) -N8 "$1")
	# The payload ends with four bytes of size, which are not compressed data.
	dd if="$1" of=payload iflag=skip_bytes,count_bytes bs=1M status=none \
		skip=$(((sectors + 1) * 512 + offset)) count=$((length - 4))
	if grep -q ^CONFIG_KERNEL_ZSTD=y kdir/.config; then
		zstd -qdc payload >image
	else
		xz -dc payload >image
	fi
	rm payload
}

# fill_debian_kernel NAME
fill_debian_kernel()
{
	local suite series='6\.12' arch=amd64 flavour=amd64 release kbuild packages

	[ "$(uname -m)" = x86_64 ] || die "Debian's kernels need an x86-64 host; use KDIR="
	suite=$(default_suite)
	case $1 in
	6.1) suite=bookworm series='6\.1' ;;
	*latest) suite=trixie series='[0-9]+\.[0-9]+' ;;&
	rt) flavour=rt-amd64 ;;
	arm64*) arch=arm64 flavour=arm64 ;;
	esac
	apt_use "$suite" "$arch"
	release=$(newest_kernel "$series" "$flavour")
	kbuild=$(apt_depends "linux-headers-$release" | grep ^linux-kbuild)
	mapfile -t packages < <(kernel_packages "$release")

	say "downloading Linux $release into $cache"
	apt_download "${packages[@]}"
	apt_unpack pkg
	ln -s "pkg/usr/src/linux-headers-$release" kdir
	sed -i "s|/usr/src/|$entry/pkg&|" kdir/Makefile
	take_compiler "$suite" "$arch" "$kbuild"
	take_image "$(find pkg/ -name 'vmlinuz*' -type f -print -quit)"
	take_modules "pkg/usr/lib/modules/$release" "$release"
	rm -rf pkg/boot pkg/usr/lib/modules
}
