#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What gpuline knows of each driver: its engines, firmware, timeouts, resets and kernel jobs.

. "$(dirname "$0")/../lib/tap.sh"
. "$(dirname "$0")/../lib/decoder.sh"
. "$(dirname "$0")/text_traces.sh"
. "$(dirname "$0")/driver_traces.sh"

blame='[.culprit.cause, .suspects[].comm] | join(" ")'

# A job of the game ends just after a long one on another ring, which began before it.
while read -r driver own other expected; do
	if [ "$driver" = - ]; then
		stock "$other" hog-20 4:1 0 10 60000
		stock "$own" game-10 2:1 5000 5010 62000
	else
		ours "$driver" "$other" hog-20 4:1 0 10 60000
		ours "$driver" "$own" game-10 2:1 5000 5010 62000
	fi | trace pair
	expect_json "$driver: $own beside $other" "\"$expected\"" "$blame" why "$tmp/pair" 2:1
done <<'EOF'
amdgpu gfx_0.0.0 comp_1.2.0 device hog
amdgpu gfx_0.0.0 sdma1 execution
panfrost fragment compute-only device hog
v3d v3d_bin v3d_csd device hog
v3d v3d_bin v3d_tfu execution
msm_dpu ring2 ring0 device hog
lima gp pp execution
xe rcs3 ccs8 device hog
xe rcs3 vcs8 device
xe gsccs3 gsccs8 device hog
etnaviv-gpu 130000.gpu 134000.gpu execution
rocket fdab0000.npu fdac0000.npu execution
gpuline_sim gfx compute execution
unheard_of front back device hog
- gfx comp_1.0.1 device hog
- gfx vcn_enc_0.0 execution
- gfx vpe execution
- v3d_render v3d_tfu execution
- bcs2 bcs9 device hog
- panthor-queue-1-1-0 panthor-vm-bind device
- pan_js pan_js device hog
- nouveau_sched nouveau_sched device hog
- pvr-queue pvr-queue device hog
- amdxdna_js amdxdna_js device hog
- front back device hog
EOF

expect_json "the culprit has the rival as its owner" '[null,"hog"]' '.culprit | [.comm, .owner_comm]' \
	why "$tmp/pair" 2:1
expect_json "a job is not slowed by one that came later and left later" '["execution","4:1",true]' \
	'[.culprit.cause, .culprit.fence, .suspects[0].only_later]' why "$tmp/pair" 4:1
expect_json "its execution time is still estimated" 56990000 '.jobs[1].execution_ns' jobs "$tmp/pair"

{
	stock gp hog-20 4:1 0 10 60000
	fence 59998 irq signaled lima 1:1
	stock pp game-10 2:1 5000 5010 62000
} | trace fenced
expect_json "a hardware fence names the driver" '"execution"' "$blame" why "$tmp/fenced" 2:1

{
	stock v3d_csd game-10 4:1 0 10 60000
	stock v3d_bin game-10 2:1 5000 5010 62000
	dev=gpu1 stock v3d_csd hog-20 6:1 0 10 60000
} | trace alone
expect_json "neither its own job nor another GPU's is a rival" '"execution"' "$blame" \
	why "$tmp/alone" 2:1

{
	stock v3d_csd hog-20 4:1 0 10 60000
	stock v3d_render other-30 6:1 4000 4010 63000
	stock v3d_bin game-10 2:1 5000 5010 62000
} | trace queue
expect_json "of two that were there all along, the first is the likelier" '["hog","hog","other"]' \
	'[.culprit.owner_comm, .suspects[].comm]' why "$tmp/queue" 2:1

{
	stock comp_1.0.0 game-10 4:1 0 10 60000 18446744073709551605
	stock gfx_0.0.0 game-10 2:1 5000 5010 62000
} | trace cleaner
expect "the kernel's job is a suspect, whoever queued it" 0 \
	'the suspect is job 4:1 of the kernel \(cleaner shader\)' why "$tmp/cleaner" 2:1

while read -r client expected; do
	{
		stock comp_1.0.0 hog-20 4:1 0 10 60000 "$client"
		stock gfx_0.0.0 game-10 2:1 5000 5010 62000 7
	} | grep -v job_queue | trace unqueued
	expect_json "without queue events, client $client beside client 7" "$expected" \
		'[.culprit.cause, .suspects[].fence]' why "$tmp/unqueued" 2:1
done <<'EOF'
7 ["execution"]
8 ["device","4:1"]
EOF

{
	ours v3d v3d_csd hog-20 4:1 0 10 60000 | grep job_done
	ours v3d v3d_bin game-10 2:1 5000 5010 62000
} | trace earlier
expect_json "a rival may have run before the trace began" '["device","4:1"]' \
	'[.culprit.cause, .suspects[].fence]' why "$tmp/earlier" 2:1

for ((i = 0; i < 20; i++)); do
	stock v3d_csd hog-20 4:$((i + 1)) $((i * 2500)) $((i * 2500 + 10)) $((i * 2500 + 2400))
	((i)) || stock v3d_bin game-10 2:1 1000 1010 51000
done | trace flood
expect_json "many short jobs add up" '"device hog"' "$blame" why "$tmp/flood" 2:1

# The handler starts that long after the job ran, and the job then fails.
while read -r driver name after expected; do
	{
		ours "$driver" "$name" game-10 2:1 0 10 $((after + 500)) -62
		handler "$name" "$after" $((after + 1000))
	} | trace timeout
	expect_json "$driver: a handler after $after us" "$expected" \
		'[.failed_jobs[0].state, (.hangs, .possible_hangs | length)]' report "$tmp/timeout"
done <<'EOF'
xe rcs1 9000 ["failed",0,0]
xe rcs1 2000000 ["failed",0,1]
xe rcs1 5010000 ["hung",1,0]
amdgpu gfx_0.0.0 3000 ["failed",0,0]
amdgpu gfx_0.0.0 600000 ["hung",1,0]
panfrost fragment 100000 ["failed",0,0]
panfrost fragment 500000 ["hung",1,0]
ethosu 62500000.npu 3000 ["failed",0,0]
panthor panthor-queue 3000 ["failed",0,0]
panthor panthor-queue 5000000 ["hung",1,0]
unheard_of main 3000 ["failed",0,1]
unheard_of main 100000 ["hung",1,0]
EOF

{
	ours xe rcs1 game-10 2:1 0 10 6000000
	ours xe rcs1 game-10 2:2 100 110 6004500 -62
	handler rcs1 6004000 6005000
} | trace behind
expect_json "the timer starts when the job ahead ends" '["failed",0,0]' \
	'[.failed_jobs[0].state, (.hangs, .possible_hangs | length)]' report "$tmp/behind"
{
	ours xe rcs2 hog-20 4:1 0 10 1000
	ours xe rcs1 game-10 2:1 0 10 4500 -62 | grep job_done
	handler rcs1 4000 5000
} | trace cut
expect_json "xe: an exit cannot be told from the hang of a job that ran before the trace" \
	'["failed",0,1]' '[.failed_jobs[0].state, (.hangs, .possible_hangs | length)]' report "$tmp/cut"

# The handler runs from 3 s to 3.4 s. The game's job is queued, run and done at the times given.
while read -r expected driver hung other name queued ran ended error; do
	{
		ours "$driver" "$hung" hog-20 4:1 0 10 3100000 -62
		handler "$hung" 3000000 3400000
		dev=$other ours "$driver" "$name" game-10 2:1 "$queued" "$ran" "$ended" "$error"
	} | trace reset
	expect_json "$driver: a job on $other $name from $ran to $ended us, beside a reset" "$expected" \
		'.culprit | [.cause, .comm]' why "$tmp/reset" 2:1
done <<'EOF'
["timeout","hog"] amdgpu gfx_0.0.0 gpu0 sdma0 3050000 3399900 3401000 0
["timeout","hog"] amdgpu gfx_0.0.0 gpu0 sdma0 2999000 2999100 3200000 -125
["timeout","hog"] amdgpu gfx_0.0.0 gpu0 sdma0 2999000 2999100 3401000 0
["timeout","hog"] amdgpu gfx_0.0.0 gpu0 sdma0 3050000 3405000 3406000 0
["scheduler","game"] amdgpu gfx_0.0.0 gpu0 sdma0 3390000 3500000 3501000 0
["execution","game"] amdgpu gfx_0.0.0 gpu0 sdma0 2999000 2999100 4900000 0
["execution","game"] amdgpu gfx_0.0.0 gpu0 sdma0 3050000 3050100 3500000 0
["timeout","hog"] v3d v3d_render gpu0 v3d_tfu 2999000 2999100 3401000 0
["scheduler","game"] amdgpu gfx_0.0.0 gpu1 sdma0 3050000 3399900 3401000 0
EOF

while read -r other expected; do
	{
		ours amdgpu gfx_0.0.0 hog-20 4:1 0 10 3100000 -62
		handler gfx_0.0.0 3000000 3400000
		ours amdgpu sdma0 game-10 2:1 2999000 2999100 3401000
		dev=$other ours amdgpu vcn_dec player-30 6:1 3200000 3200010 3202000
	} | trace reset
	expect_json "a reset of gpu0, while a ring of $other went on" "\"$expected\"" .culprit.cause \
		why "$tmp/reset" 2:1
done <<'EOF'
gpu0 execution
gpu1 timeout
EOF

{
	ours v3d v3d_csd hog-20 4:1 0 10 905000
	handler v3d_csd 500000 900000
	ours v3d v3d_tfu game-10 2:1 600000 899900 901000
} | trace retried
expect "a reset counts also if its job then succeeded" 0 "recovering from the timeout of job 4:1" \
	why "$tmp/retried" 2:1

{
	ours amdgpu gfx_0.0.0 hog-20 4:1 0 10 100000 -62
	handler gfx_0.0.0 2000 300000
	ours amdgpu gfx_0.0.0 game-10 2:1 5000 300010 301000
} | trace fault
expect "the recovery from a fault is charged to its job" 0 "recovering from the fault of job 4:1" \
	why "$tmp/fault" 2:1

# The scheduled fence, 1:1, signals when run_job returns.
while read -r name returned expected; do
	{
		stock "$name" game-10 2:1 0 0 32000
		fence "$returned" worker-5 signaled drm_sched 1:1
	} | trace run_job
	expect_json "$name: run_job returns after $returned us" "$expected" \
		'[.path[] | .cause, (.to_ns - .from_ns) / 1000]' why "$tmp/run_job"
done <<'EOF'
nouveau_sched 30000 ["driver",30000,"device",2000]
gfx_0.0.0 60 ["execution",32000]
gfx_0.0.0 30000 ["driver",30000,"execution",2000]
EOF
expect_json "that takes nothing from the execution" 32000000 '.jobs[0].execution_ns' \
	jobs "$tmp/run_job"
expect "and is told as the driver's" 0 "30.0 ms .* in the driver's run_job" why "$tmp/run_job"
while read -r returned expected; do
	{
		stock ring0 game-10 2:1 0 10 1000
		fence 60 worker-5 signaled drm_sched 1:1
		stock ring0 game-10 2:2 2000 2010 0 | grep -v job_done
		fence 2060 worker-5 signaled drm_sched "$returned"
		fence 3000000 irq signaled vgem 9:1
	} | trace inside
	expect_json "an unfinished job, after the signal of $returned" "\"$expected\"" .culprit.cause \
		why "$tmp/inside" 2:2
done <<'EOF'
1:2 execution
7:2 driver
EOF

{
	stock sdma0 game-10 2:1 0 10 1000 0
	stock sdma0 game-10 2:2 2000 2010 9000 18446744073709551609
	dev=gpu1 stock asahi_sched game-10 4:1 3000 3010 4000 0
	dev=gpu2 stock main game-10 6:1 4000 4010 5000 0
} | trace clients
expect_json "client 0 is the kernel only on some drivers" \
	'[[true,null],[true,"buffer move"],[null,null],[null,null]]' \
	'[.jobs[] | [.kernel, .kernel_kind]]' jobs "$tmp/clients"
expect "a kernel job is told as one" 0 '^job 2:2 of the kernel \(buffer move\) for game' \
	why "$tmp/clients"
{
	ours asahi asahi_sched game-10 2:1 0 10 1000 0 0 0x8
	dev=gpu1 ours xe bcs0 game-10 4:1 100 110 1000 0 0 0x8
} | trace flagged
expect_json "whatever the first release of the module flagged" '[null,true]' '[.jobs[].kernel]' \
	jobs "$tmp/flagged"

# vblanks OFFSET PRECISE: every fourth interrupt is 9 ms late. The hardware's clock is OFFSET ahead.
vblanks()
{
	local i time

	for ((i = 1; i <= 12; i++)); do
		time=$((i * 10000 + (i % 4 ? 0 : 9000)))
		at $((time - 2)) irq drm_vblank_event_delivered "file=00000000c0ffee00, crtc=0, seq=$i"
		at "$time" irq drm_vblank_event "crtc=0, seq=$i," \
			"time=$(((100000000 + i * 10000 + $1) * 1000)), high-prec=$2"
	done
}

while read -r offset precise expected; do
	vblanks "$offset" "$precise" | trace vblanks
	expect_json "vblanks with high-prec=$precise, $offset us ahead" "$expected" \
		'.vblanks[0].period_max_ns' report "$tmp/vblanks"
	expect_json "and their flips" "$expected" '.streams[0].max_ns' frames "$tmp/vblanks"
done <<'EOF'
300 true 10000000
-7000000 true 10000000
300 false 19000000
EOF

{
	marked 100 17000
	leaves 200 game-10 S
	wakes 16000 irq game-10
	at 16004 irq drm_vblank_event crtc=0, seq=1
	enters 16050 game-10
} | trace waited
expect_json "a wake-up just before the vblank's event is the vblank's" '["sleep","vblank"]' \
	'.culprit | [.cause, .detail]' why --frame "$tmp/waited"

tap_done
