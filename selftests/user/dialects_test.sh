#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Drivers' own events, several dialects in one trace, and traces that have only some events.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"
. "$(dirname "$0")/driver_traces.sh"

# request TIME COMM-PID STEP FENCE [REST]
engine='engine=0:0' prefix=i915_request
request()
{
	at "$1" "$2" "${prefix}_$3" "dev=0, $engine, ctx=${4%:*}, seqno=${4#*:}, ${5:-tail=0}"
}

# The game's job waits 2 ms for a dependency, and then for the hog's job, which is preempted once.
low_level()
{
	request 0 hog-20 add 4:1
	request 5 hog-20 submit 4:1
	request 10 hog-20 in 4:1
	request 1000 game-10 add 2:1
	request 3000 irq submit 2:1
	request 3010 irq in 2:1
	request 9000 irq out 4:1 'completed?=0'
	request 9010 irq in 4:1
	request 50000 irq out 4:1 'completed?=1'
	request 52000 irq out 2:1 'completed?=1'
}

while read -r prefix name engine; do
	low_level | trace i915
	expect_json "$prefix with $engine" \
		"[[\"card0\",\"$name\",20,50000000],[\"card0\",\"$name\",10,51000000]]" \
		'[.jobs[] | [.dev, .ring, .pid, .latency_ns]]' jobs "$tmp/i915"
done <<'EOF'
i915_gem_request bcs0 ring=1
i915_request vcs0 hw_id=3, ring=2
i915_request vecs1 engine=3:1, hw_id=3
i915_request rcs0 engine=0:0
EOF
engine='engine=0:0' prefix=i915_request
expect_json "i915: the path" \
	'[["unknown","hidden_dependency",null],["execution",null,"hog"],["execution",null,"game"]]' \
	'[.path[] | [.cause, .detail, .comm]]' why "$tmp/i915" 2:1
expect_json "i915: errors and hangs are not said to be absent" '[null,null]' \
	'.rings[0] | [.errors, .timeouts]' report "$tmp/i915"
{
	low_level
	request 11 hog-20 guc_submit 4:1
} | trace guc
expect_json "i915: with GuC there are only suspects" '["device","hog"]' \
	'[.culprit.cause, .suspects[].comm]' why "$tmp/guc" 2:1

{
	for job in 1 2; do
		request $((job * 100)) game-10 queue 2:$job
		request $((job * 100 + 5)) game-10 add 2:$job
		request 300 irq execute 2:$job
	done
	request 4000 irq out 2:2 'completed?=1'
	request 5000 worker-5 add 8:1
} | trace batch
expect_json "i915: a batch has one end, and a request with no _queue is the kernel's" \
	'[["done",null,null],["done",3795000,null],["waiting",null,true]]' \
	'[.jobs[] | [.state, .latency_ns, .kernel]]' jobs "$tmp/batch"

{
	request 0 game-10 add 2:1
	fence 3000 irq signaled 0000:00:02.0 2:1
	request 20000 game-10 add 2:2
	request 900000 worker-5 retire 2:2
	fence 900002 worker-5 signaled 0000:00:02.0 2:2
	request 910000 game-10 add 4:1
	fence 990000 game-10 signaled 0000:00:02.0 4:1
	request 1000000 game-10 add 6:1
	request 4500000 game-10 add 8:1
} | trace stock
expect_json "i915: only a prompt signal is the end, and a request that is never retired is stuck" \
	'[[3000000,false],[null,false],[null,false],[null,true],[null,false]]' \
	'[.jobs[] | [.latency_ns, .stuck]]' jobs "$tmp/stock"

{
	engine='hw_id=1, ring=0'
	request 0 game-10 add 2:1 global=0
	at 700 irq intel_engine_notify dev=0, ring=0, seqno=71, waiters=0
	request 10000 game-10 add 2:2 global=0
	request 10100 game-10 wait_begin 2:2 global=72
	request 12000 game-10 wait_end 2:2 global=72
	request 12100 game-10 wait_begin 2:2 global=72
	request 14000 game-10 wait_end 2:2 global=72
	request 800000 worker-5 retire 2:1 global=71
	request 800010 worker-5 retire 2:2 global=72
} | trace notify
expect_json "i915: without signals, an interrupt or the last wait gives the end" '[700000,4000000]' \
	'[.jobs[].latency_ns]' jobs "$tmp/notify"

# submit ID COMM-PID QUEUED START END RETIRED: the counter has 96 ticks in 5 us.
submit()
{
	local job="id=$1 pid=${2##*-} ring=0"

	at "$3" "$2" msm_gpu_submit "$job bos=1 cmds=1"
	at $(($3 + 100)) worker-5 msm_gpu_submit_flush "$job:$1 ticks=$((($3 + 100) * 96 / 5))"
	at "$6" worker-6 msm_gpu_submit_retired "$job:$1 elapsed=$((($5 - $4) * 1000)) ns mhz=500" \
		"start=$(($4 * 96 / 5)) end=$(($5 * 96 / 5))"
}

{
	submit 7 hog-20 0 200 30000 45000
	submit 8 game-10 1000 30500 32000 45010
} | trace msm
expect_json "msm: the hardware's counter gives the times, however late the worker is" \
	'[[20,30000000,29800000],[10,31000000,1500000]]' \
	'[.jobs[] | [.pid, .latency_ns, .execution_ns]]' jobs "$tmp/msm"
expect_json "msm: the job ahead" '"hog"' .culprit.comm why --comm game "$tmp/msm"
{
	submit 7 game-10 0 8000 9000 9500
	stock ring0 game-10 2:1 50 90 9000
} | trace both
expect_json "msm: beside the scheduler's events, a job is one job with the measured time" \
	'[["2:1","gpu0",1000000]]' '[.jobs[] | [.fence, .dev, .execution_ns]]' jobs "$tmp/both"

{
	submit 7 game-10 200 400 30000 30100
	marked 100 31000
	leaves 250 game-10 S
	at 30010 irq dma_fence_signaled driver=msm timeline=gpu-ring-0 context=3 seqno=7
	wakes 30020 irq game-10
	enters 30050 game-10
} | trace woken
expect_json "msm: a job's hardware fence wakes its waiter" '["gpu","execution"]' \
	'[.frame.verdict, .culprit.cause]' why --frame "$tmp/woken"

# virtio TIME COMM-PID queue|response FLAGS FENCE_ID
virtio()
{
	at "$1" "$2" "virtio_gpu_cmd_$3" "vdev=1 vq=0 name=control type=0x207 flags=$4 fence_id=$5" \
		"ctx_id=1 num_free=60 seqno=$1"
}

{
	fence 0 hog-20 emit virtio_gpu 3:1
	virtio 2 hog-20 queue 0x1 1
	virtio 500 game-10 queue 0x0 0
	fence 600 game-10 emit qxl 9:1
	fence 1000 game-10 emit virtio_gpu 3:2
	virtio 1002 game-10 queue 0x1 2
	virtio 40000 worker-5 response 0x1 1
	fence 40001 worker-5 signaled virtio_gpu 3:1
	virtio 41000 worker-5 response 0x1 2
	fence 41001 worker-5 signaled virtio_gpu 3:2
} | trace virtio
while read -r drop expected; do
	grep -v "$drop\|^#" "$tmp/virtio" | trace part
	expect_json "virtio-gpu without $drop" "$expected" \
		'[.jobs[] | .fence, .pid, (.latency_ns / 1e6 | round)]' jobs "$tmp/part"
done <<'EOF'
nothing ["3:1",20,40,"3:2",10,40]
_cmd_ ["3:1",20,40,"3:2",10,40]
dma_fence [null,20,40,null,10,40]
EOF
expect_json "virtio-gpu: clients that share a context are told apart" '["device","hog"]' \
	'[.culprit.cause, .suspects[].comm]' why "$tmp/virtio" 3:2

# An AMD job waits for an Intel one, and a second Intel job for the AMD one.
{
	request 0 hog-20 add 4:1
	request 5 hog-20 submit 4:1
	request 10 hog-20 in 4:1
	request 30000 irq out 4:1 'completed?=1'
	stock gfx_0.0.0 game-10 12:1 1000 30050 40000
	at 1001 game-10 drm_sched_job_add_dep "fence=12:1 depends on fence=4:1"
	request 2000 weston-30 add 6:1
	request 40010 irq submit 6:1
	request 40020 irq in 6:1
	request 41000 irq out 6:1 'completed?=1'
} | trace laptop
expect_json "a path crosses from i915 to amdgpu and back" '["card0 hog","gpu0 game","card0 weston"]' \
	'[.path[] | select(.cause == "execution") | "\(.dev) \(.comm)"]' why "$tmp/laptop" 6:1

# amdgpu TIME COMM-PID cs_ioctl|sched_run_job RING FENCE
amdgpu()
{
	at "$1" "$2" "amdgpu_$3" "timeline=$4, fence=$5, ring_name=$4, num_ibs=1"
}

for job in 1 2; do
	time=$((job * 200000))
	amdgpu $((time - 5)) game-10 cs_ioctl gfx_0.0.0 2:$job
	ours amdgpu gfx_0.0.0 game-10 2:$job $((time + 1)) $((time + 11)) $((time + 901)) -5
	stock gfx_0.0.0 game-10 2:$job $time $((time + 10)) $((time + 900))
	amdgpu $((time + 20)) worker-5 sched_run_job gfx_0.0.0 2:$job
	dev=gpu1 stock gfx_0.0.0 hog-20 4:$job $((time + 30)) $((time + 40)) $((time + 800))
	amdgpu $((time + 50)) other-30 cs_ioctl sdma0 6:$job
	amdgpu $((time + 60)) worker-5 sched_run_job sdma0 6:$job
	fence $((time + 700)) irq signaled drm_sched 6:$job
done | trace mixed
expect_json "each ring gets the best dialect that reports it" \
	'[[null,"sdma0",2,null],["gpu0","gfx_0.0.0",2,-5],["gpu1","gfx_0.0.0",2,null]]' \
	'[.jobs | group_by(.dev)[] | [.[0].dev, .[0].ring, length, .[0].error]]' jobs "$tmp/mixed"
{
	ours gpuline_sim gfx game-10 2:1 0 10 1000
	at 20 hog-20 drm_sched_job "entity=00000000000000aa, id=1, fence=00000000000000bb," \
		"ring=other, job count:0, hw job count:0"
} | trace old
expect "a ring that cannot be decoded is warned of" 0 "the jobs of ring other are left out" \
	jobs "$tmp/old"

{
	stock gfx_0.0.0 game-10 2:1 0 10 1000
	stock gfx_0.0.0 game-10 2:2 5000 5010 90000
} | grep -v job_queue >"$tmp/lines"
trace unqueued <"$tmp/lines"
expect_json "without queue events, the slowest job is still found" '["2:2",84990000]' \
	'[.fence, .culprit.ns]' why "$tmp/unqueued"
expect "and the report says what to record" 0 "record gpu_scheduler:drm_sched_job_queue too" \
	report "$tmp/unqueued"
{
	cat "$tmp/lines"
	amdgpu 0 game-10 cs_ioctl gfx_0.0.0 2:1
	amdgpu 4000 game-10 cs_ioctl gfx_0.0.0 2:2
} | trace filled
expect_json "another dialect fills in the queueing" '[["gpu0",10,1000000],["gpu0",10,86000000]]' \
	'[.jobs[] | [.dev, .pid, .latency_ns]]' jobs "$tmp/filled"
for job in 1 2; do
	time=$((job * 10000))
	at $time game-10 amdgpu_cs_ioctl "sched_job=7$job, timeline=gfx, context=2, seqno=$job," \
		"ring_name=gfx, num_ibs=1"
	at $((time + 10)) gfx-5 drm_run_job "entity=00000000000000aa, id=7$job," \
		"fence=00000000000000bb, ring=gfx, job count:0, hw job count:1"
	at $((time + job * 1000)) irq drm_sched_process_job "fence=00000000000000bb signaled"
done | trace filled
expect_json "also before Linux 6.17" '[["2:1",10,1000000],["2:2",10,2000000]]' \
	'[.jobs[] | [.fence, .pid, .latency_ns]]' jobs "$tmp/filled"

{
	fence 0 worker-5 wait_start foreign 9:1
	fence 2000000 irq signaled foreign 7:1
	fence 2000100 game-10 wait_end foreign 7:1
} | trace fences
expect_json "a trace of only fences has its waiting task" '[0,"stuck","9:1"]' \
	'[.jobs, .findings[].kind, .waiting_tasks[].fence]' report "$tmp/fences"
expect "and says how to get jobs" 0 "No job events; for those, use" report "$tmp/fences"

tap_done
