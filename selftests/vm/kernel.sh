# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154,SC2034
#
# From a kernel's name to a directory that holds all a guest needs of it:
#
#   image          what QEMU boots
#   kdir           the tree to build modules against
#   make.args      more arguments for that build, one a line
#   lib/modules/R  the few modules that a guest loads, uncompressed

. "$vm/apt.sh"
. "$vm/debian.sh"
. "$vm/source.sh"

readonly KERNELS="6.1 6.12 latest rt arm64 arm64-latest debug builtin"

# The initramfs loads the first list; the second is there for modprobe.
readonly BOOT_MODULES="virtio_pci 9pnet_virtio 9p overlay drm"
readonly OTHER_MODULES="gpu-sched vgem drm_kms_helper drm_shmem_helper drm_exec"
# The drivers of the real stack, which only the arm64 kernels have
readonly REAL_MODULES="v3d mxsfb panel-simple"

# unpack_module FILE DEST
unpack_module()
{
	case $1 in
	*.xz) xz -dc "$1" ;;
	*.zst) zstd -qdc "$1" ;;
	*.gz) gzip -dc "$1" ;;
	*) cat "$1" ;;
	esac >"$2"
}

# take_module INDEX DIR NAME: with its dependencies. It may be built in.
take_module()
{
	local file dest dep

	file=$(grep -m1 -E "/${3//[-_]/[-_]}\\.ko(\\.[a-z]+)?\$" "$1") || return 0
	dest=${file##*/}
	dest=$2/${dest%.ko*}.ko
	[ ! -e "$dest" ] || return 0
	unpack_module "$file" "$dest"
	for dep in $(modinfo -F depends "$dest" | tr , ' '); do
		take_module "$1" "$2" "$dep"
	done
}

# take_modules FROM RELEASE
take_modules()
{
	local dir=lib/modules/$2 name

	mkdir -p "$dir/kernel"
	find "$1/" -name '*.ko' -o -name '*.ko.*z' -o -name '*.ko.zst' >index
	for name in $BOOT_MODULES $OTHER_MODULES $REAL_MODULES ${GPULINE_VM_MODULES-}; do
		take_module index "$dir/kernel" "$name"
	done
	rm index
	cp "$1"/modules.builtin{,.modinfo} "$dir"
	touch "$dir/modules.order"
	depmod -b . "$2"
}

# take_tree DIR: the image and modules of a kernel that was built in DIR.
take_tree()
{
	local image

	for image in "$1"/arch/{x86/boot/bzImage,arm64/boot/Image} "$1/vmlinux"; do
		[ ! -f "$image" ] || break
	done
	cp "$image" image
	take_modules "$1" "$(<"$1/include/config/kernel.release")"
}

# Say what a user's tree lacks now, since its guest could only hang.
check_tree()
{
	local option missing=

	[ -f "$1/vmlinux" ] && [ -f "$1/modules.builtin" ] && [ -f "$1/Module.symvers" ] ||
		die "KDIR=$1 is not a built kernel tree; run make there first"
	while IFS='=' read -r option _; do
		[[ $option != *8250* ]] || grep -q ^CONFIG_X86=y "$1/.config" || continue
		grep -q "^$option=[ym]" "$1/.config" || missing+=" $option"
	done < <(grep ^CONFIG "$vm/guest.config")
	[ -z "$missing" ] || die "KDIR=$1 lacks$missing; merge selftests/vm/guest.config"
}

fill_own_kernel()
{
	take_tree "$1"
	ln -s "$1" kdir
	touch make.args
	if grep -q ^CONFIG_CC_IS_CLANG=y "$1/.config"; then
		echo "LLVM=${LLVM:-1}" >>make.args
	fi
	if grep -q ^CONFIG_ARM64=y "$1/.config"; then
		printf '%s\n' ARCH=arm64 CROSS_COMPILE=aarch64-linux-gnu- >>make.args
	fi
}

# own_kernel DIR: one entry a tree, renewed whenever the tree was rebuilt.
own_kernel()
{
	local tree name

	tree=$(realpath -m "$1")
	check_tree "$tree"
	name=own/$(digest <<<"$tree ${GPULINE_VM_MODULES-}")
	if [ -d "$cache/$name" ] && [ -n "$(find "$tree/" -newer "$cache/$name" \
		\( -name vmlinux -o -name '*.ko' \) -print -quit)" ]; then
		rm -rf "${cache:?}/$name"
	fi
	cached "$name" fill_own_kernel "$tree"
}

# kernel_use NAME: set kernel (its directory), kernel_name, release and arch.
# Without a NAME, that is KDIR if set, and otherwise 6.12.
kernel_use()
{
	local key

	need depmod kmod
	kernel_name=${1:-${KDIR:+own}}
	kernel_name=${kernel_name:-6.12}
	key=$(digest <<<"$BOOT_MODULES $OTHER_MODULES ${GPULINE_VM_MODULES-}")
	case $kernel_name in
	own)
		kernel=$(own_kernel "${KDIR:?}") ;;
	debug | builtin)
		key=$(digest "$vm"/{guest,debug}.config - <<<"$key")
		kernel=$(cached "kernel/$kernel_name-$key" fill_debug_kernel "$kernel_name") ;;
	arm64 | arm64-latest)
		key=$(digest <<<"$key $REAL_MODULES") ;&
	6.1 | 6.12 | latest | rt)
		kernel=$(cached "kernel/$kernel_name-$key" fill_debian_kernel "$kernel_name") ;;
	*)
		die "no kernel named '$kernel_name'; choose from: $KERNELS" ;;
	esac
	release=$(ls "$kernel/lib/modules")
	arch=amd64
	if grep -q ^CONFIG_ARM64=y "$kernel/kdir/.config"; then
		arch=arm64
	fi
}
