#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The guest's half of ./check. It plays one scene after another, and leaves the
# workload's record of each as NAME.truth.

set -e

# play NAME SCENARIO [OPTION...]
play()
{
	gpuline-workload "${@:2}" --name "$1" --record "$1.truth"
}

# stalls TIME GAP KIND...: a list for --stall, with GAP frames before each.
stalls()
{
	local kind frame=0 list=''

	for kind in "${@:3}"; do
		list+=,$kind@$((frame += $2)):$1
	done
	echo "${list#,}"
}

kinds=(neighbour job worker main hog lock disk hang)

play window game --pace window --frames 400 --stall "$(stalls 80ms 40 "${kinds[@]}" stop)"
play fullscreen game --pace flip --frames 360 --stall "$(stalls 70ms 40 "${kinds[@]}")"
play paced game --pace vblank --frames 360 --stall "$(stalls 70ms 40 "${kinds[@]}")"
play uncapped game --pace none --frames 360 --stall "$(stalls 40ms 40 "${kinds[@]}")"
play limited game --pace none --fps 90 --frames 160 --stall "$(stalls 50ms 40 neighbour worker disk)"

play third-job game --pace flip --frames 90 --stall job@20:20ms --every 3
play third-worker game --pace window --frames 60 --stall worker@20:38ms --every 3

play screen-60 game --pace flip --frames 120 --stall job@40:70ms &
play screen-144 game --pace flip --frames 288 --stall disk@200:30ms --device 1 --hz 144
wait $!

play vrr-healthy game --pace vrr --hz 144 --load 12ms --frames 100
play vrr game --pace vrr --hz 144 --load 12ms --frames 150 --stall job@50:60ms,worker@100:60ms

play start-up game --pace window --frames 100 \
	--stall disk@1:300ms,worker@2:90ms,job@4:120ms,worker@60:70ms

play editor idle --pace window
play video game --pace window --fps 24 --frames 72
play film game --pace flip --fps 24 --frames 72 --stall disk@40:200ms

# The background job keeps a steady beat on the game's ring, and fits between its frames.
gpuline-workload stream --jobs 40 --depth 1 --duration 3ms --interval 47ms --record beat.truth &
play beside-beat game --pace flip --frames 120
wait $!
gpuline-workload stream --jobs 10 --depth 1 --duration 150ms --interval 50ms --record batch.truth
