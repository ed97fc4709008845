// SPDX-License-Identifier: GPL-2.0
#include "analysis/why/why.h"

#include "analysis/why/walk.h"

static bool has_unlisted_deps(const struct model *model, u32 job)
{
	return job != NONE && model->jobs.at[job].flags & (JOB_DEPS_CUT | JOB_DEPS_UNOPENED);
}

static u32 find_cut_job(const struct why *why)
{
	if (has_unlisted_deps(why->model, why->job))
		return why->job;
	/* A job that was only ahead on the ring is not a waiter, and its list does not matter. */
	vec_for_each(segment, &why->path.segments)
		if (segment->job != NONE && cause_info[segment->cause].side != SIDE_CPU &&
		    has_unlisted_deps(why->model, segment->waiter))
			return segment->waiter;
	vec_for_each(blocker, &why->chain)
		if (blocker->kind != BLOCKER_FENCE && has_unlisted_deps(why->model, blocker->job))
			return blocker->job;
	return NONE;
}

/* Time whose events or client were lost may be anybody's, so a narrow lead proves nothing. */
static void doubt_culprit(struct why *why)
{
	struct growth lost = { .parts = 1, segment_of(CAUSE_UNKNOWN, DETAIL_LOST) };
	s64 ns = why->culprit.ns;

	vec_for_each(segment, &why->path.segments)
		if (segment->detail == DETAIL_LOST || segment->detail == DETAIL_DEP_END ||
		    (cause_is_job(segment->cause) && segment->task == NONE &&
		     !time_known(why->model->jobs.at[segment->job].queued)))
			lost.ns += segment_ns(segment);
	if (why->culprit.segment.cause != CAUSE_UNKNOWN && lost.ns > ns / 8 &&
	    ns <= (why->path.to - why->path.from) / 2 &&
	    model_has_gap(why->model, GAP_JOBS, 0, why->path.to))
		why->culprit = lost;
}

static void analyse(struct why *why, const struct growth *grew)
{
	vec_for_each(segment, &why->path.segments)
		why->by_cause[segment->cause] += segment_ns(segment);
	for (enum cause cause = 0; cause < CAUSES; cause++)
		why->by_side[cause_info[cause].side] += why->by_cause[cause];
	if (grew && grew->ns) {
		why->culprit = *grew;
		why->culprit.ns = min(grew->ns, why->path.to - why->path.from);
	} else {
		why_find_culprit(why);
		doubt_culprit(why);
	}
	why_find_suspects(why);
	why_find_chain(why);
	why->deps_cut = find_cut_job(why);
}

void why_job(struct why *why, const struct paths *paths, u32 job)
{
	why_free(why);
	*why = (struct why){ paths->model, job };
	path_of_job(&why->path, paths, job);
	analyse(why, NULL);
}

void why_frame(struct why *why, const struct paths *paths, const struct frame *frame,
	       const struct growth *grew)
{
	why_free(why);
	*why = (struct why){ paths->model, frame->last_job, .is_frame = true, .frame = *frame };
	path_of_frame(&why->path, paths, frame);
	analyse(why, grew);
}

void why_free(struct why *why)
{
	vec_free(&why->path.segments);
	vec_free(&why->chain);
	memset(why, 0, sizeof(*why));
}

u32 why_slowest_job(const struct model *model, const struct filter *filter)
{
	u32 slowest = NONE;
	s64 longest = TIME_UNKNOWN - 1;

	vec_for_each(job, &model->jobs) {
		/* A job whose queueing is not in the trace took at least as long as it is seen. */
		s64 ns = time_between(time_known(job->queued) ? job->queued : job->seen,
				      job->flags & JOB_OPEN ? model->end : job_exact_end(job));

		if (ns > longest && filter_job(filter, model, job) &&
		    !job_spans_suspension(model, job)) {
			longest = ns;
			slowest = job - model->jobs.at;
		}
	}
	return slowest;
}

enum side why_verdict(const struct why *why)
{
	enum side verdict = SIDE_UNKNOWN;

	for (enum side side = 0; side < SIDES; side++)
		if (why->by_side[side] > why->by_side[verdict])
			verdict = side;
	return verdict;
}
