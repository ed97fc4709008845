# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154
#
# These helpers compare the decoder's jobs with the workload's own record. Source this
# file after tap.sh. A job is reduced to one line: "FENCE DEV RING PID COMM ERROR DEP...".

# shellcheck source=selftests/lib/decoder.sh
. "$(dirname "${BASH_SOURCE[0]}")/../lib/decoder.sh"
# shellcheck source=selftests/kernel/modules.sh
. "$(dirname "${BASH_SOURCE[0]}")/modules.sh"

tracing=/sys/kernel/tracing

# open_instance NAME EVENT...: sets $instance. Tracing is off until "traced" runs.
open_instance()
{
	local event

	instance=$tracing/instances/$1-$$
	mkdir "$instance" || exit
	# trace-cmd removes an instance that it extracts.
	tap_at_exit "[ ! -d $instance ] || rmdir $instance"
	echo 0 >"$instance/tracing_on"
	echo mono >"$instance/trace_clock"
	for event in "${@:2}"; do
		echo 1 >"$instance/events/$event/enable" || exit
	done
}

# traced SCENARIO [OPTION...]: $instance gets the scenario alone, and $tmp/SCENARIO its record.
traced()
{
	local status=0

	: >"$instance/trace"
	echo 1 >"$instance/tracing_on"
	gpuline-workload "$@" --record "$tmp/$1" --marker "$instance/trace_marker" || status=$?
	echo 0 >"$instance/tracing_on"
	return $status
}

# without_symbols COMMAND...: copying the kernel's symbols is most of a recorder's time here.
without_symbols()
{
	head -n 100 /proc/kallsyms >"$tmp/kallsyms"
	# shellcheck disable=SC2016
	unshare -m sh -c 'mount --bind "$0" /proc/kallsyms && exec "$@"' "$tmp/kallsyms" "$@"
}

# recorded RECORD KIND KEY: the key's value in each line of that kind.
recorded()
{
	local kind pairs

	while read -r kind pairs; do
		[[ $kind != "$2" || ! " $pairs" =~ \ $3=([^ ]*) ]] || echo "${BASH_REMATCH[1]}"
	done <"$1"
}

# The order of a job's dependencies means nothing.
# shellcheck disable=SC2016
job_line_awk='
	function print_job(    count, deps, i, j, dep, line) {
		count = split(job["deps"], deps, /[ ,]/)
		for (i = 2; i <= count; i++)
			for (j = i; j > 1 && deps[j] < deps[j - 1]; j--) {
				dep = deps[j]; deps[j] = deps[j - 1]; deps[j - 1] = dep
			}
		line = job["fence"] " " job["dev"] " " job["ring"] " " job["pid"] " " job["comm"]
		line = line " " job["error"]
		for (i = 1; i <= count; i++)
			line = line " " deps[i]
		print line
	}'

# recorded_jobs RECORD
recorded_jobs()
{
	awk "$job_line_awk"'
		$1 == "job" {
			for (i = 2; i <= NF; i++) {
				split($i, pair, "=")
				job[pair[1]] = pair[2]
			}
			print_job()
		}' "$1" | LC_ALL=C sort
}

# decoded_jobs <CSV
decoded_jobs()
{
	awk -F , "$job_line_awk"'
		NR == 1 { split($0, key); next }
		{
			for (i = 1; i <= NF; i++)
				job[key[i]] = $i
			if (job["done_ns"] == "")
				job["error"] = "unfinished"
			print_job()
		}' | LC_ALL=C sort
}

# same_jobs RECORD TRACE: prints the difference, if any.
same_jobs()
{
	[ -s "$1.jobs" ] || recorded_jobs "$1" >"$1.jobs"
	[ -s "$1.jobs" ] || { echo "$1 has no job"; return 1; }
	answer jobs --csv "$2" >"$tmp/jobs.csv" || return
	decoded_jobs <"$tmp/jobs.csv" | diff -U0 --label submitted --label decoded "$1.jobs" -
}

# has_line TEXT PATTERN: like grep -E, but starting a program is slow in a guest.
has_line()
{
	local line

	while IFS= read -r line; do
		[[ ! $line =~ $2 ]] || return 0
	done <<<"$1"
	return 1
}

# expect_text DESC TEXT PATTERN...: each extended pattern matches some line.
expect_text()
{
	local pattern

	for pattern in "${@:3}"; do
		has_line "$2" "$pattern" && continue
		tap_fail "$1" "no line matches '$pattern' in:"$'\n'"$2"
		return
	done
	tap_ok "$1"
}
