// SPDX-License-Identifier: GPL-2.0
/* Works out what only later events show: how each job ended, and when it was ready. */
#include <errno.h>

#include "model/internal.h"

/* i915 retires what has ended about once a second. */
#define RETIRE_NS	(3 * NSEC_PER_SEC)

static bool job_never_ran(const struct model *model, const struct job *job)
{
	if (job->flags & (JOB_RAN | JOB_OWN_EVENTS))
		return false;
	if (job->error == -ESRCH && job->flags & JOB_NO_HARDWARE)
		return true;
	/* drm_sched's own done event does not fire for a killed job; only its fence signals. */
	return job->flags & (JOB_NO_HARDWARE | JOB_DONE_BY_SIGNAL) && time_known(job->queued) &&
	       model->types & BIT(EVENT_JOB_RUN) &&
	       !model_has_gap(model, GAP_JOBS, job->queued, job->done);
}

/* Whether the trace would have shown the end of a job from a driver's own events. */
static bool driver_shows_end(const struct model *model, const struct job *job, bool by_signal)
{
	const struct ring *ring = &model->rings.at[job_ring(model, job)];

	if (!(job->flags & JOB_LAZY_SIGNAL))
		return job->flags & JOB_RAN && (by_signal || ring->types & BIT(EVENT_JOB_DONE));
	if (job->flags & JOB_RETIRED)
		return false;
	return ring->mode != RING_UNSEEN || (by_signal && job->flags & JOB_AWAITED) ||
	       (model->types & BIT(EVENT_JOB_RETIRED) && model->end - job->seen > RETIRE_NS);
}

/*
 * For a job without an end: true if the trace would have shown the end, so the job is unfinished.
 */
static bool job_is_open(const struct model *model, const struct job *job)
{
	bool by_signal = model->types & BIT(EVENT_FENCE_SIGNAL) &&
			 !(job->fence.context & FENCE_UNNAMED);
	bool by_done = model->types & BIT(EVENT_JOB_DONE) &&
		       (job->flags & JOB_RAN || model->info->shows & SHOWS_KILLS);
	bool own = job->flags & JOB_OWN_EVENTS && job->sched != NONE;

	return (own ? driver_shows_end(model, job, by_signal) : by_signal || by_done) &&
	       model->contexts.at[job->context].newest_success <= job->queued &&
	       !gaps_hide_end(model, max(job->run, job->seen));
}

static void jobs_finalize_ends(struct model *model)
{
	vec_for_each(job, &model->jobs) {
		struct context *context = &model->contexts.at[job->context];

		job->flags &= ~(JOB_OPEN | JOB_MAY_HAVE_RUN);
		if (!time_known(job->done))
			continue;
		if (job_never_ran(model, job))
			job->flags |= JOB_NEVER_RAN;
		else if (!job->error && !(job->flags & (JOB_NO_HARDWARE | JOB_NEVER_RAN)))
			context->newest_success = max(context->newest_success, job->queued);
	}
	if (model->completions.len == model->jobs.len)
		return;
	vec_for_each(job, &model->jobs)
		if (!time_known(job->done) && job_is_open(model, job))
			job->flags |= JOB_OPEN;
	if (model->types & BIT(EVENT_JOB_RUN))
		return;
	/* Without run events, only an unmet dependency or an earlier job shows a job waiting. */
	vec_for_each(job, &model->jobs)
		if (job_still_queued(job) && !job_has_unmet_dep(model, job) &&
		    !job_context_is_stalled(model, job))
			job->flags |= JOB_MAY_HAVE_RUN;
}

/* Returns when the previous job of the context left the queue, with the values of dep_met(). */
static s64 job_reached_queue_head(const struct model *model, struct job *job)
{
	struct fence_id before = { job->fence.context, job->fence.seqno - 1 };
	const struct job *prev;

	/* The previous job may have been queued before the trace began, or in a gap. */
	if ((job->context_prev == NONE || model->gaps[GAP_JOBS].list.len) &&
	    !(job->fence.context & FENCE_UNNAMED)) {
		u32 found = job_find(model, before);

		if (found != NONE && model->jobs.at[found].queued < job->queued)
			job->context_prev = found;
	}
	if (job->context_prev == NONE)
		return 0;

	prev = &model->jobs.at[job->context_prev];
	if (time_known(prev->run))
		return prev->run;
	if (prev->flags & JOB_NEVER_RAN)
		return prev->done;
	/* Unless it is still waiting, it ran before the trace began. */
	return prev->flags & JOB_OPEN ? TIME_MAX : 0;
}

static s64 job_became_ready(const struct model *model, struct job *job)
{
	s64 until = time_known(job->run) ? job->run : job_last_seen(model, job);
	s64 ready;

	if (!time_known(job->queued))
		return TIME_UNKNOWN;
	if (job->flags & JOB_READY_SEEN)
		return job->ready;
	ready = max(job->queued, job_reached_queue_head(model, job));
	if (!job_lists_deps(model, job) || !(model->types & BIT(EVENT_JOB_RUN)) ||
	    model_has_gap(model, GAP_JOBS, job->queued, until))
		return TIME_UNKNOWN;

	job_for_each_dep(dep, model, job) {
		s64 met = dep_met(model, job, dep);

		if (!time_known(met))
			return TIME_UNKNOWN;
		ready = max(ready, met);
	}
	if (ready <= until)
		return ready;
	return time_known(job->run) && ready != TIME_MAX ? job->run : TIME_UNKNOWN;
}

static int completion_order(const void *a, const void *b, void *jobs)
{
	const struct job *all = jobs;
	u32 x = *(const u32 *)a, y = *(const u32 *)b;

	return compare(all[x].done, all[y].done) ?: compare(x, y);
}

void model_finalize(struct model *model, const struct trace_info *info)
{
	model->info = info;
	model->types |= info->types;
	if (time_known(info->start) && (!time_known(model->start) || info->start < model->start))
		model->start = info->start;
	model->end = max(model->end, info->end);

	if (model->completions_unsorted && model->completions.len)
		qsort_r(model->completions.at, model->completions.len, sizeof(u32),
			completion_order, model->jobs.at);
	model->completions_unsorted = false;

	gaps_finalize(model);
	rings_identify(model);
	vblanks_finalize(model);
	tasks_finalize(model);
	locks_finalize(model);
	flips_finalize(model);
	jobs_finalize_ends(model);
	fence_waits_finalize(model);
	timeouts_finalize(model);
	rings_finalize(model);
	rings_find_engines(model);
	vec_for_each(job, &model->jobs) {
		if (job->flags & JOB_CLIENT_ZERO)
			job_resolve_client_zero(model, job);
		if (!(job->flags & JOB_PRUNED))
			job->ready = job_became_ready(model, job);
	}
}
