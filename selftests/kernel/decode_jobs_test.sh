#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# 2,000 jobs of four processes, with dependencies across both devices, watched by
# trace-cmd, by "gpuline record" and by a tracefs instance. Each must decode to
# exactly what the workload says it submitted.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/workload.sh"

jobs=2000

# Without these, agreeing with the record would prove little.
workload_is_varied()
{
	awk -v jobs="$jobs" '
		{ dev[$1] = $2; line[NR] = $0; pids[$4]; rings[$2, $3]; errors += $6 != 0 }
		END {
			for (n in line)
				for (i = split(line[n], word); i > 6; i--)
					across += dev[word[i]] != word[2]
			for (n in pids) processes++
			for (n in rings) ring_count++
			print NR, "jobs,", processes, "processes,", ring_count, "rings,", errors,
			      "errors,", across, "dependencies across devices"
			exit !(NR == jobs && processes == 4 && ring_count == 6 && errors > 20 &&
			       across > 500)
		}' < <(recorded_jobs "$tmp/record")
}

# trace-cmd marks an event whose format it cannot parse, and still exits with 0.
prints_cleanly()
{
	trace-cmd report -i "$1" >"$tmp/report" 2>"$tmp/complaints" || return
	! grep . "$tmp/complaints" || return
	! grep -m 5 -E 'FAILED TO PARSE|UNKNOWN EVENT|INVALID' "$tmp/report" || return
	[ "$(grep -c ' job_done: .*fence=[0-9]*:[0-9]' "$tmp/report")" -eq "$jobs" ]
}

command -v trace-cmd >/dev/null || tap_skip_all "trace-cmd is not installed"
need_modules gpuline gpuline_sim

# trace-cmd uses the top-level buffer, and leaves it full and stopped.
tap_at_exit "echo $(<$tracing/tracing_on) >$tracing/tracing_on; : >$tracing/trace"
open_instance decode gpuline
echo 1 >"$instance/tracing_on"
tap_check "the workload runs under both recorders" without_symbols \
	trace-cmd record -e gpuline -s 200000 -o "$tmp/trace-cmd.dat" \
	gpuline record --no-sched -o "$tmp/gpuline.dat" -- \
	gpuline-workload random --jobs $jobs --record "$tmp/record"
echo 0 >"$instance/tracing_on"

tap_check "the jobs vary in process, ring, outcome and dependencies" workload_is_varied
for recorder in trace-cmd gpuline; do
	tap_check "the file of '$recorder record' has exactly the submitted jobs" \
		same_jobs "$tmp/record" "$tmp/$recorder.dat"
	tap_check "trace-cmd prints the file of '$recorder record'" \
		prints_cleanly "$tmp/$recorder.dat"
done
tap_check "a live tracefs directory has exactly the submitted jobs" \
	same_jobs "$tmp/record" "$instance"
tap_equal "reading it consumes nothing" "read events: 0" \
	"$(grep -h '^read events' "$instance"/per_cpu/*/stats | sort -u)"

tap_done
