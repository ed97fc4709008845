# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# What comes from Debian's kernel source: the debug kernels, and the kselftest
# and checkpatch files that no other package has.

fill_source()
{
	apt_use "$(default_suite)" amd64
	say "downloading the kernel's source into $cache"
	apt_download linux-source-6.12
	apt_unpack pkg
	mv pkg/usr/src/linux-source-6.12.tar.xz linux.tar.xz
	rm -r pkg
}

# unpack_source [PATTERN...]
unpack_source()
{
	local source

	source=$(cached linux-source fill_source)
	say "unpacking the kernel's source"
	tar -x -I 'xz -T0' -f "$source/linux.tar.xz" --strip-components=1 --no-same-owner \
		--wildcards --no-wildcards-match-slash "${@/#/*/}"
}

fill_kernel_tools()
{
	unpack_source tools/testing/selftests/{lib.mk,kselftest,kselftest.h,kselftest_harness.h} \
		tools/testing/selftests/run_kselftest.sh LICENSES \
		scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch,kernel-doc}
}

# configure_debug_kernel NAME
configure_debug_kernel()
{
	quietly make tinyconfig
	quietly scripts/kconfig/merge_config.sh -m .config "$vm"/{guest,debug}.config
	[ "$1" = debug ] || scripts/config --enable DRM_ETNAVIV --enable DRM_CIRRUS_QEMU
	quietly make olddefconfig
}

# fill_debug_kernel debug|builtin
#
# The two differ only in where the scheduler and the KMS helpers live. They share a
# tree, which is kept, so that the second one, or an interrupted build, costs little.
fill_debug_kernel()
{
	local tree lock

	need flex flex
	need bison bison
	need bc bc
	tree=$(cached debug-tree unpack_source)
	exec {lock}>"$tree.lock"
	flock "$lock"
	say "building the $1 kernel; the first one takes about 20 CPU-minutes"
	(
		cd "$tree" || exit
		unset MAKEFLAGS MAKELEVEL O KDIR CC CFLAGS
		configure_debug_kernel "$1"
		# The other one may have left a module of what this one has built in.
		find . -name '*.ko' -delete
		quietly nice make -j"$(nproc)" vmlinux modules
		srctree=. SRCARCH=x86 CC=gcc HOSTCC=gcc \
			scripts/package/install-extmod-build "$entry.new/kdir"
	)
	cp "$tree/.config" kdir
	take_tree "$tree"
	touch make.args
}
