// SPDX-License-Identifier: GPL-2.0
#include "analysis/summary/summary.h"

#include "analysis/why/walk.h"

/*
 * With thousands of contexts on one ring, each job waits behind thousands of others. To stay
 * linear, a job may look at this many jobs ahead on average. The rest of its wait is charged to an
 * unknown client.
 */
#define LOOKS_PER_JOB	16
#define SPARE_LOOKS	(1 << 22)

struct delay_builder {
	struct delays *delays;
	const struct model *model;
	struct map map;
	u64 looks;
	s64 *totals;	/* of each victim, by its index plus one, so that NONE is first */
};

static void charge(struct delay_builder *builder, u32 victim, u32 by, enum delay_kind kind, s64 ns)
{
	struct delay *delay;

	if (ns <= 0 || (victim == by && (kind != DELAY_FENCE || by != NONE)))
		return;
	delay = map_element(&builder->map, victim, by, &builder->delays->list,
			    (struct delay){ victim, by });
	delay->by_kind[kind] = time_add(delay->by_kind[kind], ns);
	delay->ns = time_add(delay->ns, ns);
	builder->totals[victim + 1] = time_add(builder->totals[victim + 1], ns);
}

/* Returns when @job came to the head of its context, with no earlier job in its way. */
static s64 job_at_head(const struct model *model, const struct job *job)
{
	const struct job *prev;

	if (job->context_prev == NONE)
		return job->seen;
	prev = &model->jobs.at[job->context_prev];
	if (!time_known(prev->start) &&
	    (!time_known(prev->run) || (prev->flags & (JOB_OPEN | JOB_DEVICE_TIME)) == JOB_OPEN))
		return max(job->seen, job_last_seen(model, prev));
	return max(job->seen, max(prev->start, prev->run));
}

static void charge_ring(struct delay_builder *builder, u32 victim, const struct job *job, s64 since)
{
	const struct model *model = builder->model;
	const struct sched *sched = &model->scheds.at[job->sched];
	u32 index = job->flags & JOB_OPEN ? sched->last_done : job->ring_prev;
	const struct job *last = vec_get(&model->jobs, sched->oldest_open);

	/* The job that was still on the hardware at the end is not among those that ended. */
	if (job->flags & JOB_OPEN && last && time_known(last->start))
		charge(builder, victim, job_client(model, last), DELAY_RING,
		       model->end - max(last->start, since));
	while (index != NONE) {
		const struct job *ahead = &model->jobs.at[index];

		if (ahead->done <= since)
			return;
		if (!builder->looks) {
			charge(builder, victim, NONE, DELAY_RING, ahead->done - since);
			return;
		}
		builder->looks--;
		if (time_known(ahead->start))
			charge(builder, victim, job_client(model, ahead), DELAY_RING,
			       ahead->done - max(ahead->start, since));
		index = ahead->ring_prev;
	}
}

static void charge_job(struct delay_builder *builder, const struct job *job)
{
	const struct model *model = builder->model;
	u32 victim = job_client(model, job);
	s64 since = job_at_head(model, job);

	if (!time_known(job->ready) || job->ready > since) {
		struct last_wait wait = last_wait_of(model, job);

		if (wait.kind == WAITED_FENCE)
			charge(builder, victim,
			       task_process(model, model->fences.at[wait.on].signaler),
			       DELAY_FENCE, wait.until - since);
		else if (wait.kind == WAITED_JOB_DONE || wait.kind == WAITED_JOB_RUN)
			charge(builder, victim, job_client(model, &model->jobs.at[wait.on]),
			       DELAY_DEPENDENCY, wait.until - since);
		since = max(since, wait.until);
	}
	if (job->sched == NONE || job->flags & JOB_DEVICE_TIME)
		return;
	charge_ring(builder, victim, job, since);
}

void delays_compute(struct delays *delays, const struct model *model, const struct filter *filter)
{
	struct delay_builder builder = { delays, model, .looks = SPARE_LOOKS };

	delays->model = model;
	builder.totals = xcalloc((size_t)model->tasks.len + 1, sizeof(*builder.totals));
	vec_for_each(job, &model->jobs) {
		builder.looks += LOOKS_PER_JOB;
		if (filter_job(filter, model, job))
			charge_job(&builder, job);
	}
	vec_for_each(delay, &delays->list)
		delay->victim_ns = builder.totals[delay->victim + 1];
	vec_sort_by(&delays->list, DOWN(victim_ns), UP(victim), DOWN(ns), UP(by));
	map_free(&builder.map);
	free(builder.totals);
}
