// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/path.h"

/* Returns a dependency that is known to be unmet, or else the last that blocked the job. */
static struct blocker unmet_dependency(const struct model *model, const struct job *job)
{
	const struct dep *found = NULL;

	job_for_each_dep(dep, model, job) {
		s64 met = dep_met(model, job, dep);

		if (met == TIME_MAX || (!time_known(met) && dep->flags & DEP_BLOCKED))
			found = dep;
		if (met == TIME_MAX)
			break;
	}
	if (!found)
		return (struct blocker){ BLOCKER_NONE, NONE, NONE };
	if (dep_job(model, found) == NONE)
		return (struct blocker){ BLOCKER_FENCE, NONE, found->target };
	return (struct blocker){ BLOCKER_DEPENDENCY, dep_job(model, found), NONE };
}

struct blocker blocker_of(const struct model *model, u32 index)
{
	const struct job *job = &model->jobs.at[index];
	struct blocker blocker = { BLOCKER_NONE, NONE, NONE };
	u32 oldest;

	if (!(job->flags & JOB_RAN)) {
		blocker = unmet_dependency(model, job);
		if (blocker.kind)
			return blocker;
		if (job_context_is_stalled(model, job))
			return (struct blocker){ BLOCKER_CONTEXT, job->context_prev, NONE };
		/* If it is not known to be ready, it may wait for something that is not traced. */
		if (!time_known(job->ready))
			return blocker;
	}

	oldest = job->sched == NONE ? NONE : model->scheds.at[job->sched].oldest_open;
	if (oldest == NONE || oldest == index || job->flags & JOB_DEVICE_TIME)
		return blocker;
	return (struct blocker){ BLOCKER_RING, oldest, NONE };
}

struct fence_id blocker_fence(const struct model *model, const struct blocker *blocker)
{
	return blocker->job == NONE ? model->fences.at[blocker->fence].id :
				      model->jobs.at[blocker->job].fence;
}
