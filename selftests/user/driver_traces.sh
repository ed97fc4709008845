# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Helpers that write text traces in the events of real drivers. Times are in microseconds, and
# lines may come in any order. Source this file after text_traces.sh.

# at TIME COMM-PID NAME FIELDS...: the task "irq" stands for an interrupt on CPU 0.
at()
{
	local task=$2 place='[001] .....'

	[ "$task" != irq ] || task='bystander-99' place='[000] d.h1.'
	printf '%16s %s %d.%06d: %s: %s\n' "$task" "$place" $((100 + $1 / 1000000)) \
		$(($1 % 1000000)) "$3" "${*:4}"
}

# trace NAME: sorts its input into $tmp/NAME, under the header of a complete trace.
trace()
{
	local lines

	lines=$(sort -s -n -k4,4)
	printf '# entries-in-buffer/entries-written: %d/%d   #P:2\n%s\n' \
		"$(wc -l <<<"$lines")"{,} "$lines" >"${tmp:?}/$1"
}

# stock RING COMM-PID FENCE QUEUED RUN DONE [CLIENT_ID]: a job in the events of Linux 6.17.
stock()
{
	local fields="dev=${dev:-gpu0}, fence=$3, ring=$1, job count:0, hw job count:0"

	at "$4" "$2" drm_sched_job_queue "$fields, client_id:${7:-${2##*-}}"
	at "$5" worker-5 drm_sched_job_run "$fields, client_id:${7:-${2##*-}}"
	at "$6" irq drm_sched_job_done "fence=$3 signaled"
}

place()
{
	echo "dev=${dev:-gpu0} ring=$1 sched_id=0x$(cksum <<<"${dev-}$1" | cut -d' ' -f1)"
}

# ours DRIVER RING COMM-PID FENCE QUEUED RUN DONE [ERROR [CLIENT_ID FLAGS]]: the same in gpuline's.
ours()
{
	local job

	job="$(place "$2") fence=$4"
	at "$5" "$3" job_queue "$job driver=$1 client_id=${9:-${3##*-}} tgid=${3##*-} priority=1" \
		"job_count=0 credits=1 credit_limit=2 flags=${10:-0x0}"
	at "$6" worker-5 job_run "$job credits_in_flight=1 flags=0x0"
	at "$7" irq job_done "$job error=${8:-0} hw=1:1 flags=0x0"
}

# handler RING FROM TO: a run of the timeout handler.
handler()
{
	at "$2" worker-6 ring_timeout "$(place "$1")"
	at "$3" worker-6 ring_timeout_end "$(place "$1" | cut -d' ' -f3)"
}

# fence TIME COMM-PID signaled|wait_start|wait_end|emit DRIVER FENCE
fence()
{
	at "$1" "$2" "dma_fence_$3" "driver=$4 timeline=t context=${5%:*} seqno=${5#*:}"
}

# leaves TIME COMM-PID STATE, enters TIME COMM-PID, and wakes TIME WAKER COMM-PID
leaves()
{
	at "$1" "$2" sched_switch "prev_comm=${2%-*} prev_pid=${2##*-} prev_prio=120" \
		"prev_state=$3 ==> next_comm=swapper/1 next_pid=0 next_prio=120"
}

enters()
{
	at "$1" '<idle>-0' sched_switch "prev_comm=swapper/1 prev_pid=0 prev_prio=120" \
		"prev_state=R ==> next_comm=${2%-*} next_pid=${2##*-} next_prio=120"
}

wakes()
{
	at "$1" "$2" sched_waking "comm=${3%-*} pid=${3##*-} prio=120 target_cpu=001"
}

# marked FROM TO: game-10 runs from just before a frame, which it marks.
marked()
{
	enters $(($1 - 10)) game-10
	at "$1" game-10 tracing_mark_write 'B|10|frame'
	at "$2" game-10 tracing_mark_write 'E|10'
}
