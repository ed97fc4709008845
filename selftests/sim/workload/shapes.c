// SPDX-License-Identifier: GPL-2.0
/* The less usual shapes of dependencies and of rings. */
#include "workload.h"

#define SHORT_NS	NSEC_PER_MSEC
#define OWN_SCHEDULERS	16

/* Nothing signals before the gate does, so no container drops a fence. */
struct leaves {
	struct sim_fence gate, wide;
	struct sim_job jobs[3];
};

static void open_leaves(struct leaves *leaves)
{
	leaves->gate = foreign_fence();
	must(sim_fence_foreign(&leaves->wide, gpu(0), (UINT64_C(1) << 32) + 7,
			       SIM_FENCE_WIDE_CONTEXT), "create a fence");

	for (size_t i = 0; i < ARRAY_SIZE(leaves->jobs); i++) {
		struct sim_queue queue = open_queue(1, i, SIM_PRIORITY_NORMAL);

		leaves->jobs[i] = submit(&queue, (struct sim_job_args){
			.duration_ns = SHORT_NS,
			.after = &leaves->gate,
		});
	}
}

static struct sim_job submit_on(struct sim_dep dep, const struct sim_fence *const *leaves,
				size_t count)
{
	struct sim_queue queue = open_queue(0, SIM_RING_GFX, SIM_PRIORITY_NORMAL);
	struct sim_job_args args = { .duration_ns = SHORT_NS, .deps = &dep, .dep_count = 1 };
	struct sim_job job;

	must(sim_submit(&queue, &args, &job), "submit a job");
	record_job(&job, 0, leaves, count);
	return job;
}

void run_containers(void)
{
	struct leaves leaves;
	const struct sim_fence *fences[] = {
		&leaves.jobs[0].fence, &leaves.jobs[1].fence, &leaves.jobs[2].fence, &leaves.wide,
	};
	struct sim_timeline timeline;
	struct sim_fence array;
	struct sim_job jobs[5];

	set_name("containers");
	open_leaves(&leaves);
	must(sim_fence_merge(&array, &fences[1], 3), "merge fences");
	must(sim_timeline_create(&timeline, gpu(0)), "create a timeline");
	must(sim_timeline_add(&timeline, fences[0]), "add to a timeline");
	must(sim_timeline_add(&timeline, &array), "add to a timeline");

	jobs[0] = submit_on((struct sim_dep){ .fence = &array }, &fences[1], 3);
	jobs[1] = submit_on((struct sim_dep){ .timeline = &timeline, .point = 1 }, fences, 1);
	jobs[2] = submit_on((struct sim_dep){ .timeline = &timeline, .point = 2 }, fences, 4);
	jobs[3] = submit_on((struct sim_dep){ .fence = fences[0], .prepare = true }, fences, 1);

	/* Once a later job has run, the scheduler has looked at all four. */
	jobs[4] = submit_on((struct sim_dep){ .fence = &leaves.wide }, &fences[3], 1);
	signal_fence(&leaves.wide);
	wait_stage(&jobs[4], SIM_STAGE_FREED);

	signal_fence(&leaves.gate);
	for (size_t i = 0; i < ARRAY_SIZE(jobs); i++)
		finish(&jobs[i]);
}

/* Each job depends on @last, and becomes it. */
static void add_jobs(struct sim_job *last, unsigned int device, struct sim_queue_create args,
		     int count)
{
	struct sim_queue queue = create_queue(device, args);

	while (count--) {
		struct sim_job job = submit(&queue, (struct sim_job_args){
			.duration_ns = SHORT_NS,
			.after = last->id ? &last->fence : NULL,
		});

		if (last->id)
			finish(last);
		*last = job;
	}
}

/* With one of its two rings busy, an idle queue moves to the other. */
static void move_between_rings(void)
{
	static const enum sim_ring rings[] = { SIM_RING_COMPUTE, SIM_RING_COPY };
	struct sim_queue mover;

	mover = create_queue(1, (struct sim_queue_create){ BIT(rings[0]) | BIT(rings[1]) });
	for (size_t i = 0; i < ARRAY_SIZE(rings); i++) {
		struct sim_queue queue = open_queue(1, rings[i], SIM_PRIORITY_NORMAL);
		struct sim_job busy, moved;

		busy = submit(&queue, (struct sim_job_args){ .flags = SIM_SUBMIT_HOLD });
		moved = submit(&mover, (struct sim_job_args){ SHORT_NS });
		release(&busy);
		finish(&busy);
		finish(&moved);
	}
}

void run_rings(void)
{
	struct sim_queue_create wrapping = { BIT(SIM_RING_GFX), .last_seqno = UINT32_MAX - 2 };
	struct sim_queue_create own = { BIT(SIM_RING_GFX), .flags = SIM_QUEUE_OWN_SCHED };
	struct sim_job last = {};

	set_name("rings");
	for (int ring = SIM_RING_VIDEO0; ring < SIM_RINGS; ring++)
		add_jobs(&last, 0, (struct sim_queue_create){ BIT(ring) }, 2);
	add_jobs(&last, 0, wrapping, 5);
	for (int i = 0; i < OWN_SCHEDULERS; i++)
		add_jobs(&last, 1, own, 1);
	finish(&last);

	move_between_rings();
}
