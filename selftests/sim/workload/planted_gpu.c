// SPDX-License-Identifier: GPL-2.0
/*
 * One late job, with one cause planted on the GPU's side.  The cause is held
 * until the victim is in place, and only then lasts for --delay.
 */
#include <unistd.h>

#include "workload.h"

#define SHORT_NS	NSEC_PER_MSEC
#define CHAIN_LENGTH	5
#define STARVING_JOBS	3

/* Where a culprit puts its job, and how that ends. */
struct plan {
	unsigned int device;
	struct sim_queue_create queue;
	enum sim_outcome outcome;
};

static const struct sim_queue_create gfx = { BIT(SIM_RING_GFX) };

/* A first job shows the ring empty, and gets everything paged in. */
static struct sim_queue warm_queue(unsigned int device, struct sim_queue_create args)
{
	struct sim_queue queue = create_queue(device, args);
	struct sim_job job = submit(&queue, (struct sim_job_args){ SHORT_NS });

	finish(&job);
	return queue;
}

static struct sim_queue victim_queue(struct sim_queue_create args)
{
	set_name("victim");
	return warm_queue(0, args);
}

static struct sim_job submit_victim(const struct sim_queue *queue, s64 duration_ns,
				    const struct sim_fence *after)
{
	struct sim_job job = submit(queue, (struct sim_job_args){ duration_ns, .after = after });

	record_line("victim fence=%s", fence_name(&job.fence).text);
	return job;
}

static void blame(const char *verdict, const struct sim_fence *fence, pid_t pid, const char *name)
{
	record_line("%s fence=%s pid=%d comm=%s", verdict, fence_name(fence).text, pid, name);
}

/* Sends its parent a long job that is held on the hardware. */
static void blocker(int parent, void *arg)
{
	const struct plan *plan = arg;
	struct sim_queue queue = warm_queue(plan->device, plan->queue);
	struct sim_job_args args = { options.delay_ns, plan->outcome, SIM_SUBMIT_HOLD };
	struct sim_job job = submit(&queue, args);

	wait_stage(&job, SIM_STAGE_STARTED);
	send_job(parent, &job);
	finish(&job);
}

/* The victim depends on a job on the other device, through @links other jobs. */
static void plant_behind_links(int links)
{
	struct sim_queue queue = victim_queue(gfx), link_queues[CHAIN_LENGTH];
	struct sim_job root, last, victim;
	struct peer peer;

	for (int i = 0; i < links; i++) {
		struct sim_queue_create args = { BIT(i < 2 ? SIM_RING_COMPUTE : SIM_RING_COPY) };

		link_queues[i] = warm_queue(i % SIM_DEVICES, args);
	}

	peer = spawn("producer", blocker, &(struct plan){ 1, gfx });
	root = receive_job(peer.link);
	blame("culprit cause=execution", &root.fence, peer.pid, peer.name);

	last = root;
	for (int i = 0; i < links; i++) {
		last = submit(&link_queues[i], (struct sim_job_args){
			.duration_ns = SHORT_NS,
			.after = &last.fence,
		});
		record_line("via fence=%s", fence_name(&last.fence).text);
	}

	victim = submit_victim(&queue, SHORT_NS, &last.fence);
	release(&root);
	finish(&victim);
	join(&peer);
}

void plant_dependency(void)
{
	plant_behind_links(0);
}

void plant_chain(void)
{
	plant_behind_links(CHAIN_LENGTH - 1);
}

/* The victim reaches the hardware behind another process's job. */
static void plant_ahead(struct plan plan, const char *verdict, const char *name)
{
	struct sim_queue queue = victim_queue(plan.queue);
	struct peer peer = spawn(name, blocker, &plan);
	struct sim_job ahead = receive_job(peer.link);
	struct sim_job victim = submit_victim(&queue, SHORT_NS, NULL);

	blame(verdict, &ahead.fence, peer.pid, peer.name);
	wait_stage(&victim, SIM_STAGE_RUN);
	release(&ahead);
	finish(&victim);
	join(&peer);
}

void plant_ring(void)
{
	plant_ahead((struct plan){ 0, gfx }, "culprit cause=execution", "hog");
}

void plant_hang(void)
{
	plant_ahead((struct plan){ 0, gfx, SIM_HANG_RESUBMIT }, "culprit cause=timeout", "hanger");
}

void plant_engine(void)
{
	struct sim_queue_create own = { BIT(SIM_RING_GFX), .flags = SIM_QUEUE_OWN_SCHED };

	plant_ahead((struct plan){ 0, own }, "suspect", "hog");
}

/* Its long jobs are all queued after the victim, and all run before it. */
static void bully(int parent, void *arg)
{
	struct sim_queue_create high = { BIT(SIM_RING_COPY), SIM_PRIORITY_HIGH };
	struct sim_queue queue = warm_queue(0, high);
	struct sim_job plug = submit(&queue, (struct sim_job_args){ .flags = SIM_SUBMIT_HOLD });
	struct sim_job_args args = { options.delay_ns / STARVING_JOBS, .no_fd = true };
	struct sim_job last;

	wait_stage(&plug, SIM_STAGE_STARTED);
	send_go(parent);
	receive_go(parent);
	for (int i = 0; i < STARVING_JOBS; i++)
		last = submit(&queue, args);
	release(&plug);
	finish(&last);
}

void plant_priority(void)
{
	struct sim_queue_create low = { BIT(SIM_RING_COPY), SIM_PRIORITY_LOW };
	struct sim_queue queue = victim_queue(low);
	struct peer peer = spawn("bully", bully, NULL);
	struct sim_job victim;

	record_line("culprit cause=execution pid=%d comm=%s", peer.pid, peer.name);
	receive_go(peer.link);
	victim = submit_victim(&queue, SHORT_NS, NULL);
	send_go(peer.link);
	finish(&victim);
	join(&peer);
}

static void camera(int parent, void *arg)
{
	struct sim_fence fence = vgem_fence();

	send_fence(parent, &fence);
	receive_go(parent);
	sleep_ns(options.delay_ns);
	signal_fence(&fence);
}

void plant_foreign(void)
{
	struct sim_queue queue = victim_queue(gfx);
	struct peer peer = spawn("camera", camera, NULL);
	struct sim_fence fence = receive_fence(peer.link);
	struct sim_job victim = submit_victim(&queue, SHORT_NS, &fence);

	blame("culprit cause=fence", &fence, peer.pid, peer.name);
	send_go(peer.link);
	finish(&victim);
	join(&peer);
}

void plant_long(void)
{
	struct sim_queue queue = victim_queue(gfx);
	struct sim_job victim = submit_victim(&queue, options.delay_ns, NULL);

	blame("culprit cause=execution", &victim.fence, getpid(), own_name());
	finish(&victim);
}
