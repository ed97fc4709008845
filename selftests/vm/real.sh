# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# The guest of the real stack: a root with Mesa and weston, and a board with the
# devices that selftests/real/standin stands in for.

readonly REAL_PACKAGES="base-files base-passwd bash coreutils dash findutils grep jq kmod libc-bin
	mawk mount ncurses-base procps sed trace-cmd util-linux
	weston seatd xkb-data libgl1-mesa-dri libegl-mesa0 mesa-vulkan-drivers libegl-dev
	libgles-dev mesa-utils-bin vulkan-tools"

# Only weston's remote backends use these, and they would double the root's size.
readonly REAL_UNUSED="libneatvnc0 libfreerdp3-3 libfreerdp-server3-3 libwinpr3-3
	libgstreamer1.0-0 libgstreamer-plugins-base1.0-0 libpipewire-0.3-0t64"

fill_real_root()
{
	# shellcheck disable=SC2086
	apt_assume $REAL_UNUSED
	fill_root trixie "$@"
	ln -s es2gears_wayland.aarch64-linux-gnu usr/bin/es2gears
}

# Print the root's directory.
real_root()
{
	local packages

	packages="$REAL_PACKAGES $("$top/scripts/packages" --names libraries)"
	# shellcheck disable=SC2086
	cached "root/real-$(digest <<<"$packages $REAL_UNUSED")" fill_real_root $packages
}

# real_kernel_use NAME: kernel_use, for the arm64 build of that kernel.
real_kernel_use()
{
	local module

	case ${1:-${KDIR:+own}} in
	'' | 6.12 | arm64) kernel_use arm64 ;;
	latest | arm64-latest) kernel_use arm64-latest ;;
	own) kernel_use own ;;
	*) die "the real stack does not run on '$1'; choose 6.12 or latest" ;;
	esac
	[ "$arch" = arm64 ] || die "the real stack needs an arm64 kernel, and $release is not one"
	for module in $REAL_MODULES; do
		[ -f "$kernel/lib/modules/$release/kernel/$module.ko" ] ||
			die "the real stack needs $module as a module, which $release lacks"
	done
}

fill_board()
{
	need dtc device-tree-compiler
	quietly "${qemu[@]}" -M dumpdtb=virt.dtb
	dtc -q -I dtb -O dts virt.dtb | cat - "$top/selftests/real/board.dtsi" |
		dtc -q -I dts -O dtb -o board.dtb
	rm virt.dtb
}

# Add the board to the command line that qemu_machine has set.
real_machine()
{
	local key board

	key=$({ echo "$cpus $memory"; "${qemu[0]}" --version; } |
	      digest - "$top/selftests/real/board.dtsi")
	board=$(cached "board/$key" fill_board)
	qemu+=(-dtb "$board/board.dtb")
	[ -z "$interactive" ] || return 0

	# The clock counts instructions, so that a busy host cannot make a frame late.
	qemu+=(-icount "shift=1,sleep=off")
	# That clock jumps to the next timer while the guest waits for the host, and
	# several CPUs take turns only at a timer. So QEMU needs a periodic one, and a
	# packet filter on an unconnected network has one, in microseconds.
	qemu+=(-netdev "hubport,id=hub,hubid=0"
	       -object "filter-buffer,id=turns,netdev=hub,interval=$((cpus > 1 ? 50 : 1000))")
}
