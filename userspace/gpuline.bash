# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Completion for bash. It reads the program's own help, so it cannot fall behind.

_gpuline_offer()
{
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}")
}

_gpuline()
{
	local program=${COMP_WORDS[0]} previous=${COMP_WORDS[COMP_CWORD - 1]} help i

	COMPREPLY=()
	if [[ $COMP_CWORD -eq 1 || $previous == help ]]; then
		_gpuline_offer "$("$program" --help 2>/dev/null | sed -n 's/^  \([a-z]*\)  .*/\1/p')"
		return
	fi

	# After "--" comes the command to record, and then its own business.
	for ((i = 2; i < COMP_CWORD; i++)); do
		[[ ${COMP_WORDS[i]} == -- ]] || continue
		[[ $previous != -- ]] || _gpuline_offer "$(compgen -c -- "${COMP_WORDS[COMP_CWORD]}")"
		return
	done

	help=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null) || return
	if [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
		_gpuline_offer "$(sed -n 's/^  \(-., \|    \)\(--[a-z0-9-]*\).*/\2/p' <<<"$help")"
	elif [[ $previous == --pid ]]; then
		_gpuline_offer "$(cd /proc && echo [0-9]*)"
	fi
}

# Where nothing is offered, file names are.
complete -o default -F _gpuline gpuline
