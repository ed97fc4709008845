#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The HTML timeline in a headless Chromium; $CHROMIUM names another binary.

for program in node "${CHROMIUM:-chromium}"; do
	if ! command -v "$program" >/dev/null; then
		echo "1..0 # SKIP $program is absent; 'scripts/packages browser' installs it"
		exit 4
	fi
done

tmp=$(mktemp -d "${TMPDIR:-/tmp}/gpuline-test.XXXXXX") || exit 1
trap 'rm -rf "$tmp"' EXIT
HOME=$tmp timeout 600 node "$(dirname "$0")/../viewer/page.js" "$tmp"
