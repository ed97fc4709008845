#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The manual's examples that trace the running kernel, as they stand, in a guest.

if [ "${1-}" != --in-guest ]; then
	exec selftests/vm/run --load --memory 2G --timeout 1500 -- "$0" --in-guest
fi

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
# shellcheck source=selftests/lib/manual.sh
. "$(dirname "$0")/../lib/manual.sh"

printf '#!/bin/sh\nexec gpuline-workload marked --frames 12 >/dev/null\n' >"$tmp/game"
chmod +x "$tmp/game"

# is_ready PROGRAM PID. bpftrace catches Ctrl-C long before it has attached.
is_ready()
{
	grep -Eq '^Sig(Blk|Cgt):.*[2367abef]$' "/proc/$2/status" &&
		{ [ "$1" != bpftrace ] || grep -q 'ep_poll\|epoll' "/proc/$2/wchan"; }
}

# We are root already. A command that runs until Ctrl-C gets one, after a game has been played.
sudo()
{
	local pid

	case " $* " in
	*" ./game "* | *" -- "* | *" --iterations "* | *" --recover "*) "$@"; return ;;
	" gpuline record "* | " gpuline top "* | *" --live "* | " bpftrace "* | " trace-cmd record "*) ;;
	*) "$@"; return ;;
	esac

	env --default-signal=INT "$@" &
	pid=$!
	while kill -0 "$pid" 2>/dev/null && ! is_ready "$1" "$pid" 2>/dev/null; do
		sleep 0.2
	done
	./game
	kill -INT "$pid" 2>/dev/null || true
	wait "$pid"
}

run_block()
(
	cd "$tmp" || exit 1
	export -f sudo is_ready
	bash -e -o pipefail -c "$1" >output
)

# The other tools succeed whether or not they saw an event, so look at what they printed.
proof_of()
{
	case $1 in
	*"sudo bpftrace"*) echo '^\[.*\) +[1-9][0-9]* \|@' ;;
	*"hist:keys"*) echo 'ring: gfx .*hitcount: +[1-9]' ;;
	*"gpuline report"*) echo 'gpuline_sim.0 +gfx' ;;
	esac
}

while IFS= read -r -d '' block; do
	manual_records "$block" || continue
	tap_check "example: ${block%%$'\n'*}" run_block "$block" </dev/null
	proof=$(proof_of "$block")
	[ -z "$proof" ] || tap_check "it shows the game's jobs" grep -E "$proof" "$tmp/output"
done < <(manual_blocks)
tap_done
