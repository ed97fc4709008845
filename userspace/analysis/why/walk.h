/* SPDX-License-Identifier: GPL-2.0 */
/* A path that is being built, backwards in time. Private to analysis/. */
#ifndef ANALYSIS_WALK_H
#define ANALYSIS_WALK_H

#include "analysis/frames/frame.h"
#include "analysis/why/path.h"
#include "analysis/why/task_index.h"

struct walk {
	const struct paths *paths;
	const struct model *model;
	const struct task_index *tasks;
	struct path *path;
	s64 time;		/* all later time is explained already */
	/* If set, this takes the time in which a job was ready and waited for its scheduler. */
	void (*take_scheduler)(struct walk *walk, s64 from, struct segment what);
};

static inline struct segment segment_of(enum cause cause, enum detail detail)
{
	return (struct segment){
		.job = NONE, .task = NONE, .waiter = NONE, .fence = NONE,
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
