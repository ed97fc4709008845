/* SPDX-License-Identifier: GPL-2.0 */
/* A path under construction, which grows back in time. For analysis/ alone. */
#ifndef ANALYSIS_WALK_H
#define ANALYSIS_WALK_H

#include "analysis/frames/frame.h"
#include "analysis/why/path.h"

struct walk {
	const struct paths *paths;
	const struct model *model;
	struct path *path;
	s64 time;		/* everything later is explained */
	int err;
};

static inline struct segment segment_of(enum cause cause, enum detail detail)
{
	return (struct segment){
		.job = NONE, .task = NONE, .waiter = NONE, .fence = NONE,
		.cause = cause, .detail = detail, .cpu = CPU_UNKNOWN,
	};
}

void walk_begin(struct walk *walk, struct path *path, const struct paths *paths, s64 from, s64 to);
/* Gives the time back to @from, if there is any, to @what. */
void walk_take(struct walk *walk, s64 from, struct segment what);
/* Follows steps from the end of @job back to @floor. Returns the job at whose queueing they end. */
u32 walk_job(struct walk *walk, u32 job, s64 floor);
/* Calls what is left unknown, and puts the segments in order. Returns 0 or -ENOMEM. */
int walk_end(struct walk *walk, enum detail detail);

/* The path of a frame, through tasks as well as jobs. Returns 0 or -ENOMEM. */
int path_of_frame(struct path *path, const struct paths *paths, const struct frame *frame);

#endif
