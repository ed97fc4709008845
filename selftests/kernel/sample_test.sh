#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The example program, samples/job-latency.c, prints the jobs that the workload says it submitted.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/workload.sh"

sample=''

# await COMMAND...: waits until it succeeds, or fails if the sample ends first.
await()
{
	until "$@"; do
		[ -d "/proc/$sample" ] || return 1
		sleep 0.1
	done
}

# The sample prints its heading once tracing is on.
start_sample()
{
	: >"$tmp/printed"
	job-latency >>"$tmp/printed" 2>"$tmp/warnings" &
	sample=$!
	await test -s "$tmp/printed" || { cat "$tmp/warnings"; false; }
}

# stop_sample SIGNAL: sets $status.
stop_sample()
{
	kill -"$1" "$sample"
	wait "$sample"
	status=$? sample=''
}

# has_printed COUNT: that many jobs, or more.
has_printed()
{
	[ "$(wc -l <"$tmp/printed")" -gt "$1" ]
}

# Prints the jobs whose queueing the sample saw, as "submitted_jobs" does.
printed_jobs()
{
	awk "$job_line_awk"'
		NR > 1 && $5 != "?" {
			job["dev"] = $1 == "-" ? "" : $1
			job["ring"] = $2; job["fence"] = $3; job["error"] = $4; job["pid"] = $5
			job["deps"] = $7
			for (i = 8; i <= NF; i++)
				job["deps"] = job["deps"] "," $i
			print_job()
		}' "$tmp/printed" | LC_ALL=C sort
}

# submitted_jobs RECORD...: the events do not name the process, so this leaves that out.
submitted_jobs()
{
	tap_output recorded_jobs <(sed 's/ comm=[^ ]*/ comm=/' "$@")
}

# The kernel calls a tracepoint's probes in the order of their registration. So the sample's
# timestamps lie between those of two other instances, whose text has only microseconds.
latencies_are_bracketed()
{
	answer jobs --csv "$earlier" >"$tmp/earlier.csv"
	answer jobs --csv "$instance" >"$tmp/later.csv"
	awk -v count="$count" '
		FNR == 1 { file++; for (i = 1; i <= NF; i++) column[$i] = i; next }
		file < 3 {
			queued[file, $1] = $column["queued_ns"] / 1000
			done[file, $1] = $column["done_ns"] / 1000
			next
		}
		$6 >= done[1, $3] - queued[2, $3] - 2 && $6 <= done[2, $3] - queued[1, $3] + 2 {
			count--
			next
		}
		{ print }
		END { exit count != 0 }' FS=, "$tmp"/{earlier,later}.csv FS=' ' "$tmp/printed"
}

need_modules gpuline gpuline_sim vgem
# shellcheck disable=SC2016
tap_at_exit '[ -z "$sample" ] || { kill -CONT "$sample"; stop_sample TERM; }'

open_instance earlier gpuline/job_{queue,done}
earlier=$instance
tap_require "it starts" start_sample
open_instance later gpuline/job_{queue,done}
echo 1 | tee {"$earlier","$instance"}/tracing_on >/dev/null

gpuline-workload random --jobs 200 --record "$tmp/random"
for scenario in containers rings; do
	gpuline-workload $scenario --record "$tmp/$scenario"
done
submitted=$(submitted_jobs "$tmp"/{random,containers,rings})
count=$(wc -l <<<"$submitted")
tap_check "it prints while it runs" await has_printed 1
stop_sample INT
tap_equal "its devices, rings, fences, processes, errors and dependencies are those submitted" \
	"$submitted" "$(printed_jobs)"
tap_check "its latencies are right" latencies_are_bracketed
tap_equal "SIGINT ends it without a warning, and it removes its instance" \
	"0 $tracing/instances/job-latency-*" \
	"$status $(cat "$tmp/warnings"; echo "$tracing"/instances/job-latency-*)"

# The sample is stopped meanwhile, so the small buffers are certain to overflow.
echo 0 | tee {"$earlier","$instance"}/tracing_on >/dev/null
tap_require "it starts again" start_sample
kill -STOP "$sample"
echo 4 >"$tracing/instances/job-latency-$sample/buffer_size_kb"
gpuline-workload random --jobs 500 --record "$tmp/lossy"
kill -CONT "$sample"
await has_printed 1
gpuline-workload errors --record "$tmp/after"
stop_sample TERM
tap_check "it reports lost events" grep -E ': lost ([0-9]+ )?events' "$tmp/warnings"
submitted=$(submitted_jobs "$tmp"/{lossy,after})
tap_equal "it states nothing wrong after a loss" "" \
	"$(tap_output printed_jobs | LC_ALL=C comm -23 - <(echo "$submitted"))"
tap_equal "and prints the later jobs in full" "" \
	"$(submitted_jobs "$tmp/after" | LC_ALL=C comm -23 - <(printed_jobs))"

# With line buffering, as under run_kselftest.sh, the error comes before any fflush().
stdbuf -oL job-latency >/dev/full 2>"$tmp/warnings"
tap_equal "it fails if it cannot write, and removes its instance" \
	"1 $tracing/instances/job-latency-*" "$? $(echo "$tracing"/instances/job-latency-*)"

tap_done
