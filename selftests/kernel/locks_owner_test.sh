#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# gpuline locks names planted holders and their locks, in a redacted recording.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/modules.sh"

locks=/sys/kernel/gpuline_locks

[ "$(nproc)" -ge 2 ] || tap_skip_all "a holder and a waiter need a CPU each"
need_modules gpuline gpuline_locks gpuline_sim

cat >"$tmp/holders" <<EOF
for queue in mutex resv rtmutex write read; do echo \$queue 200000 >$locks/queue; done
echo raw_spinlock task 1 2000 >$locks/run
gpuline-faults 10
gpuline-workload why-resv
EOF
gpuline record --redact -o "$tmp/holders.dat" -- sh "$tmp/holders" >/dev/null 2>"$tmp/record.err" ||
	tap_diag "$(<"$tmp/record.err")"
for key in lock holder; do
	gpuline locks "$tmp/holders.dat" --by $key --json | jq -c .locks
done >"$tmp/holders.json"

# held FUNCTION LOCK: the task that held the lock there, and its share of the lock's waiting.
held()
{
	jq -rs --arg holder "$1" --arg lock "$2" '
		([.[0][] | select(.lock // "" | startswith($lock)) | select(.nested | not).total_ns] |
		 add) as $total |
		first(.[1][] | select(.holder == $holder)) | (100 * .total_ns / $total | floor) as $share |
		"\(.owner_comm) \($share)"' "$tmp/holders.json"
}

# most DESC TASK FUNCTION LOCK
most()
{
	local found

	found=$(held "$3" "$4")
	tap_diag "$4: $found%"
	tap_check "$1" grep -Eqx "$2 (8[5-9]|9[0-9]|100)" <<<"$found"
}

# first LOCK: the first row by owner.
first()
{
	gpuline locks "$tmp/holders.dat" --by owner --lock "$1" --json |
		jq -r '.locks[0] | "\(.owner_comm) \(.lock)"'
}

for queue in mutex resv rtmutex write read; do
	most "$queue: the slow holder and its function have 85% of the waiting" locks_slow \
		hold_${queue}_slowly queue_$queue
done
tap_equal "it comes first among the owners" "locks_slow queue_resv" "$(first queue_resv)"
tap_equal "a spinlock's holder is unknown" "null locks_raw_spinlock" "$(first locks_raw_spinlock)"
tap_equal "the thread that maps holds mmap_lock against those that fault" "mapper mmap_lock" \
	"$(first mmap_lock)"
most "a buffer's lock is named" evictor sim_resv_hold_ioctl dma_resv

tap_done
