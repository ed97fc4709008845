// SPDX-License-Identifier: GPL-2.0
/* Rings and schedulers, and the estimate of when each job started on the hardware. */
#include "model/internal.h"

/* Two CPUs' clocks can differ by this much, and swap two completions. */
#define CLOCK_SKEW_NS	(10 * NSEC_PER_USEC)

u32 job_ring(const struct model *model, const struct job *job)
{
	return job->sched == NONE ? NONE : model->scheds.at[job->sched].ring;
}

u32 ring_shows(const struct model *model, u32 index)
{
	return index != NONE && model->rings.at[index].own_events ? 0 : model->info->shows;
}

const char *const ring_mode_reasons[RING_MODES] = {
	[RING_FIRMWARE] = "its firmware decides what runs",
	[RING_UNSEEN] = "its events do not show what a job waits for, or when it starts",
	[RING_SHARED] = "several schedulers go by its name",
	[RING_AMBIGUOUS] = "the trace cannot tell its devices apart",
	[RING_OUT_OF_ORDER] = "its jobs end out of order",
};

u32 sched_get(struct model *model, const struct ring_id *id)
{
	struct ring *ring = map_element(&model->ring_map, id->dev, id->ring, &model->rings,
					(struct ring){ .dev = id->dev, .name = id->ring });
	u32 index = map_number(&model->sched_map, id->sched_id, ring - model->rings.at);

	if (index < model->scheds.len)
		return index;
	vec_push(&model->scheds, (struct sched){
		id->sched_id, ring - model->rings.at, .last_done = NONE, .oldest_open = NONE,
	});
	if (ring->scheds++)
		ring->mode = max(ring->mode, (enum ring_mode)RING_SHARED);
	return index;
}

/* A hung job that a reset dropped has no hardware fence any more, but it did reach the hardware. */
static bool job_reached_hardware(const struct job *job)
{
	return job->sched != NONE &&
	       (job->flags & JOB_HUNG || !(job->flags & (JOB_NEVER_RAN | JOB_NO_HARDWARE)));
}

/* Recovery cancels jobs in any order, so only successful jobs show the ring's order. */
void rings_check_order(struct model *model)
{
	vec_for_each(sched, &model->scheds)
		sched->latest_end = TIME_UNKNOWN;
	vec_for_each(index, &model->runs) {
		const struct job *job = &model->jobs.at[*index];
		struct sched *sched;

		if (!job_reached_hardware(job) || job->error ||
		    job->flags & (JOB_HUNG | JOB_DONE_WITH_NEXT))
			continue;
		sched = &model->scheds.at[job->sched];
		if (time_known(job->done) && job->done + CLOCK_SKEW_NS < sched->latest_end)
			model->rings.at[sched->ring].mode =
				model->rings.at[sched->ring].mode ?: RING_OUT_OF_ORDER;
		sched->latest_end = max(sched->latest_end, job->done);
	}
}

static void rings_link_completions(struct model *model)
{
	vec_for_each(index, &model->completions) {
		struct job *job = &model->jobs.at[*index];

		job->ring_prev = NONE;
		if (!job_reached_hardware(job) || job->flags & JOB_DONE_WITH_NEXT)
			continue;
		job->ring_prev = model->scheds.at[job->sched].last_done;
		model->scheds.at[job->sched].last_done = *index;
	}
}

static s64 job_estimate_start(const struct model *model, const struct job *job)
{
	const struct sched *sched = &model->scheds.at[job->sched];
	const struct job *ahead = vec_get(&model->jobs, sched->last_run);
	u32 prev = job->ring_prev;
	s64 start;

	if (job->flags & JOB_DONE_WITH_NEXT)
		return TIME_UNKNOWN;
	if (!time_known(job->done)) {
		/* Of the jobs still on the hardware, only the oldest has started. */
		if (!(job->flags & JOB_OPEN) || (ahead && !time_known(ahead->done)))
			return TIME_UNKNOWN;
		prev = sched->last_done;
	}
	start = prev == NONE ? job->run : max(job->run, model->jobs.at[prev].done);

	/* A lost completion may have been the real previous one. */
	if (model_has_gap(model, GAP_JOBS, start, job_last_seen(model, job)) ||
	    job_may_follow_lost(model, job, prev == NONE ? 0 : model->jobs.at[prev].done))
		return TIME_UNKNOWN;
	return time_known(job->done) ? min(start, job->done) : start;
}

void rings_finalize(struct model *model)
{
	vec_for_each(sched, &model->scheds) {
		sched->last_done = NONE;
		sched->oldest_open = NONE;
		sched->last_run = NONE;
	}
	rings_check_order(model);
	rings_link_completions(model);

	vec_for_each(index, &model->runs) {
		struct job *job = &model->jobs.at[*index];
		s64 measured = job->flags & JOB_MEASURED ? job->start : TIME_UNKNOWN;
		struct sched *sched;

		if (job->flags & JOB_PRUNED)
			continue;
		job->start = TIME_UNKNOWN;
		if (!job_reached_hardware(job))
			continue;
		sched = &model->scheds.at[job->sched];
		if (job->flags & JOB_OPEN && sched->oldest_open == NONE)
			sched->oldest_open = *index;
		if (model->rings.at[sched->ring].mode == RING_IN_ORDER)
			job->start = max(min(measured, job->done), job_estimate_start(model, job));
		else
			job->flags |= JOB_DEVICE_TIME;
		sched->last_run = *index;
	}
}
