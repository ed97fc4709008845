// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/walk.h"

/* Returns when @job stopped blocking the next job of its context, with the values of dep_met(). */
static s64 context_met(const struct job *job)
{
	if (time_known(job->run))
		return job->run;
	if (job->flags & JOB_NEVER_RAN)
		return job->done;
	return job_still_queued(job) ? TIME_MAX : TIME_UNKNOWN;
}

static struct last_wait last_wait_on_dep(const struct model *model, const struct job *job,
					 const struct dep *dep, s64 met)
{
	u32 other = dep_job(model, dep);

	if (other == NONE && dep->flags & DEP_IS_JOB)
		return (struct last_wait){ met, dep->target, WAITED_UNKNOWN, DETAIL_LOST };
	if (other == NONE)
		return (struct last_wait){ met, dep->target, WAITED_FENCE };
	if (dep_run_only(model, job, dep))
		return (struct last_wait){ met, other, WAITED_JOB_RUN };
	return (struct last_wait){ met, other, WAITED_JOB_DONE };
}

/* For a job whose ready time is unknown. @unknown is a dependency with no known end, or NULL. */
static void mark_uncertain(struct last_wait *wait, const struct model *model, const struct job *job,
			   const struct dep *unknown)
{
	s64 released = job_released(model, job);

	if (unknown) {
		u32 fence = unknown->flags & DEP_ON_FENCE ? unknown->target : NONE;

		*wait = (struct last_wait){ released, fence, WAITED_UNKNOWN, DETAIL_DEP_END };
	} else if (!job_lists_deps(model, job) && model->types & BIT(EVENT_JOB_RUN) &&
		   !model_has_gap(model, GAP_JOBS, job->queued, released)) {
		wait->perhaps_longer = true;
	} else {
		*wait = (struct last_wait){ released, NONE, WAITED_UNKNOWN, DETAIL_LOST };
	}
}

struct last_wait last_wait_of(const struct model *model, const struct job *job)
{
	s64 released = job_released(model, job);
	/* The job cannot have waited for something that came well after it had run. */
	s64 latest = job->flags & JOB_RAN ? released + SKEW_NS : TIME_MAX;
	struct last_wait wait = { job->queued, NONE, WAITED_NONE };
	const struct dep *unknown = NULL;
	bool in_context = false;

	if (!time_known(job->queued) || (job->flags & JOB_RAN && !time_known(job->run)))
		return (struct last_wait){ released, NONE, WAITED_UNKNOWN, DETAIL_LOST };

	if (job->context_prev != NONE) {
		s64 met = context_met(&model->jobs.at[job->context_prev]);

		in_context = met > wait.until && met <= latest;
		if (in_context)
			wait = (struct last_wait){ met, job->context_prev, WAITED_JOB_RUN };
	}
	job_for_each_dep(dep, model, job) {
		s64 met = dep_met(model, job, dep);
		bool wins_tie = dep->flags & DEP_BLOCKED && wait.kind != WAITED_NONE && !in_context;

		if (!time_known(met)) {
			if (!unknown || dep->flags & DEP_BLOCKED)
				unknown = dep;
		} else if (met <= latest && met + wins_tie > wait.until) {
			wait = last_wait_on_dep(model, job, dep, met);
			in_context = false;
		}
	}

	if (job->flags & JOB_READY_SEEN && job->ready - CALLBACK_NS > wait.until)
		wait = (struct last_wait){ job->ready, NONE, WAITED_UNKNOWN, DETAIL_DEP_UNNAMED };
	if (!time_known(job->ready) && (job->flags & JOB_RAN || wait.until <= released))
		mark_uncertain(&wait, model, job, unknown);
	wait.until = min(wait.until, released);
	return wait;
}
