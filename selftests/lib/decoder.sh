# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Helpers that run the decoder and read its JSON. Source this file after tap.sh. A test that uses
# them cannot pass by comparing no output with no output, or after a sanitizer has failed the run.

# "gpuline check" exits with 3 when a budget is broken, which is a result and not an error.
run_decoder()
{
	"$GPULINE" "$@" || { set -- $? "$1"; [ "$*" = "3 check" ] || return "$1"; }
}

# answer ARG...: runs gpuline, which must succeed and print something.
answer()
{
	tap_output run_decoder "$@"
}

# query ARG...: runs jq, which must succeed and print something.
query()
{
	tap_output jq "$@"
}

# holds FILTER [FILE]: succeeds if jq's FILTER gives true. In jq 1.6, -e accepts an empty input.
holds()
{
	[ "$(jq "$@")" = true ]
}
