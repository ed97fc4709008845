#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The functions for drivers, called by gpuline_caller.ko with what the test GPU never passes.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

instance=/sys/kernel/tracing/instances/gpuline-caller-$$

# play SCENE PATTERN: prints the parts of the scene's events that match PATTERN.
play()
{
	echo >"$instance/trace"
	modprobe gpuline_caller "scene=$1" && rmmod gpuline_caller &&
		grep -v '^#' "$instance/trace" | grep -Eo "$2" | xargs
}

need_modules gpuline
mkdir "$instance" || exit
tap_at_exit "rmdir $instance"
echo 'gpuline:job_queue gpuline:job_dep gpuline:job_run gpuline:job_done' \
	'gpuline:ring_timeout gpuline:ring_timeout_end' >"$instance/set_event"

newer="dep=3:1 flags=0x8 dep=2:1 flags=0x8 dep=1:1 flags=0x8"
tap_equal "a chain is reported back to its first fence" \
	"$newer dep=0:1 flags=0x8" "$(play whole_chain 'dep=.*')"
tap_equal "a chain that is released during the walk is flagged as unopened" \
	"$newer dep=202:1 flags=0x10" "$(play released_chain 'dep=.*')"
opened="dep=0:1 flags=0x8"
tap_equal "four levels of containers are opened, and no more" \
	"$opened $opened $opened $opened dep=300:1 flags=0x18 dep=301:1 flags=0x18" \
	"$(play nested_arrays 'dep=.*')"
tap_equal "a pending fence in a signalled array is not waited for" \
	"dep=0:1 flags=0xa" "$(play signaled_array 'dep=.*')"
tap_equal "no reference to a fence is kept or dropped" job_done "$(play references job_done)"
tap_equal "a NULL ring has an empty name" \
	"job_queue: ring= job_run: ring= ring_timeout: ring= ring_timeout_end: job_done: ring=" \
	"$(play null_ring '(job|ring)_[a-z_]*:|ring=[^ ]*')"

tap_done
