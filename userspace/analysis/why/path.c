// SPDX-License-Identifier: GPL-2.0
/*
 * A job's critical path. From done back to ready, the time is charged to whatever its ring was
 * doing. Earlier time is charged to what the job waited for last; if that is a job, the same rule
 * applies to it.
 *
 * The walk never continues into the past of a job that was only ahead on the ring. On a ring that
 * is always busy, that would blame other clients for every dependency.
 */
#include "analysis/why/walk.h"

enum stage {
	STAGE_DONE,		/* back to run */
	STAGE_RUN,		/* back to ready */
	STAGE_BLOCKED,		/* back to queued, if no other job explains that time */
	STAGES
};

struct paths *paths_new(const struct model *model)
{
	struct paths *paths = xcalloc(1, sizeof(*paths));

	paths->model = model;
	paths->first_span = model->jobs.len * STAGES;
	paths->waits = xcalloc(model->jobs.len, sizeof(*paths->waits));
	ring_histories_build(&paths->histories, model);
	task_index_build(paths);
	if ((u64)model->jobs.len * STAGES + paths->histories.spans.len >= NONE)
		out_of_memory();
	for (u32 i = 0; i < model->jobs.len; i++)
		paths->waits[i] = last_wait_of(model, &model->jobs.at[i]);
	return paths;
}

void paths_free(struct paths *paths)
{
	if (!paths)
		return;
	free(paths->histories.of_sched);
	free(paths->histories.rivals);
	map_free(&paths->histories.slow_calls);
	vec_free(&paths->histories.spans);
	vec_free(&paths->locks.list);
	vec_free(&paths->fences.list);
	vec_free(&paths->jobs.list);
	free(paths->waits);
	free(paths);
}

u32 path_step_count(const struct paths *paths)
{
	return paths->first_span + paths->histories.spans.len;
}

static u32 step_id(u32 job, enum stage stage)
{
	return job * STAGES + stage;
}

u32 path_first_step(u32 job)
{
	return step_id(job, STAGE_DONE);
}

static struct path_step step_new(u32 job, s64 from, enum cause cause, u32 next)
{
	return (struct path_step){
		.from = from, .next = next, .via = NONE, .job = job, .fence = NONE, .cause = cause,
	};
}

static struct path_step step_unknown(struct path_step step, enum detail detail)
{
	step.via = NONE;
	step.cause = CAUSE_UNKNOWN;
	step.detail = detail;
	return step;
}

static struct path_step span_step(const struct paths *paths, u32 id)
{
	const struct ring_span *span = &paths->histories.spans.at[id - paths->first_span];
	struct path_step step = step_new(span->job, span->from, span->cause,
					 span->from ? id + 1 : NONE);

	step.detail = span->detail;
	step.idle = span->idle;
	return step;
}

/* Returns the step of the ring span that holds the moment before @time on @job's ring. */
static u32 ring_step_at(const struct paths *paths, const struct job *job, s64 time)
{
	const struct ring_history *history = &paths->histories.of_sched[job->sched];

	return paths->first_span + bisect(i, history->first, history->first + history->count - 1,
					  paths->histories.spans.at[i].from >= time);
}

/* A step may lead only to a job that was ready earlier, so a damaged trace cannot form a loop. */
static bool leads_back(const struct paths *paths, u32 job, u32 other)
{
	return (compare(paths->waits[other].until, paths->waits[job].until) ?:
		compare(other, job)) < 0;
}

static u32 before_ready(const struct paths *paths, u32 job)
{
	const struct last_wait *wait = &paths->waits[job];

	if (wait->kind == WAITED_NONE)
		return NONE;
	if (wait->kind == WAITED_JOB_DONE && leads_back(paths, job, wait->on))
		return step_id(wait->on, STAGE_DONE);
	if (wait->kind == WAITED_JOB_RUN && leads_back(paths, job, wait->on))
		return step_id(wait->on, STAGE_RUN);
	return step_id(job, STAGE_BLOCKED);
}

static struct path_step blocked_step(const struct paths *paths, u32 index)
{
	const struct job *job = &paths->model->jobs.at[index];
	const struct last_wait *wait = &paths->waits[index];
	struct path_step step = step_new(index, max(job->queued, 0), CAUSE_FENCE, NONE);

	if (wait->kind != WAITED_FENCE && wait->kind != WAITED_UNKNOWN)
		return step_unknown(step, DETAIL_CYCLE);
	step.fence = wait->on;
	return wait->kind == WAITED_FENCE ? step : step_unknown(step, wait->detail);
}

/*
 * Where jobs overlap inside the GPU, they delay a ready job only by using up the scheduler's
 * credits. Without credits in the trace, a completion just before the job's run is the sign of
 * that.
 */
static bool lacked_credits(const struct paths *paths, const struct job *job, s64 ready)
{
	u32 limit = paths->model->scheds.at[job->sched].credit_limit;

	if (paths->histories.of_sched[job->sched].hangs || !time_known(job->run))
		return true;
	if (limit && job->in_flight)
		return job->in_flight + job->credits > limit;
	return span_step(paths, ring_step_at(paths, job, job->run)).from > ready;
}

static struct path_step run_step(const struct paths *paths, u32 index, s64 time)
{
	const struct model *model = paths->model;
	const struct job *job = &model->jobs.at[index];
	const struct last_wait *wait = &paths->waits[index];
	struct path_step step = step_new(index, wait->until, CAUSE_SCHEDULER,
					 before_ready(paths, index));

	if (job->sched == NONE)
		return step_unknown(step, DETAIL_LOST);
	if (wait->perhaps_longer)
		step = step_unknown(step, job->flags & JOB_DEPS_CUT ? DETAIL_DEPS_CUT :
								      DETAIL_NO_DEPS);
	if (job->flags & JOB_DEVICE_TIME && !lacked_credits(paths, job, wait->until))
		return step;
	if (model->rings.at[job_ring(model, job)].mode == RING_AMBIGUOUS)
		return step_unknown(step, DETAIL_AMBIGUOUS);
	step.via = ring_step_at(paths, job, time);
	return step;
}

static struct path_step done_step(const struct paths *paths, u32 index, s64 time)
{
	const struct job *job = &paths->model->jobs.at[index];
	struct path_step step = step_new(index, job->run, CAUSE_SCHEDULER,
					 step_id(index, STAGE_RUN));

	if (!(job->flags & JOB_RAN) && !time_known(job->run))
		return run_step(paths, index, time);
	if (job->sched == NONE) {
		step.from = max(job->run, 0);
		return step_unknown(step, DETAIL_LOST);
	}
	if (!time_known(job->run)) {
		struct path_step last = span_step(paths, ring_step_at(paths, job, time));

		/* Its run is missing, so only its own span on the ring is known. */
		step.from = last.job == index ? last.from : TIME_MAX;
		step.cause = last.cause;
		step.next = step_id(index, STAGE_BLOCKED);
		return step;
	}

	if (job->flags & JOB_DEVICE_TIME && !paths->histories.of_sched[job->sched].hangs) {
		u32 call = map_get(&paths->histories.slow_calls, index, 0);

		step.cause = CAUSE_DEVICE;
		step.via = call == NONE ? NONE : paths->first_span + call;
		return step;
	}
	if (job->flags & JOB_HUNG)
		step.cause = CAUSE_TIMEOUT;
	else if (job->flags & JOB_DEVICE_TIME)
		step.cause = CAUSE_DEVICE;
	else if (!paths->waits[index].perhaps_longer)
		return run_step(paths, index, time);	/* the ring's spans cover both stages */
	step.via = ring_step_at(paths, job, time);
	return step;
}

/* @time is how far back the walk has come, so that it can skip the ring's later spans. */
static struct path_step step_at(const struct paths *paths, u32 id, s64 time)
{
	const struct model *model = paths->model;
	u32 job = id / STAGES;

	if (id >= paths->first_span)
		return span_step(paths, id);
	switch (id % STAGES) {
	case STAGE_DONE:
		return done_step(paths, job, min(time, job_last_seen(model, &model->jobs.at[job])));
	case STAGE_RUN:
		return run_step(paths, job, min(time, job_released(model, &model->jobs.at[job])));
	default:
		return blocked_step(paths, job);
	}
}

struct path_step path_step(const struct paths *paths, u32 id)
{
	return step_at(paths, id, TIME_MAX);
}

void walk_begin(struct walk *walk, struct path *path, const struct paths *paths, s64 from, s64 to)
{
	path->from = from;
	path->to = max(from, to);
	path->segments.len = 0;
	*walk = (struct walk){ paths, paths->model, path, path->to, NONE };
}

static bool same_subject(const struct segment *a, const struct segment *b)
{
	return a->job == b->job && a->cause == b->cause && a->detail == b->detail &&
	       a->task == b->task && a->waiter == b->waiter && a->fence == b->fence &&
	       a->cpu == b->cpu && a->lock_wait == b->lock_wait;
}

void walk_take(struct walk *walk, s64 from, struct segment what)
{
	struct path *path = walk->path;
	u32 count = path->segments.len;

	what.from = max(from, path->from);
	what.to = walk->time;
	if (what.cause != CAUSE_LOCK)
		what.lock_wait = walk->lock_wait;
	if (what.from >= what.to)
		return;
	walk->time = what.from;

	if (count && same_subject(&path->segments.at[count - 1], &what))
		path->segments.at[count - 1].from = what.from;
	else
		vec_push(&path->segments, what);
}

static void take_step(struct walk *walk, s64 from, const struct path_step *step, u32 waiter)
{
	const u32 *rivals = walk->paths->histories.rivals;
	const struct model *model = walk->model;
	struct segment what = segment_of(step->cause, step->detail);

	if (from >= walk->time)
		return;
	what.job = step->job;
	what.waiter = waiter;
	what.fence = step->fence;
	if (step->cause == CAUSE_FENCE)
		what.task = model->fences.at[step->fence].signaler;
	else if (step->cause != CAUSE_UNKNOWN)
		what.task = job_client(model, &model->jobs.at[step->job]);
	if (step->cause == CAUSE_DEVICE && rivals && rivals[step->job] != NONE)
		what.rival = job_client(model, &model->jobs.at[rivals[step->job]]);
	if (step->cause == CAUSE_SCHEDULER && walk->take_scheduler)
		walk->take_scheduler(walk, from, what);
	else
		walk_take(walk, from, what);
}

u32 walk_job(struct walk *walk, u32 job, s64 floor)
{
	struct path_step step = { .next = path_first_step(job), .job = job };

	floor = max(floor, walk->path->from);
	while (step.next != NONE && walk->time > floor) {
		struct path_step span;
		s64 until;

		step = step_at(walk->paths, step.next, walk->time);
		until = max(step.from, floor);
		for (u32 via = step.via; via != NONE && walk->time > until; via = span.next) {
			span = span_step(walk->paths, via);
			take_step(walk, max(span.from, until), span.idle ? &step : &span, step.job);
		}
		take_step(walk, until, &step, step.job);
	}
	return step.job;
}

void walk_end(struct walk *walk, enum detail detail)
{
	struct path *path = walk->path;

	walk_take(walk, path->from, segment_of(CAUSE_UNKNOWN, detail));
	for (u32 i = 0; i < path->segments.len / 2; i++) {
		struct segment *other = &path->segments.at[path->segments.len - 1 - i];
		struct segment swapped = *other;

		*other = path->segments.at[i];
		path->segments.at[i] = swapped;
	}
}

void path_of_job(struct path *path, const struct paths *paths, u32 index)
{
	const struct job *job = &paths->model->jobs.at[index];
	struct walk walk;

	walk_begin(&walk, path, paths, job->seen, job_last_seen(paths->model, job));
	walk_job(&walk, index, path->from);
	walk_end(&walk, DETAIL_NOT_QUEUED);
}
