# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# What the guest scripts share: paths, messages and the download cache.

set -euo pipefail
shopt -s inherit_errexit

vm=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd -P)
top=${vm%/selftests/vm}
cache=${GPULINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/gpuline}
out=$(cd "$top" && realpath -m "${O:-build}")
PATH=$PATH:/usr/sbin:/sbin

# Failures of the guest machinery must not look like the command's own status.
readonly VM_FAILED=125

say()
{
	echo "vm: $*" >&2
}

die()
{
	say "$@"
	exit $VM_FAILED
}

# need PROGRAM PACKAGE
need()
{
	command -v "$1" >/dev/null || die "$1 is not installed; it is in Debian's package $2"
}

# quietly COMMAND...: show COMMAND's output only if it fails.
quietly()
{
	local log

	log=$("$@" 2>&1) && return
	tail -n 40 <<<"$log" >&2
	die "failed: $*"
}

# cached NAME FUNCTION [ARG...]
#
# Print the path of a cache entry, first calling FUNCTION in an empty directory
# to fill it if need be. An entry appears whole or not at all, and concurrent
# runs wait for the one that is filling it. FUNCTION finds the final path in $entry.
cached()
(
	local entry=$cache/$1

	shift
	if [ ! -d "$entry" ]; then
		mkdir -p "${entry%/*}" || die "cannot write to $cache; set GPULINE_CACHE"
		exec {lock}>"$entry.lock"
		flock "$lock"
	fi
	if [ ! -d "$entry" ]; then
		rm -rf "$entry.new"
		mkdir "$entry.new"
		cd "$entry.new"
		"$@" >&2
		mv "$entry.new" "$entry"
	fi
	echo "$entry"
)

# digest [FILE...]: a short key that changes when the input does.
digest()
{
	cat "$@" | md5sum | cut -c1-8
}
