// SPDX-License-Identifier: GPL-2.0
/* Rings and schedulers, and the estimate of when each job started on the hardware. */
#include "model/internal.h"

/* Completions on two CPUs can swap by this much through their clocks alone. */
#define CLOCK_SKEW_NS	(10 * NSEC_PER_USEC)

u32 job_ring(const struct model *model, const struct job *job)
{
	return job->sched == NONE ? NONE : model->scheds.at[job->sched].ring;
}

const char *ring_mode_reason(enum ring_mode mode)
{
	static const char *const reasons[RING_MODES] = {
		[RING_FIRMWARE] = "its firmware decides what runs",
		[RING_SHARED] = "several schedulers go by its name",
		[RING_AMBIGUOUS] = "the trace cannot tell its devices apart",
		[RING_OUT_OF_ORDER] = "its jobs end out of order",
	};

	return reasons[mode];
}

/* Of several reasons, the one that explains most is kept. */
void ring_lose_order(struct ring *ring, enum ring_mode mode)
{
	if (ring->mode == RING_IN_ORDER || mode < ring->mode)
		ring->mode = mode;
}

static int ring_get(struct model *model, const struct ring_id *place, u32 *index)
{
	struct ring *ring;

	*index = map_get(&model->ring_map, place->dev, place->ring);
	if (*index != NONE)
		return 0;

	*index = model->rings.len;
	ring = vec_add(&model->rings);
	if (!ring)
		return -ENOMEM;
	ring->dev = place->dev;
	ring->name = place->ring;
	return map_set(&model->ring_map, place->dev, place->ring, *index);
}

static u64 names_key(u32 dev, u32 ring)
{
	return (u64)dev << 32 | ring;
}

int sched_index(struct model *model, u32 index)
{
	const struct sched *sched = &model->scheds.at[index];
	const struct ring *ring = &model->rings.at[sched->ring];

	return map_set(&model->sched_map, sched->id, names_key(ring->dev, ring->name), index);
}

int sched_get(struct model *model, const struct ring_id *place, u32 *index)
{
	u32 found = map_get(&model->sched_map, place->sched_id, names_key(place->dev, place->ring));
	u32 ring;

	if (found != NONE) {
		*index = found;
		return 0;
	}
	if (ring_get(model, place, &ring) || !vec_add(&model->scheds))
		return -ENOMEM;

	*index = model->scheds.len - 1;
	model->scheds.at[*index] = (struct sched){
		.id = place->sched_id, .ring = ring, .last_done = NONE, .oldest_open = NONE,
	};
	if (model->rings.at[ring].scheds++)
		ring_lose_order(&model->rings.at[ring], RING_SHARED);
	return sched_index(model, *index);
}

/* A job that was dropped at a reset has lost its hardware fence, but it was there. */
static bool job_reached_hardware(const struct job *job)
{
	return job->sched != NONE &&
	       (job->flags & JOB_HUNG || !(job->flags & (JOB_NEVER_RAN | JOB_NO_HARDWARE)));
}

/* Recovery cancels jobs in any order, so only those that succeeded say anything here. */
static void rings_check_order(struct model *model)
{
	vec_for_each(index, &model->runs) {
		const struct job *job = &model->jobs.at[*index];
		struct sched *sched;

		if (!job_reached_hardware(job) || job->error || job->flags & JOB_HUNG)
			continue;
		sched = &model->scheds.at[job->sched];
		if (time_known(job->done) && job->done + CLOCK_SKEW_NS < sched->latest_end)
			ring_lose_order(&model->rings.at[sched->ring], RING_OUT_OF_ORDER);
		sched->latest_end = max(sched->latest_end, job->done);
	}
}

static void rings_link_completions(struct model *model)
{
	vec_for_each(index, &model->completions) {
		struct job *job = &model->jobs.at[*index];

		job->ring_prev = NONE;
		if (!job_reached_hardware(job))
			continue;
		job->ring_prev = model->scheds.at[job->sched].last_done;
		model->scheds.at[job->sched].last_done = *index;
	}
}

static s64 job_estimate_start(const struct model *model, const struct job *job)
{
	const struct sched *sched = &model->scheds.at[job->sched];
	const struct job *ahead = sched->last_run == NONE ? NULL : &model->jobs.at[sched->last_run];
	u32 prev = job->ring_prev;
	s64 start;

	if (!time_known(job->done)) {
		/* Of the jobs still on the hardware, only the oldest has started. */
		if (!(job->flags & JOB_OPEN) || (ahead && !time_known(ahead->done)))
			return TIME_UNKNOWN;
		prev = sched->last_done;
	}
	start = prev == NONE ? job->run : max(job->run, model->jobs.at[prev].done);

	/* A lost completion may have been the real previous one. */
	if (model_has_gap(model, GAP_JOBS, start, job_last_seen(model, job)))
		return TIME_UNKNOWN;
	return time_known(job->done) ? min(start, job->done) : start;
}

void rings_finalize(struct model *model)
{
	vec_for_each(sched, &model->scheds) {
		sched->latest_end = TIME_UNKNOWN;
		sched->last_done = NONE;
		sched->oldest_open = NONE;
		sched->last_run = NONE;
	}
	rings_check_order(model);
	rings_link_completions(model);

	vec_for_each(index, &model->runs) {
		struct job *job = &model->jobs.at[*index];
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
			job->start = job_estimate_start(model, job);
		else
			job->flags |= JOB_DEVICE_TIME;
		sched->last_run = *index;
	}
}
