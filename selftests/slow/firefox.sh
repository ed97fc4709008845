#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The HTML timeline opens and selects in a headless Firefox; $FIREFOX names another binary.

for program in node "${FIREFOX:-firefox-esr}"; do
	if ! command -v "$program" >/dev/null; then
		echo "1..0 # SKIP $program is absent; 'scripts/packages browser slow' installs it"
		exit 4
	fi
done

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"

viewer=$(dirname "$0")/../viewer

seen()
{
	sed -n "s/^$1: //p" "$tmp/seen"
}

mkdir "$tmp/profile"
"$viewer/make-game" >"$tmp/game.txt"
"$GPULINE" timeline "$tmp/game.txt" -o "$tmp/game.html"
HOME=$tmp timeout 600 node "$viewer/firefox.js" "$tmp/profile" "$tmp/game.html" >"$tmp/seen"

tap_equal "the page opens on the worst stutter" "Stutter 1" "$(seen opened)"
tap_equal "the graph is drawn" 240,119,111,255 "$(seen bar)"
tap_equal "a key selects the next stutter" "Stutter 2" "$(seen next)"
tap_equal "a click on the graph selects another" "Stutter 3" "$(seen clicked)"
tap_equal "Back returns to the one before" "Stutter 2" "$(seen back)"
tap_equal "its address opens on it" "Stutter 2" "$(seen reloaded)"
tap_done
