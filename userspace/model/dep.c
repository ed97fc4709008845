// SPDX-License-Identifier: GPL-2.0
/* The dependencies of jobs, and when each was met. */
#include "model/internal.h"

/* How far a job's list is searched for the dependency that it is blocked on. */
#define MAX_SEARCH	1024

u32 dep_job(const struct model *model, const struct dep *dep)
{
	return dep->flags & DEP_ON_FENCE ? model->fences.at[dep->target].job : dep->target;
}

struct fence_id dep_fence(const struct model *model, const struct dep *dep)
{
	return dep->flags & DEP_ON_FENCE ? model->fences.at[dep->target].id :
					   model->jobs.at[dep->target].fence;
}

static bool dep_mark_blocked(struct model *model, const struct job *job,
			     const struct event_dep *event)
{
	u32 at = job->deps;

	for (int steps = 0; at != NONE && steps < MAX_SEARCH; steps++) {
		struct dep *dep = &model->deps.at[at];
		/* A job can wait both for another to run and for it to end. */
		bool other_kind = dep->flags & DEP_EXACT &&
				  (dep->flags ^ event->flags) & DEP_RUN_ONLY;

		if (!other_kind && fence_equal(dep_fence(model, dep), event->on)) {
			dep->flags |= DEP_BLOCKED | (event->flags & DEP_RUN_ONLY);
			return true;
		}
		at = dep->next;
	}
	return false;
}

void dep_add(struct model *model, const struct event *event)
{
	/* A job that was queued before the trace began may appear in no other event. */
	u32 index = job_get(model, event->dep.fence, event->time);
	struct job *job = &model->jobs.at[index];
	bool blocked = event->type == EVENT_JOB_BLOCKED;

	if (event->dep.flags & DEP_CUT)
		job->flags |= JOB_DEPS_CUT;
	if (event->dep.flags & DEP_UNOPENED)
		job->flags |= JOB_DEPS_UNOPENED;
	if (!blocked || !dep_mark_blocked(model, job, &event->dep))
		dep_append(model, &job->deps, &job->last_dep, event->dep.on,
			   (event->dep.flags & DEP_EVENT_FLAGS) |
			   (blocked ? DEP_BLOCKED : DEP_DECLARED));
}

bool dep_run_only(const struct model *model, const struct job *job, const struct dep *dep)
{
	u32 index = dep_job(model, dep);
	const struct job *other;

	if (dep->flags & (DEP_RUN_ONLY | DEP_EXACT) || index == NONE)
		return dep->flags & DEP_RUN_ONLY;

	/*
	 * The kernel's events do not report this. But for a job on the same scheduler, drm_sched
	 * waits only for the scheduled fence.
	 */
	other = &model->jobs.at[index];
	if (time_known(job->run) && (other->done > job->run || other->flags & JOB_OPEN))
		return true;
	return job->sched != NONE && job->sched == other->sched && !(dep->flags & DEP_BLOCKED) &&
	       fence_equal(dep_fence(model, dep), other->fence) &&
	       model->rings.at[job_ring(model, job)].mode == RING_IN_ORDER;
}

/* Whether an event of one of @types, between @job's queueing and @until, would be in the trace. */
static bool would_show(const struct model *model, const struct job *job, u32 types, s64 until)
{
	return model->types & types && !model_has_gap(model, GAP_JOBS, job->seen, until);
}

static s64 met_by_job(const struct model *model, const struct job *job, const struct job *other,
		      bool run_only)
{
	if (run_only && time_known(other->run))
		return other->run;
	if (other->flags & JOB_OPEN)
		return run_only && other->flags & JOB_MAY_HAVE_RUN ? TIME_UNKNOWN : TIME_MAX;
	if (!run_only || other->flags & JOB_NEVER_RAN)
		return other->done;
	/* The other job ran before the trace began. */
	if (time_known(other->done) && would_show(model, job, BIT(EVENT_JOB_RUN), other->done))
		return 0;
	return TIME_UNKNOWN;
}

static s64 met_by_fence(const struct model *model, const struct job *job, const struct dep *dep)
{
	const struct fence *fence = &model->fences.at[dep->target];
	u32 types = BIT(EVENT_FENCE_SIGNAL);
	bool unsignaled = dep->flags & (DEP_EXACT | DEP_BLOCKED);

	if (time_known(fence->signaled))
		return fence->signaled;
	if (dep->flags & DEP_IS_JOB)
		types |= BIT(EVENT_JOB_DONE);

	if (time_known(job->run))
		return !unsignaled && would_show(model, job, types, job->run) ? 0 : TIME_UNKNOWN;
	return unsignaled && would_show(model, job, types, model->end) ? TIME_MAX : TIME_UNKNOWN;
}

s64 dep_met(const struct model *model, const struct job *job, const struct dep *dep)
{
	u32 other = dep_job(model, dep);
	s64 met;

	if (dep->flags & DEP_SIGNALED)
		return 0;
	if (other == NONE)
		met = met_by_fence(model, job, dep);
	else
		met = met_by_job(model, job, &model->jobs.at[other], dep_run_only(model, job, dep));

	/*
	 * The kernel marks a fence as signalled before it traces that, so the job can run first.
	 * This holds only for declared fences: a driver may block on the first of several.
	 */
	if (dep->flags & DEP_EXACT && dep->flags & DEP_DECLARED && time_known(job->run) &&
	    met != TIME_MAX)
		met = min(met, job->run);
	return time_known(met) && met < job->queued ? 0 : met;
}

bool job_has_unmet_dep(const struct model *model, const struct job *job)
{
	job_for_each_dep(dep, model, job)
		if (dep_met(model, job, dep) == TIME_MAX)
			return true;
	return false;
}
