// SPDX-License-Identifier: GPL-2.0
/* The scheduler's callbacks. */
#include "sim.h"

static struct sim_job *to_sim_job(struct drm_sched_job *base)
{
	return container_of(base, struct sim_job, base);
}

static struct dma_fence *sim_prepare_job(struct drm_sched_job *base,
					 struct drm_sched_entity *entity)
{
	struct sim_job *job = to_sim_job(base);

	if (job->next_dep == job->dep_count)
		return NULL;
	return dma_fence_get(job->deps[job->next_dep++]);
}

static struct dma_fence *sim_run_job(struct drm_sched_job *base)
{
	struct sim_job *job = to_sim_job(base);

	if (job->outcome != SIM_RUN_NULL && job->outcome != SIM_RUN_ERROR)
		return sim_engine_run(job);

	sim_job_set_stage(job, SIM_STAGE_RUN);
	return job->outcome == SIM_RUN_NULL ? NULL : ERR_PTR(-ENOMEM);
}

/* @oldest need not be the job that hung: it may have finished and not been freed yet. */
static enum drm_gpu_sched_stat sim_timedout_job(struct drm_sched_job *oldest)
{
	struct sim_sched *sched = container_of(oldest->sched, struct sim_sched, base);
	struct sim_job *guilty = sim_engine_claim_hang(sched);
	bool resubmit;

	if (!guilty)
		return sim_compat_no_hang(oldest);

	drm_sched_stop(&sched->base, oldest);

	sim_job_set_stage(guilty, SIM_STAGE_RECOVERY);
	wait_event_idle(guilty->wait, !(READ_ONCE(guilty->holds) & SIM_SUBMIT_HOLD_RECOVERY));

	resubmit = guilty->outcome != SIM_HANG_CANCEL;
	sim_engine_reset(sched, guilty);
	if (resubmit)
		drm_sched_resubmit_jobs(&sched->base);
	sim_compat_sched_start(&sched->base);
	sim_engine_resume(&sched->ring->engine);
	return DRM_GPU_SCHED_STAT_RESET;
}

static void sim_free_job(struct drm_sched_job *base)
{
	/*
	 * The scheduler can free a job between the marking of its fence as signalled and the
	 * tracepoint. This takes the fence's lock, so a job that is freed has all its events.
	 */
	dma_fence_get_status(&base->s_fence->finished);
	drm_sched_job_cleanup(base);
	sim_job_retire(to_sim_job(base));
}

static const struct drm_sched_backend_ops sim_sched_ops = {
	.prepare_job = sim_prepare_job,
	.run_job = sim_run_job,
	.timedout_job = sim_timedout_job,
	.free_job = sim_free_job,
};

int sim_sched_init(struct sim_sched *sched, struct sim_hw_ring *ring, u32 credit_limit)
{
	struct device *dev = ring->index == SIM_RING_NODEV ? NULL : ring->sdev->drm.dev;

	sched->ring = ring;
	return sim_compat_sched_init(&sched->base, &sim_sched_ops, ring->wq, ring->sdev->wq,
				     credit_limit, ring->name, dev);
}

/* All its jobs have been freed, but whoever ended the last one may not have returned yet. */
void sim_sched_fini(struct sim_sched *sched)
{
	cancel_delayed_work_sync(&sched->base.work_tdr);
	sim_engine_sync(&sched->ring->engine);
	drm_sched_fini(&sched->base);
}
