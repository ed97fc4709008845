#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The decoder builds against musl, and passes its tests there. Debian builds the other libraries
# only for glibc, so their static archives are linked with selftests/musl/glibc.c.

. "$(dirname "$0")/../lib/tap.sh"
cd "$(dirname "$0")/../.." || exit 1
unset MAKEFLAGS MAKELEVEL

command -v musl-gcc >/dev/null && command -v dpkg >/dev/null ||
	tap_skip_all "this needs Debian's musl-tools"
out=${O:-build}/musl
triplet=$(gcc -print-multiarch)
mapfile -t packages < <(awk '$1 == "libraries" { print $2 }' scripts/packages.txt)

# Only the headers of these packages are visible, so that none of glibc's can be used.
mkdir -p "$out/include"
dpkg -L linux-libc-dev libjson-c-dev "${packages[@]}" | sed -n 's|^/usr/include/\(.*\.h\)$|\1|p' |
	env -C /usr/include xargs cp -p --parents -t "$(realpath "$out/include")"
flags=(-isystem "$out/include" -isystem "$out/include/$triplet")

# shellcheck disable=SC2016
modules=$(make -s --eval 'modules-needed:; @echo $(GPULINE_PKGS)' modules-needed)
archives=()
# shellcheck disable=SC2086
for library in $(pkg-config --static --libs-only-l $modules json-c); do
	archive=/usr/lib/$triplet/lib${library#-l}.a
	[ ! -e "$archive" ] || [ -e "/usr/lib/${triplet/gnu/musl}/${archive##*/}" ] ||
		archives+=("$archive")
done

make=(make -s -j"$(nproc)" O="$out" CC=musl-gcc WERROR=-Werror CPPFLAGS="${flags[*]}" SAN_FLAGS=-O1
      GPULINE_LIBS="-static $out/glibc.o -Wl,--start-group ${archives[*]} -Wl,--end-group")
tap_require "what the libraries need of glibc builds" musl-gcc -O1 -c -o "$out/glibc.o" selftests/musl/glibc.c
tap_require "the decoder builds with no warning" "${make[@]}" "$out"/{san/gpuline,tracegen}
tap_equal "it has no part of glibc" "" "$(nm "$out/san/gpuline" | grep -w gnu_get_libc_version)"

# Those left out test no C code of the decoder, or need a dynamic program.
for test in selftests/user/*_test.{c,sh}; do
	name=${test##*/}
	case ${name%_test.*} in
	layers | manual | memory | module_* | page | runner | silent_decoder) continue ;;
	esac
	if [[ $test == *.c ]]; then
		test=$out/san/${test%.c}
		"${make[@]}" "$test" || rm -f "$test"
	fi
	tap_check "${name%_test.*}" env O="$out" GPULINE="$(realpath "$out/san/gpuline")" \
		selftests/lib/runner "$test"
done
tap_done
