// SPDX-License-Identifier: GPL-2.0
/* A job's lifetime, and how tests follow and release one. */
#include <linux/slab.h>

#include "sim.h"

/* The job has an id, but cannot be found by it until sim_job_publish(). */
struct sim_job *sim_job_create(struct sim_queue *queue, const struct drm_file *file,
			       const struct sim_submit *args)
{
	struct sim_device *sdev = queue->sdev;
	struct sim_job *job;
	int err;

	job = kzalloc(struct_size(job, deps, args->in_count), GFP_KERNEL);
	if (!job)
		return ERR_PTR(-ENOMEM);

	err = xa_alloc_cyclic(&sdev->jobs, &job->id, NULL, xa_limit_32b, &sdev->next_job_id,
			      GFP_KERNEL);
	if (err < 0) {
		kfree(job);
		return ERR_PTR(err);
	}

	kref_init(&job->ref);
	kref_get(&queue->ref);
	job->queue = queue;
	job->file = file;
	job->duration_ns = args->duration_ns;
	job->outcome = args->outcome;
	job->error = args->outcome == SIM_ERROR ? -EIO : 0;
	job->holds = args->flags & (SIM_SUBMIT_HOLD | SIM_SUBMIT_HOLD_RECOVERY);
	INIT_LIST_HEAD(&job->link);
	init_waitqueue_head(&job->wait);
	return job;
}

/* The slot is reserved, so this allocates nothing and cannot fail. */
void sim_job_publish(struct sim_job *job)
{
	xa_store(&job->queue->sdev->jobs, job->id, job, GFP_NOWAIT);
}

static void free_job(struct kref *ref)
{
	struct sim_job *job = container_of(ref, struct sim_job, ref);

	for (u32 i = 0; i < job->dep_count; i++)
		dma_fence_put(job->deps[i]);
	dma_fence_put(job->finished);
	sim_queue_put(job->queue);
	kfree(job);
}

static struct sim_job *get_job(struct sim_device *sdev, unsigned long id)
{
	struct sim_job *job;

	xa_lock(&sdev->jobs);
	job = xa_load(&sdev->jobs, id);
	if (job)
		kref_get(&job->ref);
	xa_unlock(&sdev->jobs);
	return job;
}

/* One party drives a job at a time, so writers do not race.  A rerun job keeps its stage. */
void sim_job_set_stage(struct sim_job *job, enum sim_stage stage)
{
	if (stage <= job->stage)
		return;

	WRITE_ONCE(job->stage, stage);
	if (wq_has_sleeper(&job->wait))
		wake_up_all(&job->wait);
}

/* Drops the first reference.  Process context. */
void sim_job_retire(struct sim_job *job)
{
	xa_erase(&job->queue->sdev->jobs, job->id);
	sim_job_set_stage(job, SIM_STAGE_FREED);
	kref_put(&job->ref, free_job);
}

int sim_job_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct sim_job_wait *args = data;
	struct sim_job *job;
	long left;

	if (!args->id || args->stage >= SIM_STAGES)
		return -EINVAL;

	job = get_job(to_sim_device(drm), args->id);
	if (!job)
		return 0;

	left = wait_event_interruptible_timeout(job->wait, READ_ONCE(job->stage) >= args->stage,
						SIM_WAIT_JIFFIES);
	kref_put(&job->ref, free_job);
	return sim_wait_result(left);
}

int sim_job_release_ioctl(struct drm_device *drm, void *data, struct drm_file *file)
{
	const struct sim_id *args = data;
	struct sim_job *job = get_job(to_sim_device(drm), args->id);

	if (!job)
		return -ENOENT;

	sim_engine_release(job, (READ_ONCE(job->holds) & SIM_SUBMIT_HOLD) ?:
				SIM_SUBMIT_HOLD_RECOVERY);
	kref_put(&job->ref, free_job);
	return 0;
}

void sim_jobs_close(struct sim_device *sdev, const struct drm_file *file)
{
	struct sim_job *job;
	unsigned long id;

	xa_for_each(&sdev->jobs, id, job) {
		job = get_job(sdev, id);
		if (!job)
			continue;
		if (job->file == file && READ_ONCE(job->holds))
			sim_engine_release(job, U32_MAX);
		kref_put(&job->ref, free_job);
	}
}
