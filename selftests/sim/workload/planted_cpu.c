// SPDX-License-Identifier: GPL-2.0
/* One late frame among prompt ones, with its cause planted before the job is submitted. */
#include <unistd.h>

#include "workload.h"

#define VBLANK_NS	(NSEC_PER_SEC / 60)
#define PROMPT_FRAMES	2

/* Runs inside the late frame's slice, before its job is submitted. */
typedef void (*stall_fn)(const struct peer *peer);

static void draw(const struct sim_queue *queue, stall_fn stall, const struct peer *peer)
{
	struct sim_job_args args = { 2 * NSEC_PER_MSEC, .flags = SIM_SUBMIT_LOCK_RESV };
	struct sim_job job;

	must(sim_vblank_wait(queue->dev), "wait for a vblank");
	slice_begin("frame");
	if (stall)
		stall(peer);
	job = submit(queue, args);
	slice_end();

	if (stall)
		record_line("victim frame=frame fence=%s", fence_name(&job.fence).text);
	finish(&job);
}

/* @peer says when it is ready, and @stall sets it off. */
static void draw_frames(stall_fn stall, const struct peer *peer)
{
	struct sim_queue queue;
	struct sim_job warm_up;

	set_name("victim");
	queue = open_queue(0, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	warm_up = submit(&queue, (struct sim_job_args){});
	finish(&warm_up);
	counter("scene", 1);
	receive_go(peer->link);

	must(sim_vblank_set(queue.dev, VBLANK_NS), "start the display");
	for (int i = -PROMPT_FRAMES; i <= PROMPT_FRAMES; i++)
		draw(&queue, i ? NULL : stall, peer);
	must(sim_vblank_wait(queue.dev), "wait for a vblank");
	must(sim_vblank_set(queue.dev, 0), "stop the display");
	join(peer);
}

static void evictor(int parent, void *arg)
{
	const struct sim_dev *dev = gpu(0);

	send_go(parent);
	receive_go(parent);
	must(sim_resv_hold(dev, options.delay_ns), "hold the dma_resv");
}

static void let_evictor_lock(const struct peer *peer)
{
	send_go(peer->link);
	must(sim_resv_wait_held(gpu(0)), "wait for the dma_resv to be held");
}

void plant_resv(void)
{
	struct peer peer = spawn("evictor", evictor, NULL);

	record_line("culprit cause=lock caller=sim_resv_reserve owner_pid=%d", peer.pid);
	draw_frames(let_evictor_lock, &peer);
}

static void spinner(int parent, void *arg)
{
	become_real_time();
	send_go(parent);
	receive_go(parent);
	spin_ns(options.delay_ns);
}

/* Being real-time and on the same CPU, the spinner preempts its waker at once. */
static void wake_spinner(const struct peer *peer)
{
	send_go(peer->link);
}

void plant_cpu(void)
{
	struct peer peer;

	stay_on_this_cpu();
	peer = spawn("spinner", spinner, NULL);
	record_line("culprit cause=cpu pid=%d owner_pid=%d", getpid(), peer.pid);
	draw_frames(wake_spinner, &peer);
}

static void ask_and_wait(const struct peer *peer)
{
	send_go(peer->link);
	receive_go(peer->link);
}

static void storage(int parent, void *arg)
{
	record_line("culprit cause=sleep pid=%d comm=%s", getpid(), own_name());
	send_go(parent);
	receive_go(parent);
	sleep_ns(options.delay_ns);
	send_go(parent);
}

static void loader(int parent, void *arg)
{
	struct peer peer = spawn("storage", storage, NULL);

	record_line("via pid=%d comm=%s", getpid(), own_name());
	receive_go(peer.link);
	send_go(parent);

	receive_go(parent);
	ask_and_wait(&peer);
	send_go(parent);
	join(&peer);
}

void plant_sleep(void)
{
	struct peer peer = spawn("loader", loader, NULL);

	draw_frames(ask_and_wait, &peer);
}
