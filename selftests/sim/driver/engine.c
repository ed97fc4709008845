// SPDX-License-Identifier: GPL-2.0
/*
 * The hardware.  Fences are signalled under the engine's lock, which keeps them
 * in order; once its fence has signalled, a job may be freed at any moment.
 */
#include "sim.h"

/* The scheduler drops a reported fault when it frees an earlier job, so the watchdog repeats. */
#define WATCHDOG_PERIOD_MS 10

static struct sim_job *first_job(struct sim_engine *engine)
{
	return list_first_entry_or_null(&engine->jobs, struct sim_job, link);
}

static void remove_job(struct sim_job *job, int error)
{
	struct dma_fence *fence = job->hw_fence;

	list_del_init(&job->link);
	job->hw_fence = NULL;
	sim_fence_signal(fence, error);
	dma_fence_put(fence);
}

static void report_hang(struct sim_engine *engine)
{
	engine->state = SIM_ENGINE_HUNG;
	drm_sched_fault(first_job(engine)->base.sched);
	hrtimer_start(&engine->timer, ms_to_ktime(WATCHDOG_PERIOD_MS), HRTIMER_MODE_REL);
}

static void end_first_job(struct sim_engine *engine)
{
	struct sim_job *job = first_job(engine);

	if (job->outcome >= SIM_HANG_CANCEL) {
		report_hang(engine);
		return;
	}
	engine->state = SIM_ENGINE_IDLE;
	remove_job(job, job->error);
}

static void start_jobs(struct sim_engine *engine)
{
	struct sim_job *job;

	lockdep_assert_held(&engine->lock);

	while (engine->state == SIM_ENGINE_IDLE && (job = first_job(engine))) {
		sim_job_set_stage(job, SIM_STAGE_STARTED);
		if (job->holds & SIM_SUBMIT_HOLD)
			return;

		if (job->duration_ns) {
			engine->state = SIM_ENGINE_BUSY;
			hrtimer_start(&engine->timer, job->duration_ns, HRTIMER_MODE_REL);
		} else {
			end_first_job(engine);
		}
	}
}

/* The engine's interrupt. */
static enum hrtimer_restart timer_fired(struct hrtimer *timer)
{
	struct sim_engine *engine = container_of(timer, struct sim_engine, timer);
	unsigned long flags;

	spin_lock_irqsave(&engine->lock, flags);
	if (engine->state == SIM_ENGINE_BUSY || engine->state == SIM_ENGINE_HUNG)
		end_first_job(engine);
	start_jobs(engine);
	spin_unlock_irqrestore(&engine->lock, flags);
	return HRTIMER_NORESTART;
}

void sim_engine_init(struct sim_engine *engine)
{
	spin_lock_init(&engine->lock);
	INIT_LIST_HEAD(&engine->jobs);
	hrtimer_setup(&engine->timer, timer_fired, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	engine->context = dma_fence_context_alloc(1);
}

void sim_engine_fini(struct sim_engine *engine)
{
	hrtimer_cancel(&engine->timer);
}

/* Hands @job to its engine, and returns the next fence of the engine's timeline. */
struct dma_fence *sim_engine_run(struct sim_job *job)
{
	struct sim_engine *engine = &job->ring->engine;
	struct dma_fence *fence = sim_fence_alloc(job->ring->name);

	if (!fence)
		return ERR_PTR(-ENOMEM);

	spin_lock_irq(&engine->lock);
	sim_fence_init(fence, engine->context, ++engine->seqno);
	job->hw_fence = dma_fence_get(fence);
	list_add_tail(&job->link, &engine->jobs);
	sim_job_set_stage(job, SIM_STAGE_RUN);
	start_jobs(engine);
	spin_unlock_irq(&engine->lock);
	return fence;
}

/* The caller holds a reference to @job. */
void sim_engine_release(struct sim_job *job, u32 holds)
{
	struct sim_engine *engine = &job->ring->engine;

	spin_lock_irq(&engine->lock);
	WRITE_ONCE(job->holds, job->holds & ~holds);
	wake_up_all(&job->wait);
	start_jobs(engine);
	spin_unlock_irq(&engine->lock);
}

/* Waits for fence callbacks in progress: they touch a scheduler after its job has finished. */
void sim_engine_sync(struct sim_engine *engine)
{
	spin_lock_irq(&engine->lock);
	spin_unlock_irq(&engine->lock);
}

/* If a job of @sched has hung the engine, stops the engine and returns that job. */
struct sim_job *sim_engine_claim_hang(struct sim_sched *sched)
{
	struct sim_engine *engine = &sched->ring->engine;
	struct sim_job *job = NULL;

	spin_lock_irq(&engine->lock);
	if (engine->state == SIM_ENGINE_HUNG && first_job(engine)->base.sched == &sched->base) {
		job = first_job(engine);
		engine->state = SIM_ENGINE_RESET;
	}
	spin_unlock_irq(&engine->lock);

	if (job)
		hrtimer_cancel(&engine->timer);
	return job;
}

/* Drops the jobs of @sched, which is stopped, and settles how @guilty ends if it runs again. */
void sim_engine_reset(struct sim_sched *sched, struct sim_job *guilty)
{
	struct sim_engine *engine = &sched->ring->engine;
	struct sim_job *job, *next;

	spin_lock_irq(&engine->lock);
	if (guilty->outcome == SIM_HANG_RESUBMIT) {
		guilty->duration_ns = 0;
		guilty->error = -ETIME;
	}
	guilty->outcome = SIM_OK;

	list_for_each_entry_safe(job, next, &engine->jobs, link) {
		if (job->base.sched == &sched->base)
			remove_job(job, -ECANCELED);
	}
	spin_unlock_irq(&engine->lock);
}

void sim_engine_resume(struct sim_engine *engine)
{
	spin_lock_irq(&engine->lock);
	engine->state = SIM_ENGINE_IDLE;
	start_jobs(engine);
	spin_unlock_irq(&engine->lock);
}
