#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# "gpuline top": in a pipe, and on a terminal through tmux.

# shellcheck source=selftests/lib/tap.sh
. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

need_modules gpuline gpuline_sim
instances=$(ls /sys/kernel/tracing/instances)

# eventually COMMAND...: wait until it succeeds. The limit only keeps a failure from hanging.
eventually()
{
	local deadline=$((SECONDS + 120))

	until "$@"; do
		[ $SECONDS -lt $deadline ] || return 1
		sleep 0.2
	done
}

in_tmux()
{
	tmux -u -S "$tmp/socket" -f /dev/null "$@"
}

screen_has()
{
	in_tmux capture-pane -p >"$tmp/screen" && grep -Eq "$1" "$tmp/screen"
}

# shows DESC PATTERN
shows()
{
	if eventually screen_has "$2"; then
		tap_ok "$1"
	else
		tap_fail "$1" "$(cat "$tmp/screen")"
	fi
}

gpuline top --delay 200ms >"$tmp/lines" 2>"$tmp/errors" &
top=$!
eventually grep -q 'No job is waiting' "$tmp/lines"
gpuline-workload errors --record "$tmp/record" >/dev/null
jobs=$(grep -c '^job ' "$tmp/record")
errors=$(grep -c '^job .* error=-' "$tmp/record")
tap_check "in a pipe it counts every job and error once" \
	eventually grep -q ": $jobs jobs, $errors errors, 0 hangs, 0 lost events" "$tmp/lines"
tap_check "and names the client and its ring" grep -Eq 'faulty +gpuline_sim\.0 +gfx' "$tmp/lines"
gpuline-workload why-resv --record "$tmp/record" >/dev/null
caller=$(sed -n 's/^culprit .*caller=\([^ ]*\).*/\1/p' "$tmp/record")
tap_check "and the caller of a contended lock" eventually grep -q "^${caller:?} " "$tmp/lines"
kill $top
wait $top
tap_equal "SIGTERM ends it quietly, with no escape codes written" "0 0" \
	"$? $(cat "$tmp/errors"; grep -c $'\e' "$tmp/lines")"
gpuline top -d 100ms -n 2 >"$tmp/lines"
tap_equal "--iterations ends it too" "0 2" "$? $(grep -c '^gpuline top' "$tmp/lines")"
gpuline top -d 100ms 2>"$tmp/errors" | head -n 1 >"$tmp/lines"
tap_equal "so does a closed pipe, quietly" "0 1" "${PIPESTATUS[0]} $(cat "$tmp"/{errors,lines} | wc -l)"

# A real GPU is busy before top begins.
exec {stream}< <(exec gpuline-workload stream --interval 5ms)
streamer=$!
read -r -u $stream
SECONDS=0
gpuline top -d 500ms -n 1 >"$tmp/lines"
tap_check "on a busy GPU it counts from its own start" \
	test "$(sed -n '1s/.* In \([0-9]*\) s.*/\1/p' "$tmp/lines")" -le $((SECONDS + 1))
gpuline top -d 200ms >"$tmp/lines" &
top=$!
tap_check "and names a client that was there first" \
	eventually grep -Eq 'stream +gpuline_sim\.0 +gfx' "$tmp/lines"
kill $top $streamer
wait $top $streamer

if command -v tmux >/dev/null; then
	tap_at_exit 'in_tmux kill-server 2>/dev/null'
	in_tmux new-session -d -x 120 -y 30 'gpuline top -d 200ms; echo "status $?"; exec cat'
	shows "on a terminal it draws a screen" '^q quits'
	mkfifo "$tmp/release"
	gpuline-workload stuck --then "cat $tmp/release" >/dev/null &
	shows "with rings and clients" 'stuck +gpuline_sim\.1 +gfx'
	shows "and the oldest job" '^Oldest job, for .*: job [0-9:]+ of stuck'
	shows "and what that waits for" '^  It (is on the hardware|depends on)'
	: >"$tmp/release"
	wait $!
	in_tmux resize-window -x 50 -y 12
	shows "it follows the size of the window" '^gpuline top.{38}~$'
	in_tmux send-keys q
	shows "q quits" '^status 0'
else
	tap_skip "on a terminal" "tmux is not installed"
fi

tap_equal "it leaves no instance behind" "$instances" "$(ls /sys/kernel/tracing/instances)"
tap_done
