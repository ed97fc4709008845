#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Loading and unloading gpuline and the scheduler, and the kernel's own tools on
# our events.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

tracing=/sys/kernel/tracing
instance=$tracing/instances/gpuline-module-$$
events=$instance/events/gpuline
jobs=20

restore()
{
	rmdir "$instance"
	unload_modules gpuline_alien
	[ -z "$were_loaded" ] || xargs modprobe -a <<<"$were_loaded"
}

scheduler()
{
	cat /sys/kernel/gpuline/scheduler
}

enable()
{
	local event

	for event; do
		echo 1 >"$events/$event/enable"
	done
}

run_jobs()
{
	gpuline-workload stream --jobs $jobs --duration 10us
}

# Prints how many job_queue and job_done events there were, and empties the buffer.
seen()
{
	echo "$(grep -c ' job_queue: ' "$instance/trace") $(grep -c ' job_done: ' "$instance/trace")"
	echo >"$instance/trace"
}

# traces DESC
traces()
{
	run_jobs
	tap_equal "$1" "ready $jobs $jobs" "$(scheduler) $(seen)"
}

test_scheduler_module()
{
	modprobe gpuline
	tap_equal "loads without the scheduler" absent "$(scheduler)"
	enable job_queue job_done job_run job_blocked
	modprobe gpuline_sim
	traces "traces a scheduler that came after the events were turned on"

	tap_check "does not pin the scheduler" unload_modules gpuline_sim gpu_sched
	tap_equal "notices that it has gone" absent "$(scheduler)"
	test_alien absent
	modprobe gpuline_sim
	traces "traces it again when it is back"
}

# test_alien STATE_WITHOUT: it has the scheduler's names, and jobs that are fatal to read.
test_alien()
{
	local mark="gpuline-test-$$"

	echo "$mark" >/dev/kmsg
	modprobe gpuline_alien
	echo 1 >/sys/module/gpuline_alien/parameters/push
	tap_equal "refuses a scheduler with other structures" "refused 0 0" "$(scheduler) $(seen)"
	dmesg | sed -n "/$mark/,\$p" >"$tmp/log"
	tap_check "and says why" \
		grep -E 'gpuline: the structures of gpuline_alien (may )?differ from the headers' "$tmp/log"
	unload_modules gpuline_alien
	tap_equal "and forgets it when it goes" "$1" "$(scheduler)"
}

test_unload_under_load()
{
	local stream unloads=0

	gpuline-workload stream --chain >/dev/null &
	stream=$!
	for _ in 1 2; do
		modprobe gpuline
		enable job_queue job_dep job_blocked job_run job_done
		timeout 60 grep -qm1 ' job_done: ' "$instance/trace_pipe" && unload_modules gpuline &&
			unloads=$((unloads + 1))
	done
	kill $stream
	wait $stream
	tap_equal "unloads with its events on and jobs running" "2 0" "$unloads $?"
}

# Another probe gives the wait that the helper makes at load a false caller.
test_untrusted_stack_helper()
{
	local locks=/sys/kernel/gpuline_locks

	modprobe gpuline_locks
	echo 1 >$locks/mislead
	modprobe gpuline lock_threshold_ns=0
	echo 0 >$locks/mislead
	tap_equal "distrusts a stack helper that names the wrong caller" \
		"untrusted: the unwinder did not find a known caller" \
		"$(cat /sys/kernel/gpuline/stack_helper)"

	echo 'ret == -62' >"$events/lock_wait/filter"
	enable lock_wait
	echo 'semaphore_timeout task 1 0' >$locks/run
	# NO_STACK and NO_OWNER
	tap_equal "and then records a wait without one" "flags=0xc00 caller=0x0" \
		"$(grep -Eo '(flags|caller)=[^ ]*' "$instance/trace" | xargs)"
	unload_modules gpuline gpuline_locks
}

# How often the probe on dma_fence_signaled has run.
probe_hits()
{
	run_jobs
	awk '$1 == "signaled" { print $2 }' $tracing/kprobe_profile
}

test_attaches_on_demand()
{
	local desc="attaches only while an event needs it" before during after

	if ! { echo 'p:gpuline_test/signaled gpuline:probe_signaled' >>$tracing/kprobe_events; } \
		2>/dev/null; then
		tap_skip "$desc" "the kernel lacks CONFIG_KPROBE_EVENTS, with which to watch the probe"
		return
	fi
	echo 1 >"$instance/events/gpuline_test/enable"
	enable job_queue
	before=$(probe_hits)
	enable job_done
	during=$(probe_hits)
	echo 0 >"$events/enable"
	after=$(awk '$1 == "signaled" { print $2 }' $tracing/kprobe_profile)
	tap_equal "$desc" "0 1 $after" "$before $((during >= jobs)) $(probe_hits)"

	echo 0 >"$instance/events/gpuline_test/enable"
	echo '-:gpuline_test/signaled' >>$tracing/kprobe_events
	echo >"$instance/trace"
}

have_perf()
{
	perf --version >/dev/null 2>&1
}

# perf_counts COMMAND...: prints how many job_queue and job_done events perf recorded.
perf_counts()
{
	perf record -q -a -B -N --synth=no --no-bpf-event -o "$tmp/perf.data" \
		-e gpuline:job_queue -e gpuline:job_done -- "$@" >&2
	perf report -i "$tmp/perf.data" --stats | awk '
		/^gpuline:/ { ours = 1 }
		ours && $1 == "SAMPLE" { counts = counts sep $3; sep = " " }
		END { print counts }'
}

# Each has an event to itself, or shares one: job_run is on only for the trigger.
test_all_users_at_once()
{
	local second=$instance-2 hist=$events/job_run/hist
	local workload=(gpuline-workload stream --jobs "$jobs" --duration 10us)

	mkdir "$second"
	echo 'fence_seqno == 3' >"$second/events/gpuline/job_done/filter"
	echo 1 >"$second/events/gpuline/job_done/enable"
	enable job_done
	# A key for each scheduler: of two CPUs that add one key at once, the kernel can drop one.
	[ ! -e "$hist" ] || echo 'hist:keys=sched_id,ring' >"$events/job_run/trigger"

	if have_perf; then
		tap_equal "perf records our events" "$jobs $jobs" "$(perf_counts "${workload[@]}")"
	else
		tap_skip "perf records our events" "perf is not installed"
		"${workload[@]}"
	fi
	tap_equal "and so does a second instance, with a filter" \
		"$(grep -o 'fence=[0-9]*:3 ' "$instance/trace" || echo none)" \
		"$(grep -o 'fence=[0-9:]* ' "$second/trace")"
	tap_equal "while the first sees them all" "0 $jobs" "$(seen)"
	if [ -e "$hist" ]; then
		tap_equal "and a hist trigger counts them" "$jobs, 0 dropped" \
			"$(awk '/ring: gfx *} hitcount:/ { hits += $NF } $1 == "Dropped:" { lost = $2 }
				END { print hits ", " lost " dropped" }' "$hist")"
		echo '!hist:keys=sched_id,ring' >"$events/job_run/trigger"
	else
		tap_skip "and a hist trigger counts them" "the kernel lacks CONFIG_HIST_TRIGGERS"
	fi
	rmdir "$second"
}

were_loaded=$(awk '/^gpuline/ { print $1 }' /proc/modules)
unload_modules gpuline_locks gpuline_sim gpuline gpu_sched || tap_skip_all "the scheduler or gpuline is in use"
mkdir "$instance" || exit
tap_at_exit restore

if [ "$(modinfo -F filename gpu_sched)" = "(builtin)" ]; then
	tap_skip "follows the scheduler's module" "the scheduler is built in"
	modprobe -a gpuline gpuline_sim
	enable job_queue job_done
	traces "traces a scheduler that is built into the kernel"
	test_alien ready
else
	test_scheduler_module
fi

test_unload_under_load
test_untrusted_stack_helper
modprobe gpuline
test_attaches_on_demand
enable job_queue job_done
traces "loads after the scheduler"
echo 0 >"$events/enable"
test_all_users_at_once

tap_done
