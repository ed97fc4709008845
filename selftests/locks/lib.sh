# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034
#
# For scripts that drive gpuline_locks.ko in a guest.

locks=/sys/kernel/gpuline_locks
parameters=/sys/module/gpuline/parameters
tracing=/sys/kernel/tracing

# play SCENE [CONTEXT [ROUNDS [HOLD_US]]]
play()
{
	echo "$1 ${2:-task} ${3:-1} ${4:-0}" >$locks/run
}

# play_all ROUNDS [HOLD_US]: every scene, in a task.
play_all()
{
	local scene

	while read -r scene; do
		play "$scene" task "$@" || return
	done <$locks/scenes
}
