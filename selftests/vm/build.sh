# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# Building the modules and programs for the kernel in use.

# The top of the tree, and each directory of selftests/ with a Kbuild.
module_sources()
(
	cd "$top" || exit
	shopt -s nullglob
	set -- selftests/*/Kbuild
	find Kbuil[d] kerne[l] includ[e] COPYING "${@%/*}" -type f \
		! -name '.*' ! -name '*.*o' ! -name '*.mod' ! -name '*.mod.c' ! -name modules.order \
		! -name features.h
)

# link_sources DIR FILE...
#
# Before 6.13 kbuild can only build beside the sources, so each kernel gets a
# tree of links. One Kbuild above it builds all the modules in one pass.
link_sources()
(
	local dir=$1 file

	shift
	mkdir -p "$dir/src"
	cd "$top" || exit
	find "$dir/src" -type l -delete
	for file; do
		[[ $file != */* ]] || [ -d "$dir/src/${file%/*}" ] || mkdir -p "$dir/src/${file%/*}"
		ln -s "$top/$file" "$dir/src/$file"
		[[ $file != *Kbuild ]] || echo "obj-m += src/${file%Kbuild}"
	done >"$dir/Kbuild"
)

install_modules()
{
	local module

	rm -rf "$1/lib"
	cp -r "$kernel/lib" "$1"
	mkdir "$1/lib/modules/$release/updates"
	ln -s "$kernel/kdir" "$1/lib/modules/$release/build"
	while read -r module; do
		[[ $module == /* ]] || module=$1/$module
		cp "${module%.*}.ko" "$1/lib/modules/$release/updates"
	done <"$1/modules.order"
	depmod -b "$1" "$release"
}

# build_modules [KBUILD_ARG...]: into $out/vm/KERNEL/lib/modules.
build_modules()
(
	local dir=$out/vm/$kernel_name sources args stamp lock

	mkdir -p "$dir"
	exec {lock}>"$dir.lock"
	flock "$lock"
	mapfile -t sources < <(module_sources)
	mapfile -t args <"$kernel/make.args"

	# Even with nothing to do, kbuild takes longer than a guest's whole run.
	stamp="$kernel $(stat -c %Y "$kernel/image")"
	stamp+=$'\n'$(cd "$top" && md5sum "${sources[@]}")
	[ $# -gt 0 ] || [ ! -f "$dir/stamp" ] || [ "$stamp" != "$(<"$dir/stamp")" ] || exit 0
	rm -f "$dir/stamp"

	link_sources "$dir" "${sources[@]}"
	unset MAKEFLAGS MAKELEVEL O
	make -s -C "$kernel/kdir/" -j"$(nproc)" "${args[@]}" M="$dir" \
		CONFIG_DEBUG_INFO_BTF_MODULES= "$@" modules >&2 ||
		die "the modules do not build for $release"
	install_modules "$dir"
	echo "$stamp" >"$dir/stamp"
)

# Print the directory of the programs that this guest can run.
programs_dir()
{
	if is_foreign; then
		echo "$out/$arch"
	else
		echo "$out"
	fi
}

# build_programs TARGET...
build_programs()
(
	local dir root args=() lock

	dir=$(programs_dir)
	if is_foreign; then
		need aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu
		root=$(guest_root)
		export PKG_CONFIG_SYSROOT_DIR=$root
		export PKG_CONFIG_LIBDIR=$root/usr/lib/aarch64-linux-gnu/pkgconfig:$root/usr/share/pkgconfig
		args=("CC=aarch64-linux-gnu-gcc --sysroot=$root" AR=aarch64-linux-gnu-ar)
	fi
	mkdir -p "$dir"
	exec {lock}>"$dir/.lock"
	flock "$lock"
	unset MAKEFLAGS MAKELEVEL
	make -s -C "$top" -j"$(nproc)" O="${dir#"$top"/}" "${args[@]}" "$@" >&2 ||
		die "the programs do not build for $arch"
)
