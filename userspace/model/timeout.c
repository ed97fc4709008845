// SPDX-License-Identifier: GPL-2.0
/*
 * Runs of a scheduler's timeout handler, and which job hung. The handler also runs when the job has
 * just finished or is only slow, and some drivers trigger it to tear a queue down.
 */
#include "model/internal.h"

void timeout_began(struct model *model, const struct event *event)
{
	u32 sched = sched_get(model, &event->place);

	map_set(&model->timeout_map, event->place.sched_id, 0, model->timeouts.len);
	vec_push(&model->timeouts,
		 (struct timeout){ event->time, TIME_UNKNOWN, sched, NONE, NONE });
}

void timeout_ended(struct model *model, const struct event *event)
{
	u32 timeout = map_get(&model->timeout_map, event->place.sched_id, 0);

	if (timeout == NONE)
		return;
	model->timeouts.at[timeout].to = event->time;
	map_remove(&model->timeout_map, event->place.sched_id, 0);
}

/* The scheduler's timer counts jiffies, and so can fire a little early. */
static bool began_within(const struct timeout *timeout, s64 since, u32 ms)
{
	return ms && time_known(since) && timeout->from - since < ms * NSEC_PER_MSEC / 10 * 9;
}

static bool timeout_was_hang(const struct model *model, const struct timeout *timeout,
			     const struct job *job, s64 since)
{
	if (began_within(timeout, max(since, model->start),
			 job_driver(model, job)->cancels_within_ms))
		return false;
	/* The job may only be slow, so it must stay unfinished for a while after the timeout. */
	if (job->flags & JOB_OPEN)
		return model->end - timeout->from >= JOB_STUCK_NS;
	return job->error || job->flags & JOB_DROPPED;
}

/*
 * Assigns to the job its scheduler's unassigned timeouts that began between @from and its end.
 *
 * A driver that sees progress lets the job run on, as v3d does at the first timeout of a job that
 * hangs. One timeout stands for them all: the last, which is the one that can have ended the job.
 * While the job is open it is the first, unless a later handler has not returned.
 */
static void timeouts_take(struct model *model, u32 index, s64 from)
{
	struct job *job = &model->jobs.at[index];
	struct sched *sched = &model->scheds.at[job->sched];
	const struct gpu_driver *driver = job_driver(model, job);
	/* The timer starts again when the job ahead ends. */
	s64 since = sched->last_run == NONE ? job->run :
		    max(job->run, model->jobs.at[sched->last_run].done);
	s64 until = job_last_seen(model, job);
	struct timeout *chosen = NULL;
	bool hang = false;

	sched->last_run = index;
	while (sched->next_timeout != NONE) {
		struct timeout *timeout = &model->timeouts.at[sched->next_timeout];

		if (timeout->from > until)
			break;
		sched->next_timeout = timeout->next;
		/* After a loss, an older job may have been on the hardware. */
		if (timeout->from < from ||
		    model_has_gap(model, GAP_JOBS, timeout->from, until))
			continue;
		timeout->job = index;
		timeout->early = began_within(timeout, since, driver->min_timeout_ms);
		timeout->fault = timeout->early && job->error && !driver->cancels_within_ms;
		if (timeout->early)
			continue;
		timeout->repeat = true;
		hang |= timeout_was_hang(model, timeout, job, since);
		if (!chosen || !(job->flags & JOB_OPEN) || !time_known(timeout->to))
			chosen = timeout;
	}
	if (!chosen)
		return;
	chosen->repeat = false;
	chosen->hang = hang;
	job->flags |= JOB_TIMED_OUT | (hang ? JOB_HUNG : 0);
}

static void timeouts_reset(struct model *model)
{
	vec_for_each(sched, &model->scheds) {
		sched->next_timeout = NONE;
		sched->last_run = NONE;
	}
	for (u32 i = model->timeouts.len; i--;) {
		struct timeout *timeout = &model->timeouts.at[i];
		struct sched *sched = &model->scheds.at[timeout->sched];

		if (timeout->job != NONE)
			model->jobs.at[timeout->job].flags &= ~(JOB_TIMED_OUT | JOB_HUNG);
		*timeout = (struct timeout){
			timeout->from, timeout->to, timeout->sched, NONE, sched->next_timeout,
		};
		sched->next_timeout = i;
	}
}

/* True if the credits in flight show an older job on the hardware that is not in the trace. */
static bool job_is_behind_unseen(const struct model *model, const struct job *job)
{
	return job->flags & JOB_OPEN && job->credits && job->in_flight > job->credits &&
	       model->scheds.at[job->sched].last_run == NONE;
}

void timeouts_finalize(struct model *model)
{
	if (!model->timeouts.len)
		return;
	timeouts_reset(model);

	/* The oldest jobs come first: those that were on the hardware before the trace began. */
	vec_for_each(index, &model->completions) {
		const struct job *job = &model->jobs.at[*index];

		if (job->sched != NONE && !time_known(job->run) && !(job->flags & JOB_NEVER_RAN))
			timeouts_take(model, *index, job->queued);
	}
	vec_for_each(index, &model->runs) {
		const struct job *job = &model->jobs.at[*index];

		if (job->sched != NONE && !job_is_behind_unseen(model, job))
			timeouts_take(model, *index, job->run);
	}
}
