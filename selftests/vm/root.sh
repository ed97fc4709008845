# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# A guest's userspace: its initramfs, and a root for one that cannot run the
# host's programs. That root is also the sysroot for cross-compiling.

readonly ROOT_PACKAGES="base-files base-passwd bash busybox-static coreutils dash diffutils
	findutils grep gzip jq kmod libc-bin linux-perf mawk mount ncurses-base ncurses-bin procps
	sed tar tmux trace-cmd util-linux xz-utils zstd libc6-dev libdrm-dev"

is_foreign()
{
	[ "$arch" = arm64 ] && [ "$(uname -m)" != aarch64 ]
}

# fill_root SUITE PACKAGE...
fill_root()
{
	local link

	apt_use "$1" "$arch"
	say "downloading a root of Debian $1 for $arch into $cache"
	apt_download_closure "${@:2}"
	apt_unpack .
	# The linker would follow an absolute link out of the sysroot.
	find usr/lib -type l -lname '/*' | while read -r link; do
		ln -sfnr ".$(readlink "$link")" "$link"
	done
	# The little that maintainer scripts would have done
	ln -s mawk usr/bin/awk
	cp usr/share/base-passwd/passwd.master etc/passwd
	cp usr/share/base-passwd/group.master etc/group
}

# Print the directory that the guest has for its root.
guest_root()
{
	local packages

	if ! is_foreign; then
		echo /
		return
	fi
	packages="$ROOT_PACKAGES $("$top/scripts/packages" --names libraries)"
	# shellcheck disable=SC2086
	cached "root/$arch-$(digest <<<"$packages")" fill_root "$(default_suite)" $packages
}

fill_initramfs()
{
	local busybox module

	busybox=$(command -v busybox)
	! is_foreign || busybox=$(guest_root)/bin/busybox
	! ldd "$busybox" >/dev/null 2>&1 ||
		die "$busybox is linked dynamically; install busybox-static"
	mkdir -p files/{bin,dev,modules,proc,sys}
	cp "$busybox" files/bin/busybox
	ln -s busybox files/bin/sh
	cp "$vm/init" files
	# shellcheck disable=SC2086
	modprobe -C /dev/null -d "$kernel" -S "$release" -q --show-depends -a $BOOT_MODULES |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' | while read -r module; do
		cp "$module" files/modules
		echo "${module##*/}"
	done >files/modules/order
	(cd files && find . | busybox cpio -o -H newc 2>/dev/null) >initramfs
	rm -r files
}

guest_initramfs()
{
	local dir

	need busybox busybox-static
	dir=$(cached "${kernel#"$cache"/}/boot-$(digest "$vm/init")" fill_initramfs)
	echo "$dir/initramfs"
}
