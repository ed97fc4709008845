// SPDX-License-Identifier: GPL-2.0
/*
 * A frame's path goes from a job to the task that queued it, and from a sleeping task to the task
 * or job that woke it. The waker explains only the time for which the sleeper slept.
 */
#include <linux/gpuline.h>

#include "analysis/locks/locks.h"
#include "analysis/why/walk.h"

/* Only a damaged trace makes the walk move between this many tasks at one instant. */
#define MAX_EMPTY_STEPS	256

/* A wait for a lock or a fence that touches the frame. */
struct wait {
	u32 task;
	u32 index;		/* in model.locks.waits, or model.fence_waits */
	s64 from, to;
};

struct waits {
	VEC(struct wait) list;	/* by task, then by start */
};

struct sleeper {
	u32 task;
	s64 since;
};

struct frame_walk {
	struct walk walk;
	struct waits locks, fences;
	VEC(struct sleeper) sleepers;	/* each waits for the next, and the last for @task */
	u32 task;		/* whose time is next to explain, or NONE */
};

static int wait_order(const void *a, const void *b)
{
	const struct wait *x = a, *y = b;

	return compare(x->task, y->task) ?: compare(x->from, y->from) ?:
	       compare(x->index, y->index);
}

static void wait_add(struct frame_walk *fw, struct waits *waits, struct wait wait)
{
	const struct path *path = fw->walk.path;

	if (wait.task != NONE && wait.to > max(wait.from, path->from) && wait.from < path->to)
		vec_push(&waits->list, wait);
}

static void lock_add(struct frame_walk *fw, const struct lock_wait *lock)
{
	u32 index = lock - fw->walk.model->locks.waits.at;

	if (!(lock->flags & (GPULINE_LOCK_NESTED | GPULINE_LOCK_IRQ)))
		wait_add(fw, &fw->locks, (struct wait){ lock->task, index, lock->from, lock->to });
}

static void find_waits(struct frame_walk *fw)
{
	const struct model *model = fw->walk.model;
	const struct lock_filter all = LOCK_FILTER_ALL;
	struct pending pending = {};

	pending_find(&pending, model, &all);
	vec_for_each(lock, &pending)
		lock_add(fw, *lock);
	vec_free(&pending);
	vec_for_each(lock, &model->locks.waits)
		if (!lock->pending)
			lock_add(fw, lock);
	for (u32 i = 0; i < model->fence_waits.len; i++) {
		const struct fence_wait *wait = &model->fence_waits.at[i];
		s64 to = wait->open ? model->end : wait->to;

		wait_add(fw, &fw->fences, (struct wait){ wait->task, i, wait->from, to });
	}
	vec_sort(&fw->locks.list, wait_order);
	vec_sort(&fw->fences.list, wait_order);
}

/* The current task's last wait that began before the current time, or NULL. */
static const struct wait *latest_wait(const struct frame_walk *fw, const struct waits *waits)
{
	const struct wait *at = waits->list.at;
	u32 count = bisect(i, 0, waits->list.len, (compare(at[i].task, fw->task) ?:
						   compare(at[i].from, fw->walk.time)) < 0);

	return count && at[count - 1].task == fw->task ? &at[count - 1] : NULL;
}

/* Returns the wait that the task is in. If there is none, raises @from to the last one's end. */
static const struct wait *current_wait(const struct frame_walk *fw, const struct waits *waits,
				       s64 *from)
{
	const struct wait *wait = latest_wait(fw, waits);

	if (wait && wait->to >= fw->walk.time)
		return wait;
	if (wait)
		*from = max(*from, wait->to);
	return NULL;
}

static const struct sleeper *last_sleeper(const struct frame_walk *fw)
{
	return fw->sleepers.len ? &fw->sleepers.at[fw->sleepers.len - 1] : NULL;
}

/* How far back the current task's time counts. */
static s64 task_floor(const struct frame_walk *fw)
{
	return fw->sleepers.len ? last_sleeper(fw)->since : fw->walk.path->from;
}

static struct segment task_segment(const struct frame_walk *fw, enum cause cause,
				   enum detail detail)
{
	struct segment what = segment_of(cause, detail);

	what.task = fw->task;
	if (fw->sleepers.len && cause != CAUSE_UNKNOWN)
		what.waiter = last_sleeper(fw)->task;
	return what;
}

static void follow_waker(struct frame_walk *fw, u32 waker, s64 since)
{
	vec_push(&fw->sleepers, (struct sleeper){ fw->task, since });
	fw->task = waker;
}

/* Returns the task that queued the job at which the steps end. */
static u32 take_job(struct frame_walk *fw, u32 job)
{
	return fw->walk.model->jobs.at[walk_job(&fw->walk, job, task_floor(fw))].task;
}

/* The current task has waited for @job from @since, which may be long after that was queued. */
static void follow_job(struct frame_walk *fw, u32 job, s64 since)
{
	const struct task *tasks = fw->walk.model->tasks.at;
	u32 submitter = take_job(fw, job);

	if (submitter != NONE && tasks[submitter].process == tasks[fw->task].process)
		fw->task = submitter;
	else if (fw->walk.time > since)
		follow_waker(fw, submitter, since);
}

static void follow_fence(struct frame_walk *fw, u32 index, s64 since)
{
	const struct fence *fence = &fw->walk.model->fences.at[index];
	struct segment what = segment_of(CAUSE_FENCE, DETAIL_NONE);

	if (fence->job != NONE) {
		follow_job(fw, fence->job, since);
		return;
	}
	what.fence = index;
	what.task = fence->signaler;
	walk_take(&fw->walk, since, what);
}

/* Whether the end of @fence is what ended a wait for it at the current time. */
static bool fence_explains(const struct frame_walk *fw, u32 index, s64 from)
{
	const struct model *model = fw->walk.model;
	u32 job = model->fences.at[index].job;

	return job == NONE || (job_last_seen(model, &model->jobs.at[job]) > from &&
			       job_first_seen(&model->jobs.at[job]) < fw->walk.time);
}

/* Follows the dma_fence_wait() that the task is in. If there is none, raises @from likewise. */
static bool follow_fence_wait(struct frame_walk *fw, s64 *from)
{
	const struct wait *wait = current_wait(fw, &fw->fences, from);
	u32 fence = wait ? fw->walk.model->fence_waits.at[wait->index].fence : NONE;

	if (fence == NONE || !fence_explains(fw, fence, max(*from, wait->from)))
		return false;
	follow_fence(fw, fence, max(*from, wait->from));
	return true;
}

/* @next is the slice that ends the sleep, or NULL. */
static void explain_sleep(struct frame_walk *fw, s64 from, const struct slice *next)
{
	enum wake_cause wake = next ? next->wake : WAKE_NONE;
	enum detail detail = DETAIL_NONE;

	if (follow_fence_wait(fw, &from))
		return;
	if (wake == WAKE_TASK && next->by != NONE && next->by != fw->task) {
		follow_waker(fw, next->by, from);
		return;
	}
	if (wake == WAKE_JOB &&
	    job_first_seen(&fw->walk.model->jobs.at[next->by]) < fw->walk.time) {
		follow_job(fw, next->by, from);
		return;
	}
	if (wake == WAKE_FENCE && fence_explains(fw, next->by, from)) {
		follow_fence(fw, next->by, from);
		return;
	}
	if (wake == WAKE_IRQ)
		detail = DETAIL_INTERRUPT;
	else if (wake == WAKE_VBLANK)
		detail = DETAIL_VBLANK;
	walk_take(&fw->walk, from, task_segment(fw, CAUSE_SLEEP, detail));
}

static void explain_runnable(struct frame_walk *fw, s64 from, s16 cpu)
{
	const struct model *model = fw->walk.model;
	struct segment what = task_segment(fw, CAUSE_CPU, DETAIL_NONE);

	if (cpu >= 0 && (u32)cpu < model->cpus.len) {
		const struct cpu *on = &model->cpus.at[cpu];
		u32 count = vec_count_until(&on->switches, from, fw->walk.time - 1);

		what.cpu = cpu;
		if (count) {
			const struct cpu_switch *last = &on->switches.at[count - 1];

			what.rival = last->task == fw->task ? NONE : last->task;
			from = max(from, last->from);
		}
	}
	walk_take(&fw->walk, from, what);
}

static void explain_running(struct frame_walk *fw, s64 from, s16 cpu)
{
	const struct trace_info *info = fw->walk.model->info;
	struct segment what = task_segment(fw, CAUSE_RUNNING, DETAIL_NONE);

	what.cpu = cpu;
	if (cpu >= 0 && (u32)cpu < info->cpus.len && info->cpus.at[cpu].little)
		what.detail = DETAIL_LITTLE_CORE;
	walk_take(&fw->walk, from, what);
}

/* The task's state just before the current time, or NULL if the trace does not show it. */
static const struct slice *known_slice(const struct frame_walk *fw, s64 *from)
{
	const struct model *model = fw->walk.model;
	const struct slice *slice = task_slice_at(&model->tasks.at[fw->task], fw->walk.time - 1);

	if (!slice)
		return NULL;
	*from = max(*from, slice->from);
	if (slice->state == TASK_UNKNOWN || slice->state == TASK_DEAD ||
	    model_has_gap(model, GAP_CPU, slice->from, fw->walk.time))
		return NULL;
	return slice;
}

/* Explains one state of the current task, or moves on to what the task waited for. */
static void explain_task(struct frame_walk *fw)
{
	const struct task *task = &fw->walk.model->tasks.at[fw->task];
	s64 from = task_floor(fw);
	const struct wait *lock = current_wait(fw, &fw->locks, &from);
	const struct slice *slice = known_slice(fw, &from);

	/* Once a lock's waiter is woken, it waits for a CPU and no longer for the lock. */
	if (slice && slice->state == TASK_RUNNABLE) {
		explain_runnable(fw, from, slice->cpu);
	} else if (lock) {
		struct segment what = task_segment(fw, CAUSE_LOCK, DETAIL_NONE);

		what.lock_wait = lock->index;
		walk_take(&fw->walk, max(from, lock->from), what);
	} else if (!slice) {
		if (!follow_fence_wait(fw, &from))
			walk_take(&fw->walk, from,
				  task_segment(fw, CAUSE_UNKNOWN, DETAIL_NO_SWITCHES));
	} else if (slice->state == TASK_RUNNING) {
		explain_running(fw, from, slice->cpu);
	} else {
		explain_sleep(fw, from,
			      slice + 1 < task->slices.at + task->slices.len ? slice + 1 : NULL);
	}
}

static void explain_tasks(struct frame_walk *fw)
{
	struct walk *walk = &fw->walk;
	u32 empty_steps = 0;

	while (walk->time > walk->path->from) {
		s64 before = walk->time;

		if (walk->time <= task_floor(fw)) {
			fw->task = last_sleeper(fw)->task;
			fw->sleepers.len--;
			continue;
		}
		if (fw->task == NONE || empty_steps > MAX_EMPTY_STEPS)
			walk_take(walk, task_floor(fw), segment_of(CAUSE_UNKNOWN, DETAIL_LOST));
		else
			explain_task(fw);
		empty_steps = walk->time == before ? empty_steps + 1 : 0;
	}
}

void path_of_frame(struct path *path, const struct paths *paths, const struct frame *frame)
{
	const struct model *model = paths_model(paths);
	struct frame_walk fw = { .task = NONE };

	walk_begin(&fw.walk, path, paths, frame->from, frame->end);
	find_waits(&fw);
	if (frame->last_job != NONE &&
	    job_last_seen(model, &model->jobs.at[frame->last_job]) >= frame->end)
		fw.task = take_job(&fw, frame->last_job);
	else if (frame->marker != NONE)
		fw.task = model->markers.at[frame->marker].task;
	explain_tasks(&fw);

	vec_free(&fw.locks.list);
	vec_free(&fw.fences.list);
	vec_free(&fw.sleepers);
	walk_end(&fw.walk, DETAIL_LOST);
}
