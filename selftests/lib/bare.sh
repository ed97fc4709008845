# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# For slow tests that start from nothing: a clone of the last commit, and bare
# Debian roots. Source it after tap.sh, from the top of the tree.

# with_vm CODE [ARG...]: run CODE with the functions of selftests/vm.
with_vm()
{
	bash -c '. selftests/vm/lib.sh; . "$vm/kernel.sh"; . "$vm/build.sh"; '"$1" - "${@:2}"
}

# fresh_clone DIR
fresh_clone()
{
	[ -e .git ] || tap_skip_all "this is not a git checkout"
	git -c advice.detachedHead=false clone -q "file://$PWD" "$1"
}

# bare_root SUITE TARGET [MMDEBSTRAP_OPTION...]: only what apt needs, by default.
bare_root()
{
	# shellcheck disable=SC2016
	with_vm 'apt_sources "$1"' "$1" | grep -v backports |
		mmdebstrap --variant=apt --aptopt='Acquire::Retries "3"' "${@:3}" "$1" "$2" -
}
