#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# One recording gives the same jobs in every file format. It holds the kernel's
# own scheduler events beside ours, and each job must still appear once.

here=$(dirname "$0")
. "$here/../lib/tap.sh"
. "$here/workload.sh"

# Jobs' times, which tracefs text rounds to the microsecond, must agree with the live buffer's.
same_times()
{
	awk -F , '
		FNR == 1 { for (i = 1; i <= NF; i++) column[$i] = i; next }
		{
			for (i = split("queued_ns run_ns done_ns", key, " "); i; i--) {
				time = $column[key[i]]
				if (NR == FNR)
					live[$1, i] = time
				else if ((time - live[$1, i]) ^ 2 > 1000 ^ 2)
					wrong = $1 " has " key[i] " " time ", not " live[$1, i]
			}
		}
		END { if (wrong) { print wrong; exit 1 } }' "$tmp/live.csv" "$tmp/jobs.csv"
}

same_jobs_and_times()
{
	same_jobs "$tmp/random" "$1" && same_times
}

# is_dat FILE VERSION [COMPRESSION]: the start of the header says so.
is_dat()
{
	local header

	header=$(head -c 24 "$1" | tr -cd '[:alnum:]')
	[[ $header == *tracing$2* && $header == *${3-}* ]] || { echo "$1 starts $header"; false; }
}

# converted VERSION COMPRESSION
converted()
{
	local file=$tmp/v$1-$2.dat options=(--file-version "$1")

	[ "$1" = 6 ] || options+=(--compression "$2")
	trace-cmd convert -i "$tmp/extracted.dat" -o "$file" "${options[@]}" &&
		is_dat "$file" "$@" && same_jobs_and_times "$file"
}

report_text()
{
	trace-cmd report -i "$tmp/extracted.dat" >"$tmp/report.txt" &&
		same_jobs_and_times "$tmp/report.txt"
}

command -v trace-cmd >/dev/null || tap_skip_all "trace-cmd is not installed"
need_modules gpuline gpuline_sim

open_instance formats gpuline gpu_scheduler dma_fence/dma_fence_signaled
tap_check "the workload runs" traced random --jobs 100 --seed 5
cat "$instance/trace" >"$tmp/tracefs.txt"
tap_equal "the kernel's own events describe each job too" 100 \
	"$(grep -c -E ': drm_sched_job(_queue)?: ' "$tmp/tracefs.txt")"

tap_check "live tracefs" same_jobs "$tmp/random" "$instance"
cp "$tmp/jobs.csv" "$tmp/live.csv"
tap_check "tracefs text" same_jobs_and_times "$tmp/tracefs.txt"

# Some versions keep an instance's temporary files in the working directory.
tap_check "trace-cmd extracts the buffer" without_symbols env -C "$tmp" \
	trace-cmd extract -B "${instance##*/}" --compression none -o extracted.dat
tap_check "trace.dat version 6" converted 6 ""
tap_check "trace.dat version 7" converted 7 none
tap_check "trace.dat version 7 with zstd" converted 7 zstd
tap_check "the text of trace-cmd report" report_text

# On every kernel, its own events report at least each job's fence, ring and process.
tap_equal "the kernel's own events alone give the same jobs" \
	"$(cut -d ' ' -f 1,3-5 "$tmp/random.jobs")" \
	"$(grep -v -E ': job_[a-z]+: ' "$tmp/tracefs.txt" | answer jobs --csv - 2>/dev/null |
	   decoded_jobs | cut -d ' ' -f 1,3-5)"

tap_done
