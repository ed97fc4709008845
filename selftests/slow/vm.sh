#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest script: what it passes through, and what it turns into a failure.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
. selftests/lib/bare.sh

# guest ARG...: sets status, and leaves $tmp/stdout and $tmp/stderr.
guest()
{
	status=0
	selftests/vm/run --modules "$@" >"$tmp/stdout" 2>"$tmp/stderr" || status=$?
}

# fails DESC PATTERN ARG...
fails()
{
	guest "${@:3}"
	if [ "$status" -eq 125 ] && grep -qE "$2" "$tmp/stderr"; then
		tap_ok "$1"
	else
		tap_fail "$1" "status $status; $(tail -n 30 "$tmp/stderr")"
	fi
}

build_fault()
{
	mkdir -p "$tmp/$1"
	cp selftests/vm/fault.c "$tmp/$1"
	echo "obj-m := fault.o" >"$tmp/$1/Kbuild"
	# shellcheck disable=SC2016
	with_vm 'kernel_use "$1"; kbuild "$2"' "$1" "$tmp/$1"
}

# catches KERNEL BUG PATTERN
catches()
{
	fails "$1: $2 fails the run, with the console" "$3" -k "$1" --out "$tmp/$1" -- \
		insmod /out/fault.ko "bug=$2"
}

# shellcheck disable=SC2016
guest -k 6.12 --out "$tmp/out" --cpus 2 -- sh -c \
	'echo "$1"; nproc; echo oh >/dev/stderr; echo kept >/out/file; sleep 999 & exit 7' - "a 'b' \$c"
tap_equal "the status is the command's" 7 "$status"
tap_equal "arguments and standard output arrive intact" "a 'b' \$c"$'\n'2 "$(<"$tmp/stdout")"
tap_equal "standard error stays apart" oh "$(tail -n 1 "$tmp/stderr")"
tap_equal "/out is writable" kept "$(<"$tmp/out/file")"

# shellcheck disable=SC2016
tap_check "a shell has the modules loaded, and a terminal" grep -E "/dev/.*-42-gpuline_sim" <(
	{ for _ in {1..600}; do grep -qs '# ' "$tmp/screen" && break; sleep 0.2; done
	  echo 'echo $(tty)-$((6 * 7))-$(ls /sys/module | grep gpuline_sim); exit'; } |
	script -qfc "selftests/vm/run -k 6.12 --modules --load --timeout 60" "$tmp/screen")

guest -k 6.12 -- touch written-by-guest
tap_check "the tree is read-only" test "$status" -eq 1 -a ! -e written-by-guest

fails "a hang fails the run, and shows the CPUs" "Show Blocked State" -k 6.12 --timeout 5 -- sleep 999
fails "a guest that stops early fails the run" "stopped before" -k 6.12 -- \
	sh -c 'echo b >/proc/sysrq-trigger'
fails "an unknown kernel is refused" "choose from" -k 2.6 -- true
KDIR=$tmp fails "a KDIR that is not built is refused" "not a built kernel tree" -- true

build_fault 6.12
catches 6.12 warn "WARNING: .*fault_init"
catches 6.12 oops "NULL pointer dereference"

build_fault debug
guest -k debug --out "$tmp/debug" -- insmod /out/fault.ko
tap_equal "debug: a module with no bug passes" 0 "$status"
catches debug kasan "KASAN: slab-use-after-free"
catches debug ubsan "UBSAN: shift-out-of-bounds"
catches debug lockdep "circular locking dependency"

# shellcheck disable=SC2016
tree=$(with_vm 'cached debug-tree false')
KDIR=$tree guest -- sh -c 'modprobe gpuline && uname -r'
tap_equal "KDIR boots a user's build tree" "0 $(<"$tree/include/config/kernel.release")" \
	"$status $(<"$tmp/stdout")"

tap_done
