#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# A command that runs out of memory says so, exits with 1, and leaves its output file as it was.
# It may also do without the memory, but then its result must be the usual one.
# $POINTS is how many of each command's allocations are tried.

. "$(dirname "$0")/../lib/tap.sh"

library=$(realpath "${O:-build}/failing_malloc.so")
points=${POINTS:-12}
fixtures=$(realpath "$(dirname "$0")/fixtures")
"$(dirname "$0")/../viewer/make-trace" 60 >"$tmp/trace.txt"
xz -dc "$fixtures/1.0.spool.xz" >"$tmp/spool"
cd "$tmp" || exit 1

# run FIRST LAST ARG...: fails those allocations. A file that the command writes is in out/.
run()
{
	rm -rf out && mkdir out
	[[ ${*: -1} != out/* ]] || echo old >"${*: -1}"
	files_before=$(files)
	FAIL_FIRST=$1 FAIL_LAST=$2 FAIL_COUNT=count LD_PRELOAD=$library \
		ASAN_OPTIONS=verify_asan_link_order=0:detect_leaks=0 \
		"$GPULINE" "${@:3}" >stdout 2>stderr
}

files()
{
	find out -type f -exec cksum {} +
}

# survives ARG...: the odd tries fail one allocation, and the even ones fail all from there on.
survives()
{
	local usual total try first status exits=0

	run 0 0 "$@" || { cat stderr; return 1; }
	usual=$(cat stdout stderr; files) total=$(<count)
	for ((try = 1; try <= points; try++)); do
		first=$((1 + (total - 1) * try / points)) status=0
		run "$first" $((try % 2 ? first : 1 << 30)) "$@" || status=$?
		if [ "$status" = 1 ] && grep -q '^gpuline: .*Cannot allocate memory' stderr &&
		   [ "$(files)" = "$files_before" ]; then
			exits=$((exits + 1))
		elif [ "$status" != 0 ] || [ "$(cat stdout stderr; files)" != "$usual" ]; then
			echo "try $try, at allocation $first of $total, gave status $status"
			files
			cat stderr
			return 1
		fi
	done
	echo "$exits tries ran out of memory"
	[ "$exits" -gt 0 ]
}

tap_check "report, of a trace.dat" survives report "$fixtures/1.0.dat.xz"
tap_check "jobs, of a text trace" survives jobs --json trace.txt
tap_check "why, of a spool" survives why --frame spool
tap_check "locks" survives locks --by stack "$fixtures/1.0.dat.xz"
tap_check "check" survives check -b latency.p99=1s -b frame.max=1s "$fixtures/1.0.dat.xz"
tap_check "timeline, as a page" survives timeline trace.txt -o out/page.html
tap_check "timeline, for Perfetto" survives timeline trace.txt -o out/trace.pftrace
tap_check "record --recover" survives record --recover spool -o out/trace.dat

tap_done
