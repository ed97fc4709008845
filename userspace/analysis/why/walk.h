/* SPDX-License-Identifier: GPL-2.0 */
/* What it takes to build a path, backwards in time. Private to analysis/. */
#ifndef ANALYSIS_WALK_H
#define ANALYSIS_WALK_H

#include "analysis/frames/frame.h"
#include "analysis/why/path.h"
#include "analysis/why/ring_history.h"

/* last_wait.c finds the last thing that a job waited for before it was ready. */
enum last_wait_kind {
	WAITED_NONE,		/* it was ready when it was queued */
	WAITED_JOB_DONE,		/* @on is a job */
	WAITED_JOB_RUN,		/* @on is a job, which only had to run */
	WAITED_FENCE,		/* @on is in model.fences */
	WAITED_UNKNOWN,		/* @on is the fence with no known end, or NONE */
};

struct last_wait {
	s64 until;		/* always known, and no later than job_released() */
	u32 on;
	u8 kind;
	u8 detail;		/* enum detail, for WAITED_UNKNOWN */
	bool perhaps_longer;	/* the trace does not list all its dependencies */
};

struct last_wait last_wait_of(const struct model *model, const struct job *job);

/* Returns when the job left the scheduler's queue, or else when it was last seen. */
static inline s64 job_released(const struct model *model, const struct job *job)
{
	return time_known(job->run) ? job->run : job_last_seen(model, job);
}

/* task_index.c finds what a task was waiting for, or a process had on the GPU, at a time. */
struct task_span {
	u32 task;
	u32 index;
	s64 from, to;
};

/* Sorted by task, then by start. */
struct task_spans {
	VEC(struct task_span) list;
};

void task_index_build(struct paths *paths);
/* Returns the last span of @task that began before @time, or NULL. */
const struct task_span *task_span_before(const struct task_spans *spans, u32 task, s64 time);

struct paths {
	const struct model *model;
	struct ring_histories histories;
	struct task_spans locks;	/* of model.locks.waits */
	struct task_spans fences;	/* of model.fence_waits */
	/* Of model.jobs, by process, from their end. Only for those that have inferred flips. */
	struct task_spans jobs;
	struct last_wait *waits;	/* by job */
	u32 first_span;		/* the step number of the first ring span */
};

struct walk {
	const struct paths *paths;
	const struct model *model;
	struct path *path;
	s64 time;		/* all later time is explained already */
	u32 lock_wait;		/* the path has gone from this wait into its holder; or NONE */
	/* If set, this takes the time in which a job was ready and waited for its scheduler. */
	void (*take_scheduler)(struct walk *walk, s64 from, struct segment what);
};

static inline struct segment segment_of(enum cause cause, enum detail detail)
{
	return (struct segment){
		.job = NONE, .task = NONE, .waiter = NONE, .lock_wait = NONE, .fence = NONE,
		.cause = cause, .detail = detail, .cpu = CPU_UNKNOWN,
	};
}

void walk_begin(struct walk *walk, struct path *path, const struct paths *paths, s64 from, s64 to);
/* Charges the time from @from to walk->time, if there is any, to @what. */
void walk_take(struct walk *walk, s64 from, struct segment what);
/* Follows the steps from the end of @job back to @floor. Returns the last job that they reach. */
u32 walk_job(struct walk *walk, u32 job, s64 floor);
/* Marks the remaining time as unknown, and puts the segments in time order. */
void walk_end(struct walk *walk, enum detail detail);

/*
 * Returns the job of another process, finished after @since, whose result @job used, as a
 * compositor's job uses a client's buffer; or NONE. Of several, it is the last to finish.
 */
u32 job_source(const struct model *model, const struct job *job, s64 since);
/* Fills in the path of a frame, which goes through tasks as well as jobs. */
void path_of_frame(struct path *path, const struct paths *paths, const struct frame *frame);

#endif
