// SPDX-License-Identifier: GPL-2.0
/* The client library's calls, made to succeed or die, with every job recorded. */
#include <errno.h>

#include "workload.h"

struct sim_queue create_queue(unsigned int device, struct sim_queue_create args)
{
	struct sim_queue queue;

	must(sim_queue_create(&queue, gpu(device), &args), "create a queue");
	return queue;
}

struct sim_queue open_queue(unsigned int device, enum sim_ring ring, enum sim_priority priority)
{
	return create_queue(device, (struct sim_queue_create){ BIT(ring), priority });
}

/* The scheduler learns of prepare_job()'s fences late; they are dependencies all the same. */
struct sim_job submit_expecting(const struct sim_queue *queue, struct sim_job_args args, int error)
{
	const struct sim_fence *deps[SIM_MAX_DEPS];
	struct sim_job job;
	size_t count = 0;

	must(sim_submit(queue, &args, &job), "submit a job");

	if (args.after)
		deps[count++] = args.after;
	for (size_t i = 0; i < args.dep_count; i++)
		deps[count++] = args.deps[i].fence;
	record_job(&job, error, deps, count);
	return job;
}

struct sim_job submit(const struct sim_queue *queue, struct sim_job_args args)
{
	static const int errors[SIM_OUTCOMES] = {
		[SIM_ERROR] = -EIO,
		[SIM_RUN_ERROR] = -ENOMEM,
		[SIM_HANG_CANCEL] = -ECANCELED,
		[SIM_HANG_RESUBMIT] = -ETIME,
	};

	return submit_expecting(queue, args, errors[args.outcome]);
}

void wait_stage(const struct sim_job *job, enum sim_stage stage)
{
	must(sim_job_wait(job, stage), "wait for a job");
}

void release(const struct sim_job *job)
{
	must(sim_job_release(job), "let a held job go");
}

void finish(struct sim_job *job)
{
	wait_stage(job, SIM_STAGE_FREED);
	sim_fence_close(&job->fence);
}

struct sim_fence foreign_fence(void)
{
	struct sim_fence fence;

	must(sim_fence_foreign(&fence, gpu(0), 1, 0), "create a fence");
	return fence;
}

struct sim_fence vgem_fence(void)
{
	struct sim_fence fence;
	int err = sim_fence_vgem(&fence);

	if (err == -ENODEV)
		die("there is no vgem device; run 'modprobe vgem'");
	must(err, "create a vgem fence");
	return fence;
}

void signal_fence(struct sim_fence *fence)
{
	must(sim_fence_signal(fence), "signal a fence");
	sim_fence_close(fence);
}
