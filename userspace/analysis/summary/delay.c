// SPDX-License-Identifier: GPL-2.0
#include "analysis/summary/delay.h"

#include <errno.h>

#include "analysis/why/last_wait.h"

/*
 * With thousands of contexts waiting for one ring, each job is behind thousands. Past this many
 * looks at a job ahead, on average, the rest of a wait goes to no client in particular.
 */
#define LOOKS_PER_JOB	16
#define SPARE_LOOKS	(1 << 22)

struct ledger {
	struct delays *delays;
	const struct model *model;
	struct map map;
	u64 looks;
	int err;
};

static void charge(struct ledger *ledger, u32 victim, u32 by, enum delay_kind kind, s64 ns)
{
	struct delay *delay;
	u32 index;

	if (ns <= 0 || (victim == by && (kind != DELAY_FENCE || by != NONE)))
		return;
	index = map_get(&ledger->map, victim, by);
	if (index == NONE) {
		index = ledger->delays->list.len;
		if (!vec_add(&ledger->delays->list) || map_set(&ledger->map, victim, by, index)) {
			ledger->err = -ENOMEM;
			return;
		}
	}
	delay = &ledger->delays->list.at[index];
	delay->victim = victim;
	delay->by = by;
	delay->by_kind[kind] = time_add(delay->by_kind[kind], ns);
	delay->ns = time_add(delay->ns, ns);
}

/* From when nothing of its own context stood between @job and the hardware. */
static s64 job_at_head(const struct model *model, const struct job *job)
{
	const struct job *prev;

	if (job->context_prev == NONE)
		return job_first_seen(job);
	prev = &model->jobs.at[job->context_prev];
	if (!time_known(prev->start) &&
	    (!time_known(prev->run) || (prev->flags & (JOB_OPEN | JOB_DEVICE_TIME)) == JOB_OPEN))
		return max(job_first_seen(job), job_last_seen(model, prev));
	return max(job_first_seen(job), max(prev->start, prev->run));
}

static void charge_last_wait(struct ledger *ledger, u32 victim, const struct last_wait *wait, s64 since)
{
	const struct model *model = ledger->model;

	if (wait->kind == WAITED_FENCE) {
		u32 task = model->fences.at[wait->on].signaler;

		charge(ledger, victim, task == NONE ? NONE : model->tasks.at[task].process,
		       DELAY_FENCE, wait->until - since);
	} else if (wait->kind == WAITED_JOB_DONE || wait->kind == WAITED_JOB_RUN) {
		charge(ledger, victim, job_client(model, &model->jobs.at[wait->on]),
		       DELAY_DEPENDENCY, wait->until - since);
	}
}

static void charge_ring(struct ledger *ledger, u32 victim, const struct job *job, s64 since)
{
	const struct model *model = ledger->model;
	u32 index = job->flags & JOB_OPEN ? model->scheds.at[job->sched].last_done : job->ring_prev;

	while (index != NONE) {
		const struct job *ahead = &model->jobs.at[index];

		if (ahead->done <= since)
			return;
		if (!ledger->looks) {
			charge(ledger, victim, NONE, DELAY_RING, ahead->done - since);
			return;
		}
		ledger->looks--;
		if (time_known(ahead->start))
			charge(ledger, victim, job_client(model, ahead), DELAY_RING,
			       ahead->done - max(ahead->start, since));
		index = ahead->ring_prev;
	}
}

/* The job that still had the hardware when the trace ended is no completion. */
static void charge_unfinished(struct ledger *ledger, u32 victim, const struct job *job, s64 since)
{
	const struct model *model = ledger->model;
	u32 index = model->scheds.at[job->sched].oldest_open;
	const struct job *ahead = index == NONE ? NULL : &model->jobs.at[index];

	if (job->flags & JOB_OPEN && ahead && time_known(ahead->start))
		charge(ledger, victim, job_client(model, ahead), DELAY_RING,
		       model->end - max(ahead->start, since));
}

static void charge_job(struct ledger *ledger, const struct job *job)
{
	const struct model *model = ledger->model;
	u32 victim = job_client(model, job);
	s64 since = job_at_head(model, job);

	if (!time_known(job->ready) || job->ready > since) {
		struct last_wait wait = last_wait_of(model, job);

		charge_last_wait(ledger, victim, &wait, since);
		since = max(since, wait.until);
	}
	if (job->sched == NONE || job->flags & JOB_DEVICE_TIME)
		return;
	charge_ring(ledger, victim, job, since);
	charge_unfinished(ledger, victim, job, since);
}

static int delay_order(const void *a, const void *b)
{
	const struct delay *x = a, *y = b;

	return compare(y->victim_ns, x->victim_ns) ?: compare(x->victim, y->victim) ?:
	       compare(y->ns, x->ns) ?: compare(x->by, y->by);
}

static int rank(struct delays *delays)
{
	u32 unknown = delays->model->tasks.len;
	s64 *totals = calloc((size_t)unknown + 1, sizeof(*totals));

	if (!totals)
		return -ENOMEM;
	vec_for_each(delay, &delays->list) {
		s64 *total = &totals[min(delay->victim, unknown)];

		*total = time_add(*total, delay->ns);
	}
	vec_for_each(delay, &delays->list)
		delay->victim_ns = totals[min(delay->victim, unknown)];
	free(totals);
	vec_sort(&delays->list, delay_order);
	return 0;
}

int delays_compute(struct delays *delays, const struct model *model, const struct filter *filter)
{
	struct ledger ledger = { delays, model, .looks = SPARE_LOOKS };
	bool all = filter_is_all(filter);

	delays->model = model;
	vec_for_each(job, &model->jobs) {
		ledger.looks += LOOKS_PER_JOB;
		if (!ledger.err && (all || filter_job(filter, model, job)))
			charge_job(&ledger, job);
	}
	map_free(&ledger.map);
	return ledger.err ?: rank(delays);
}

void delays_free(struct delays *delays)
{
	vec_free(&delays->list);
}
