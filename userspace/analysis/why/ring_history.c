// SPDX-License-Identifier: GPL-2.0
/* A lane is built backwards, one interval between two completions at a time. */
#include "analysis/why/ring_history.h"

#include <errno.h>

/* A job that ran and was not seen to end, or a hang. Both are rare. */
struct oddity {
	u32 sched;
	u32 index;
	s64 time;
};

struct oddities {
	VEC(struct oddity) list;	/* by scheduler, then newest first */
	u32 next;
};

struct history_builder {
	const struct model *model;
	struct ring_histories *histories;
	struct oddities unended, hangs;
	u32 sched;
	s64 until;		/* everything later has its span */
	int err;
};

static const struct ring_span idle_span = { .job = NONE, .idle = true };
static const struct ring_span lost_span = { .job = NONE, .detail = DETAIL_LOST };

static int oddity_order(const void *a, const void *b)
{
	const struct oddity *x = a, *y = b;

	return compare(x->sched, y->sched) ?: compare(y->time, x->time) ?:
	       compare(y->index, x->index);
}

static void oddity_add(struct history_builder *b, struct oddities *set, u32 sched, u32 index, s64 time)
{
	struct oddity *oddity;

	if (sched == NONE)
		return;
	oddity = vec_add(&set->list);
	if (oddity)
		*oddity = (struct oddity){ sched, index, time };
	else
		b->err = -ENOMEM;
}

static const struct oddity *oddity_peek(const struct history_builder *b, const struct oddities *set)
{
	if (set->next == set->list.len || set->list.at[set->next].sched != b->sched)
		return NULL;
	return &set->list.at[set->next];
}

static void find_oddities(struct history_builder *b)
{
	const struct model *model = b->model;

	vec_for_each(job, &model->jobs)
		if (time_known(job->run) && !time_known(job->done))
			oddity_add(b, &b->unended, job->sched, job - model->jobs.at, job->run);
	vec_for_each(timeout, &model->timeouts)
		if (timeout->hang && timeout->job != NONE)
			oddity_add(b, &b->hangs, timeout->sched, timeout - model->timeouts.at,
				   timeout->from);
	vec_sort(&b->unended.list, oddity_order);
	vec_sort(&b->hangs.list, oddity_order);
}

static void push(struct history_builder *b, s64 from, struct ring_span span)
{
	struct ring_span *added;

	if (from >= b->until)
		return;
	added = vec_add(&b->histories->spans);
	if (!added) {
		b->err = -ENOMEM;
		return;
	}
	*added = span;
	added->from = from;
	b->until = from;
}

/* Since when no event can be missing. */
static s64 gapless_since(const struct history_builder *b)
{
	const struct gaps *gaps = &b->model->gaps[GAP_JOBS];
	u32 count = gaps->list.len ? vec_count_until(&gaps->list, from, b->until - 1) : 0;

	return max(count ? gaps->list.at[count - 1].to : 0, b->model->start);
}

static void push_idle(struct history_builder *b, s64 floor)
{
	if (floor >= b->until)
		return;
	push(b, max(floor, gapless_since(b)), idle_span);
	push(b, floor, lost_span);
}

static struct ring_span job_span(const struct history_builder *b, const struct job *job)
{
	struct ring_span span = { .job = job - b->model->jobs.at, .cause = CAUSE_EXECUTION };

	if (job->flags & JOB_HUNG)
		span.cause = CAUSE_TIMEOUT;
	else if (job->flags & JOB_DEVICE_TIME)
		span.cause = CAUSE_DEVICE;
	return span;
}

/* The ring looks idle when @job ran, yet the scheduler counted another job on it. */
static bool ran_behind_unseen(const struct job *job, s64 prev_done)
{
	return job->credits && job->in_flight > job->credits && job->run > prev_done + SKEW_NS;
}

/* What stands between two completions on a lane. */
struct interval {
	s64 from;
	const struct job *job;		/* whose completion ends it; NULL after the last */
	const struct job *unended;	/* the oldest such that ran ahead of @job; or NULL */
};

static void push_job(struct history_builder *b, const struct interval *in, const struct job *job, s64 floor)
{
	s64 since;

	if (ran_behind_unseen(job, in->from) && !(job->flags & JOB_DEVICE_TIME)) {
		push(b, floor, lost_span);
		return;
	}
	if (time_known(job->start) || (time_known(job->run) && job->flags & JOB_DEVICE_TIME)) {
		push(b, max(floor, job->run), job_span(b, job));
		return;
	}

	/* Its run, or a completion before it, fell in a gap: what follows the gap is certain. */
	since = gapless_since(b);
	if (time_known(job->run) || job->queued <= since)
		push(b, max(floor, max(since, job->run)), job_span(b, job));
	if (job->run < since)
		push(b, floor, lost_span);
}

static void push_work(struct history_builder *b, const struct interval *in, s64 floor)
{
	if (floor >= b->until)
		return;
	if (in->unended && !in->job && in->unended->flags & JOB_OPEN)
		push_job(b, in, in->unended, floor);
	else if (in->unended)
		push(b, max(floor, in->unended->run), lost_span);
	else if (in->job)
		push_job(b, in, in->job, floor);
	push_idle(b, floor);
}

static void push_interval(struct history_builder *b, const struct interval *in)
{
	const struct oddity *hang;

	while ((hang = oddity_peek(b, &b->hangs))) {
		const struct timeout *timeout = &b->model->timeouts.at[hang->index];
		struct ring_span span = { .job = timeout->job, .cause = CAUSE_TIMEOUT };
		s64 end = time_known(timeout->to) ? timeout->to : timeout->from;

		if (end < in->from)
			break;
		b->histories->of_sched[b->sched].hangs = true;
		push_work(b, in, end);
		span.detail = DETAIL_RECOVERY;
		push(b, max(in->from, timeout->from), span);
		if (timeout->from <= in->from && in->from)
			return;
		span.detail = DETAIL_NONE;
		push(b, max(in->from, b->model->jobs.at[timeout->job].run), span);
		b->hangs.next++;
	}
	push_work(b, in, in->from);
}

/*
 * The oldest of the unended jobs that ran after @prev, which is NULL to take them all. One that ran
 * before the last gap may have ended in it, and is no reason to doubt what followed.
 */
static const struct job *take_unended(struct history_builder *b, const struct job *prev)
{
	s64 since = !prev ? 0 : time_known(prev->run) ? prev->run : prev->queued;
	const struct job *oldest = NULL;
	const struct oddity *unended;

	while ((unended = oddity_peek(b, &b->unended)) && unended->time >= since) {
		const struct job *job = &b->model->jobs.at[unended->index];

		if (job->flags & JOB_OPEN || job->run >= gapless_since(b))
			oldest = job;
		b->unended.next++;
	}
	return oldest;
}

static void build_history(struct history_builder *b)
{
	const struct model *model = b->model;
	struct ring_history *history = &b->histories->of_sched[b->sched];
	u32 index = model->scheds.at[b->sched].last_done;
	struct interval in = {};

	history->first = b->histories->spans.len;
	b->until = TIME_MAX + 1;
	for (;;) {
		const struct job *prev = index == NONE ? NULL : &model->jobs.at[index];

		in.from = prev ? max(prev->done, 0) : 0;
		in.unended = take_unended(b, prev);
		push_interval(b, &in);
		if (!prev)
			break;
		in.job = prev;
		index = prev->ring_prev;
	}
	history->count = b->histories->spans.len - history->first;
}

int ring_histories_build(struct ring_histories *histories, const struct model *model)
{
	struct history_builder b = { .model = model, .histories = histories };

	histories->of_sched = calloc((size_t)model->scheds.len + 1, sizeof(*histories->of_sched));
	if (!histories->of_sched || !vec_reserve(&histories->spans, 2 * (size_t)model->jobs.len))
		return -ENOMEM;

	find_oddities(&b);
	for (b.sched = 0; b.sched < model->scheds.len && !b.err; b.sched++)
		build_history(&b);
	vec_free(&b.unended.list);
	vec_free(&b.hangs.list);
	return b.err;
}

void ring_histories_free(struct ring_histories *histories)
{
	free(histories->of_sched);
	histories->of_sched = NULL;
	vec_free(&histories->spans);
}

u32 ring_histories_find(const struct ring_histories *histories, u32 sched, s64 time)
{
	const struct ring_history *history = &histories->of_sched[sched];
	u32 low = history->first, high = history->first + history->count - 1;

	while (low < high) {
		u32 middle = low + (high - low) / 2;

		if (histories->spans.at[middle].from < time)
			high = middle;
		else
			low = middle + 1;
	}
	return low;
}
