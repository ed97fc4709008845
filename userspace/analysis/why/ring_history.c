// SPDX-License-Identifier: GPL-2.0
/* A ring's history is built backwards, one interval between two completions at a time. */
#include "analysis/why/ring_history.h"

#include "analysis/why/engine.h"

/* One job is checked against this many resets of its device. */
#define MAX_RESETS	16

/* An unfinished job (its index in model.jobs), or a hang (its index in model.timeouts). */
struct outlier {
	u32 sched;
	u32 index;
	s64 time;
};

struct outliers {
	VEC(struct outlier) list;	/* by scheduler, then newest first */
	u32 next;
};

struct history_builder {
	const struct model *model;
	struct ring_histories *histories;
	struct outliers unfinished, hangs;
	struct outliers resets;	/* the hangs again, with a device's name in place of a scheduler */
	u32 sched;
	s64 until;		/* all later time has a span already */
};

static const struct ring_span idle_span = { .job = NONE, .idle = true };
static const struct ring_span lost_span = { .job = NONE, .detail = DETAIL_LOST };

static int outlier_order(const void *a, const void *b)
{
	const struct outlier *x = a, *y = b;

	return compare(x->sched, y->sched) ?: compare(y->time, x->time) ?:
	       compare(y->index, x->index);
}

static void outlier_add(struct outliers *set, u32 sched, u32 index, s64 time)
{
	if (sched != NONE)
		vec_push(&set->list, (struct outlier){ sched, index, time });
}

static const struct outlier *outlier_peek(const struct history_builder *b,
					  const struct outliers *set)
{
	if (set->next == set->list.len || set->list.at[set->next].sched != b->sched)
		return NULL;
	return &set->list.at[set->next];
}

static const struct ring *sched_ring(const struct model *model, u32 sched)
{
	return &model->rings.at[model->scheds.at[sched].ring];
}

static void find_outliers(struct history_builder *b)
{
	const struct model *model = b->model;

	vec_for_each(job, &model->jobs)
		if (time_known(job->run) && !time_known(job->done))
			outlier_add(&b->unfinished, job->sched, job - model->jobs.at, job->run);
	vec_for_each(timeout, &model->timeouts) {
		u32 index = timeout - model->timeouts.at;

		if (!timeout->hang && !timeout->fault)
			continue;
		outlier_add(&b->hangs, timeout->sched, index, timeout->from);
		outlier_add(&b->resets, sched_ring(model, timeout->sched)->dev ?: NONE, index,
			    timeout->from);
	}
	vec_sort(&b->resets.list, outlier_order);
	vec_sort(&b->unfinished.list, outlier_order);
	vec_sort(&b->hangs.list, outlier_order);
}

static void push(struct history_builder *b, s64 from, struct ring_span span)
{
	if (from >= b->until)
		return;
	span.from = from;
	vec_push(&b->histories->spans, span);
	b->until = from;
}

/* Returns the end of the last gap in job events before b->until, or the start of the trace. */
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
	const u32 *rivals = b->histories->rivals;

	if (job->flags & JOB_HUNG)
		span.cause = CAUSE_TIMEOUT;
	else if (job->flags & JOB_DEVICE_TIME || (rivals && rivals[span.job] != NONE))
		span.cause = CAUSE_DEVICE;
	return span;
}

/* Pushes @job's time from @from on, which may begin inside run_job or before its measured start. */
static void push_running(struct history_builder *b, const struct job *job, s64 from)
{
	struct ring_span span = job_span(b, job);

	if (job->flags & JOB_MEASURED && job->start - SKEW_NS > from) {
		push(b, job->start, span);
		span.cause = CAUSE_DEVICE;
	}
	push(b, max(from, job->returned), span);
	push(b, from, (struct ring_span){ .job = span.job, .cause = CAUSE_DRIVER });
}

/* True if the ring looked idle when @job ran, but the credits in flight show another job on it. */
static bool ran_behind_unseen(const struct job *job, s64 prev_done)
{
	return job->credits && job->in_flight > job->credits && job->run > prev_done + SKEW_NS;
}

/* The time between two completions on a ring. */
struct interval {
	s64 from;
	const struct job *job;		/* the one that completes at the end, or NULL */
	const struct job *unfinished;	/* the oldest such job ahead of it, or NULL */
};

static void push_job(struct history_builder *b, const struct interval *in, const struct job *job,
		     s64 floor)
{
	s64 since;

	if (ran_behind_unseen(job, in->from) && !(job->flags & JOB_DEVICE_TIME)) {
		push(b, floor, lost_span);
		return;
	}
	if (time_known(job->start) || (time_known(job->run) && job->flags & JOB_DEVICE_TIME)) {
		push_running(b, job, max(floor, job->run));
		return;
	}

	/*
	 * Its run, or the previous completion, fell in a gap. Only the time after the gap is known.
	 */
	since = gapless_since(b);
	if (time_known(job->run) || job->queued <= since)
		push(b, max(floor, max(since, job->run)), job_span(b, job));
	if (job->run < since)
		push(b, floor, lost_span);
}

static void push_own_work(struct history_builder *b, const struct interval *in, s64 floor)
{
	if (floor >= b->until)
		return;
	if (in->unfinished && !in->job && in->unfinished->flags & JOB_OPEN)
		push_job(b, in, in->unfinished, floor);
	else if (in->unfinished)
		push(b, max(floor, in->unfinished->run), lost_span);
	else if (in->job)
		push_job(b, in, in->job, floor);
	push_idle(b, floor);
}

/*
 * No event says whether a reset stopped other rings. It did stop this one if the driver always does
 * that, or if @job, its next to end, failed meanwhile, was left waiting, or outlasted the reset by
 * less than that took.
 */
static bool reset_held_up(const struct history_builder *b, const struct timeout *reset, s64 end,
			  const struct job *job)
{
	if (sched_ring(b->model, b->sched)->gpu->resets_device)
		return true;
	if (!job)
		return !time_known(reset->to);
	if (job->done >= reset->from && job->done <= end &&
	    (job->error || job->flags & JOB_DROPPED))
		return true;
	if (time_known(job->run) && job->run < reset->from)
		return job->done >= end && job->done - end < end - reset->from;
	return time_known(job->queued) && job->run <= end + SKEW_NS &&
	       job->run - max(reset->from, max(job->ready, job->queued)) > SKEW_NS;
}

/* Pushes what the ring did from @floor on, and other rings' resets that stopped it. */
static void push_work(struct history_builder *b, const struct interval *in, s64 floor)
{
	const struct outlier *resets = b->resets.list.at;
	const struct job *job = in->unfinished ?: in->job;
	u32 dev = sched_ring(b->model, b->sched)->dev, count = b->resets.list.len;
	u32 first = bisect(i, 0, count, (compare(resets[i].sched, dev) ?:
					 compare(b->until - 1, resets[i].time)) < 0);

	for (u32 i = first; i < min(count, first + MAX_RESETS) && resets[i].sched == dev; i++) {
		const struct timeout *reset = &b->model->timeouts.at[resets[i].index];
		s64 end = time_known(reset->to) ? reset->to :
			  min(model_gapless_until(b->model, GAP_JOBS, reset->from), b->model->end);

		if (end <= floor)
			break;
		if (reset->sched == b->sched || !reset_held_up(b, reset, end, job))
			continue;
		/* A job that runs as the reset ends has its time from then on. */
		if (job && job->run > reset->from && !job->error)
			end = min(end, job->run);
		b->histories->of_sched[b->sched].hangs |= !!job;
		push_own_work(b, in, max(floor, end));
		push(b, max(floor, reset->from),
		     (struct ring_span){ 0, reset->job, CAUSE_TIMEOUT, DETAIL_RECOVERY });
	}
	push_own_work(b, in, floor);
}

static void push_interval(struct history_builder *b, const struct interval *in)
{
	const struct outlier *hang;

	while ((hang = outlier_peek(b, &b->hangs))) {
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
		if (timeout->hang)
			push(b, max(in->from, b->model->jobs.at[timeout->job].run), span);
		b->hangs.next++;
	}
	push_work(b, in, in->from);
}

/*
 * Consumes the unfinished jobs that ran after @prev, or all if that is NULL, and returns the
 * oldest. One that ran before the last gap is ignored, since it may have ended in the gap.
 */
static const struct job *take_unfinished(struct history_builder *b, const struct job *prev)
{
	s64 since = !prev ? 0 : time_known(prev->run) ? prev->run : prev->queued;
	const struct job *oldest = NULL;
	const struct outlier *unfinished;

	while ((unfinished = outlier_peek(b, &b->unfinished)) && unfinished->time >= since) {
		const struct job *job = &b->model->jobs.at[unfinished->index];

		if (job->flags & JOB_OPEN || job->run >= gapless_since(b))
			oldest = job;
		b->unfinished.next++;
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
		in.unfinished = take_unfinished(b, prev);
		push_interval(b, &in);
		if (!prev)
			break;
		in.job = prev;
		index = prev->ring_prev;
	}
	history->count = b->histories->spans.len - history->first;
}

/* Jobs with device time overlap, so the path of one does not go through its ring's spans. */
static void add_slow_calls(struct history_builder *b)
{
	vec_for_each(job, &b->model->jobs) {
		u32 index = job - b->model->jobs.at;

		if (!time_known(job->returned) || !(job->flags & JOB_DEVICE_TIME))
			continue;
		map_set(&b->histories->slow_calls, index, 0, b->histories->spans.len);
		b->until = TIME_MAX + 1;
		push(b, job->returned, idle_span);
		push(b, 0, (struct ring_span){ .job = index, .cause = CAUSE_DRIVER });
	}
}

void ring_histories_build(struct ring_histories *histories, const struct model *model)
{
	struct history_builder b = { .model = model, .histories = histories };

	histories->of_sched = xcalloc(model->scheds.len, sizeof(*histories->of_sched));
	histories->rivals = engines_find_rivals(model);
	find_outliers(&b);
	for (b.sched = 0; b.sched < model->scheds.len; b.sched++)
		build_history(&b);
	add_slow_calls(&b);
	vec_free(&b.unfinished.list);
	vec_free(&b.resets.list);
	vec_free(&b.hangs.list);
}

void ring_histories_free(struct ring_histories *histories)
{
	free(histories->of_sched);
	free(histories->rivals);
	map_free(&histories->slow_calls);
	vec_free(&histories->spans);
}

u32 ring_histories_find(const struct ring_histories *histories, u32 sched, s64 time)
{
	const struct ring_history *history = &histories->of_sched[sched];

	return bisect(i, history->first, history->first + history->count - 1,
		      histories->spans.at[i].from >= time);
}
