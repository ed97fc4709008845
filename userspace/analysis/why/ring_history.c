// SPDX-License-Identifier: GPL-2.0
/* A ring's history is built backwards, one interval between two completions at a time. */
#include "analysis/why/ring_history.h"

/* One job is checked against this many timeouts, and one timeout against this many jobs. */
#define MAX_LOOKS	32
#define PREFETCH_AHEAD	16

/* What one scheduler's spans have yet to cover, oldest first. */
struct backlog {
	VEC(const struct job *) finished, unfinished;
	VEC(const struct timeout *) hangs;
};

struct history_builder {
	const struct model *model;
	struct ring_histories *histories;
	struct backlog *backlogs;	/* by scheduler */
	u32 sched;
	s64 until;		/* all later time has a span already */
};

static const struct ring_span idle_span = { .job = NONE, .idle = true };
static const struct ring_span lost_span = { .job = NONE, .detail = DETAIL_LOST };

static const struct ring *sched_ring(const struct model *model, u32 sched)
{
	return &model->rings.at[model->scheds.at[sched].ring];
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

/* An unfinished job is still in run_job if the trace shows that call return for other jobs. */
static s64 slow_call_end(const struct model *model, const struct job *job)
{
	bool inside = job->flags & JOB_OPEN && !time_known(job->returned) && job->sched != NONE &&
		      model->scheds.at[job->sched].shows_returns;
	s64 end = inside ? model->end : job->returned;

	/* The GPU can start before run_job returns, so a short call is not seen to delay it. */
	return time_between(job->run, end) >= SKEW_NS ? end : TIME_UNKNOWN;
}

/* Pushes @job's time from @from on, which may begin inside run_job or before its measured start. */
static void push_running(struct history_builder *b, const struct job *job, s64 from)
{
	struct ring_span span = job_span(b, job);

	if (job->flags & JOB_MEASURED && job->start - SKEW_NS > from) {
		push(b, job->start, span);
		span.cause = CAUSE_DEVICE;
	}
	push(b, max(from, slow_call_end(b->model, job)), span);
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

	if ((ran_behind_unseen(job, in->from) || job_may_follow_lost(b->model, job, in->from)) &&
	    !(job->flags & JOB_DEVICE_TIME)) {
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

/* Whether a job succeeded on the ring's device in the middle half of @from..@to. */
static bool device_worked(const struct history_builder *b, s64 from, s64 to)
{
	const struct model *model = b->model;
	const struct job_list *ends = &model->completions;
	s64 margin = (to - from) / 4;
	u32 first = bisect(i, 0, ends->len, model->jobs.at[ends->at[i]].done < from + margin);

	for (u32 i = first; i < min(ends->len, first + MAX_LOOKS); i++) {
		const struct job *job = &model->jobs.at[ends->at[i]];

		if (job->done < to - margin && job_state(job) == JOB_STATE_DONE &&
		    job->sched != NONE && !(job->flags & JOB_TIMED_OUT) &&
		    sched_ring(model, job->sched)->dev == sched_ring(model, b->sched)->dev)
			return true;
	}
	return false;
}

/*
 * No event says whether a timeout's handler stopped other rings. It did stop this one if the driver
 * always does that, or if @job, its next to end, failed meanwhile. It also did if that job stood
 * still while the whole device did, and went on sooner after the handler's @end than it had stood.
 */
static bool reset_held_up(const struct history_builder *b, const struct timeout *reset, s64 end,
			  const struct job *job)
{
	s64 from = reset->from, until;

	if (sched_ring(b->model, b->sched)->gpu->resets_device && (reset->hang || reset->fault))
		return true;
	if (!job)
		return !time_known(reset->to);
	if (job->done >= from && job->done <= end && (job->error || job->flags & JOB_DROPPED))
		return true;
	if (job->run < from ? job->done < end : !time_known(job->queued))
		return false;
	until = job->run < from ? job->done : job->run;
	from = max(from, max(job->ready, job->queued));
	return until - from > SKEW_NS && until - end < end - from &&
	       !device_worked(b, from, min(until, end));
}

/* Pushes what the ring did from @floor on, and other rings' resets that stopped it. */
static void push_work(struct history_builder *b, const struct interval *in, s64 floor)
{
	const struct model *model = b->model;
	const struct job *job = in->unfinished ?: in->job;
	u32 count = model->timeouts.len ? vec_count_until(&model->timeouts, from, b->until - 1) : 0;

	for (u32 i = count; i-- && count - i <= MAX_LOOKS;) {
		const struct timeout *reset = &model->timeouts.at[i];
		s64 end = time_known(reset->to) ? reset->to :
			  min(model_gapless_until(model, GAP_JOBS, reset->from), model->end);

		if (end <= floor || reset->sched == b->sched || reset->job == NONE ||
		    (reset->early && !reset->fault) ||
		    sched_ring(model, reset->sched)->dev != sched_ring(model, b->sched)->dev ||
		    !reset_held_up(b, reset, end, job))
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
	for (struct backlog *backlog = &b->backlogs[b->sched]; backlog->hangs.len;
	     backlog->hangs.len--) {
		const struct timeout *timeout = backlog->hangs.at[backlog->hangs.len - 1];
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
	struct backlog *backlog = &b->backlogs[b->sched];
	const struct job *oldest = NULL;

	for (; backlog->unfinished.len; backlog->unfinished.len--) {
		const struct job *job = backlog->unfinished.at[backlog->unfinished.len - 1];

		if (job->run < since)
			break;
		if (job->flags & JOB_OPEN || job->run >= gapless_since(b))
			oldest = job;
	}
	return oldest;
}

/* A ring's jobs are scattered and each leads to the next, so the CPU cannot foresee them. */
static void prefetch_finished(struct backlog *backlog)
{
	const struct job *ahead;

	if (backlog->finished.len <= PREFETCH_AHEAD)
		return;
	ahead = backlog->finished.at[--backlog->finished.len - PREFETCH_AHEAD];
	__builtin_prefetch(&ahead->queued);
	__builtin_prefetch(&ahead->ring_prev);
	__builtin_prefetch(&ahead->flags);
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
		const struct job *prev = vec_get(&model->jobs, index);

		prefetch_finished(&b->backlogs[b->sched]);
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
		s64 end = slow_call_end(b->model, job);
		u32 index = job - b->model->jobs.at;

		if (!time_known(end) || !(job->flags & JOB_DEVICE_TIME))
			continue;
		map_set(&b->histories->slow_calls, index, 0, b->histories->spans.len);
		b->until = TIME_MAX + 1;
		push(b, end, idle_span);
		push(b, 0, (struct ring_span){ .job = index, .cause = CAUSE_DRIVER });
	}
}

void ring_histories_build(struct ring_histories *histories, const struct model *model)
{
	struct history_builder b = { .model = model, .histories = histories };

	histories->of_sched = xcalloc(model->scheds.len, sizeof(*histories->of_sched));
	histories->rivals = engines_find_rivals(model);
	b.backlogs = xcalloc(model->scheds.len, sizeof(*b.backlogs));
	for (u32 i = 0; i < model->runs.len; i++) {
		const struct job *job = job_of_list(model, &model->runs, i);

		if (job->sched != NONE)
			vec_push(time_known(job->done) ? &b.backlogs[job->sched].finished :
							 &b.backlogs[job->sched].unfinished, job);
	}
	vec_for_each(timeout, &model->timeouts)
		if (timeout->hang || timeout->fault)
			vec_push(&b.backlogs[timeout->sched].hangs, timeout);
	for (b.sched = 0; b.sched < model->scheds.len; b.sched++) {
		build_history(&b);
		vec_free(&b.backlogs[b.sched].finished);
		vec_free(&b.backlogs[b.sched].unfinished);
		vec_free(&b.backlogs[b.sched].hangs);
	}
	add_slow_calls(&b);
	free(b.backlogs);
}
