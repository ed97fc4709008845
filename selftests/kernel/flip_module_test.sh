#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The display events while gpuline, the KMS helper and a display driver come and go.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

tracing=/sys/kernel/tracing
instance=$tracing/instances/gpuline-flip-$$
events=$instance/events/gpuline
driver=/sys/bus/platform/drivers/gpuline_kms
flips=5
# On some kernels the shmem helper, which vgem uses too, needs the KMS helper.
helpers=(vgem drm_shmem_helper drm_kms_helper)

restore()
{
	rmdir "$instance"
	unload_modules gpuline_kms gpuline_work
	[ -z "$were_loaded" ] || xargs modprobe -a <<<"$were_loaded"
}

display()
{
	cat /sys/kernel/gpuline/display
}

enable()
{
	printf 'gpuline:flip_%s\n' queue dep end >>"$instance/set_event"
}

# await EVENT COUNT
await()
{
	local deadline=$((SECONDS + 60))

	until [ "$(grep -c " $1: " "$instance/trace")" -ge "$2" ]; do
		[ $SECONDS -lt $deadline ] || return
		sleep 0.1
	done
}

# traces DESC: every flip is seen, the first one too.
traces()
{
	echo >"$instance/trace"
	gpuline-flipper --hz 200 --flips $flips >/dev/null
	await flip_end $flips
	tap_equal "$1" "ready $flips $flips" "$(display) $(grep -c ' flip_queue: ' "$instance/trace"
		) $(grep -c ' flip_end: ' "$instance/trace")"
}

test_helper_module()
{
	modprobe gpuline
	tap_equal "loads without a display driver" absent "$(display)"
	enable
	modprobe gpuline_kms
	traces "traces a driver that came after the events were turned on"

	tap_check "pins neither the driver nor the helper" unload_modules gpuline_kms "${helpers[@]}"
	tap_equal "notices that they have gone" absent "$(display)"
	modprobe gpuline_kms
	traces "traces them again when they are back"
	unload_modules gpuline
}

test_other_work()
{
	local parameters=/sys/module/gpuline_work/parameters

	echo >"$instance/trace"
	modprobe gpuline_work
	echo 1 >$parameters/batches
	tap_equal "another module's commit_work() is no commit" "1 0" \
		"$(($(<$parameters/batch_ns) > 0)) $(grep -c ' flip_' "$instance/trace")"
}

# The job holds the last commit back, so the driver is unbound with that in progress.
test_unbind()
{
	local flipper

	modprobe gpuline_sim
	echo >"$instance/trace"
	gpuline-flipper --hz 200 --slow-flip $flips --slow-us 3000000 >/dev/null 2>&1 &
	flipper=$!
	await flip_queue $flips
	echo gpuline_kms.0 >$driver/unbind
	wait $flipper
	await flip_end "$(grep -c ' flip_queue: ' "$instance/trace")"
	tap_equal "every commit ends, with its device's name, when the driver is unbound" \
		"$(grep -Po 'flip_queue: \K.* flip_id=\d+' "$instance/trace" || echo none)" \
		"$(grep -Po 'flip_end: \K.*' "$instance/trace" | sort -t= -k4n)"
	echo gpuline_kms.0 >$driver/bind
	traces "and the device is traced when it is bound again"
}

test_unload_during_flips()
{
	local flipper unloads=0

	gpuline-flipper --hz 100 --crtcs 2 >/dev/null &
	flipper=$!
	for _ in 1 2; do
		echo >"$instance/trace"
		await flip_end 1 && unload_modules gpuline && unloads=$((unloads + 1))
		modprobe gpuline
		enable
	done
	kill $flipper
	wait $flipper
	tap_equal "unloads with its events on and flips in progress" "2 143" "$unloads $?"
}

# Flips, and prints how often each of the three probes has found a commit.
probe_hits()
{
	gpuline-flipper --hz 200 --flips $flips >/dev/null
	awk '$1 ~ /^work_/ { printf "%s%s", sep, $2; sep = " " }' $tracing/kprobe_profile
}

test_attaches_on_demand()
{
	local desc="attaches only while an event needs it" probe before during after

	if [ ! -e $tracing/kprobe_events ]; then
		tap_skip "$desc" "the kernel lacks CONFIG_KPROBE_EVENTS, with which to watch the probes"
		return
	fi
	echo 0 >"$events/enable"
	for probe in work_{queued,started,ended}; do
		echo "p:gpuline_test/$probe gpuline:$probe"
	done >>$tracing/kprobe_events
	echo 1 >"$instance/events/gpuline_test/enable"

	before=$(probe_hits)
	echo 1 >"$events/flip_end/enable"
	during=$(probe_hits | awk '{ print ($1 && $2 && $3) }')
	echo 0 >"$events/flip_end/enable"
	after=$(probe_hits)
	tap_equal "$desc" "0 0 0, 1, $after" "$before, $during, $(probe_hits)"

	echo 0 >"$instance/events/gpuline_test/enable"
	printf -- '-:gpuline_test/%s\n' work_{queued,started,ended} >>$tracing/kprobe_events
}

modprobe -qn gpuline_kms || tap_skip_all "the kernel lacks the KMS helpers that the test display needs"
were_loaded=$(awk '/^(gpuline|vgem)/ { print $1 }' /proc/modules)
unload_modules gpuline_caller gpuline_locks gpuline_kms gpuline_sim gpuline || tap_skip_all "gpuline is in use"
mkdir "$instance" || exit
tap_at_exit restore

if [ "$(modinfo -F filename drm_kms_helper)" = "(builtin)" ]; then
	tap_skip "follows the helper's module" "the KMS helper is built in"
elif ! unload_modules "${helpers[@]}" 2>/dev/null; then
	tap_skip "follows the helper's module" "another driver uses the KMS helper"
else
	test_helper_module
fi

modprobe -a gpuline_kms gpuline
enable
traces "loads after the driver"
test_other_work
test_unbind
test_unload_during_flips
test_attaches_on_demand

tap_done
