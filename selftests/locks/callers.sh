#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# In a guest: for each planted wait, the caller that perf names and the one that
# gpuline does. Fails if one of gpuline's is wrong.

set -eu
. "$(dirname "$0")/lib.sh"

readonly SCENES=(raw_spinlock spinlock rwlock_read rwlock_write mutex ww_mutex rtmutex rwsem_read
		 rwsem_write percpu_read percpu_write semaphore)
declare -A right

# The planted wait is by far the longest of its task, and so is in the first row.
by_gpuline()
{
	gpuline locks --live --comm locks_waiter --top 1 --csv -- \
		sh -c "echo $1 task 2 50000 >$locks/run" |
		awk -F, 'NR == 1 { while ($++n != "caller"); } NR == 2 { print $n }'
}

# perf lock contention cannot filter by task, but perf record can.
by_perf()
{
	perf record -q -a -g --no-buildid -o /tmp/perf.data \
		-e lock:contention_begin --filter 'comm == "locks_waiter"' \
		-e lock:contention_end --filter 'comm == "locks_waiter"' -- \
		sh -c "echo $1 task 2 50000 >$locks/run"
	perf lock contention -i /tmp/perf.data 2>&1 |
		awk '$1 ~ /^[0-9]+$/ && !seen++ { sub(/\+.*/, "", $NF); print $NF }'
}

# cell COLUMN SCENE CALLER
cell()
{
	printf ' %-34s' "${3:-(none)}"
	[ "$3" != "take_$2" ] || right[$1]=$((${right[$1]:-0} + 1))
}

modprobe -a gpuline gpuline_locks
other=$tracing/events/gpuline/lock_wait/enable

echo "Callers on $(uname -r), with $(perf version)"
printf '%-18s %-34s %-34s %s\n' planted gpuline perf 'perf, with a second probe'
for scene in "${SCENES[@]}"; do
	printf '%-18s' "take_$scene"
	cell gpuline "$scene" "$(by_gpuline "$scene")"
	cell perf "$scene" "$(by_perf "$scene")"
	echo 1 >"$other"
	cell second "$scene" "$(by_perf "$scene")"
	echo 0 >"$other"
	echo
done
printf '%-18s %-34s %-34s %s\n' "right, of ${#SCENES[@]}" "${right[gpuline]:-0}" \
	"${right[perf]:-0}" "${right[second]:-0}"
[ "${right[gpuline]:-0}" -eq ${#SCENES[@]} ]
