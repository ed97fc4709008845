/* SPDX-License-Identifier: GPL-2.0 */
/*
 * How evenly frames came, and how many vblanks they missed. Work misses a vblank if it is under
 * way then, and takes longer in all than one refresh.
 */
#ifndef ANALYSIS_PACING_H
#define ANALYSIS_PACING_H

#include "analysis/frames/frame.h"
#include "analysis/percentiles.h"

/* The frames of one process whose names differ only in numbers. */
struct series {
	u32 client;		/* or NONE */
	u32 name;		/* in pacing.names, with '*' for each number */
	struct percentiles time;	/* from a frame's start to its end */
	struct percentiles interval;	/* from one frame's end to the next's */
	s64 slowest_at;
	s64 missed;		/* vblanks of the busiest CRTC with no new frame; -1 if unknown */
};

struct crtc {
	u32 number;
	u32 vblanks;
	struct percentiles period;
	u64 unseen;		/* by which the count jumped: vblanks were off, or events lost */
	s64 missed;		/* by jobs of clients that keep pace with it; -1 if none does */
};

struct pacing {
	const struct model *model;
	struct names *names;
	VEC(struct series) series;	/* those with the most frames first */
	VEC(struct crtc) crtcs;		/* by number */
};

/* For a model with EVENTS_FRAMES. */
void pacing_compute(struct pacing *pacing, const struct model *model, const struct filter *filter);
void pacing_free(struct pacing *pacing);

#endif
