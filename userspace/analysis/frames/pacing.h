/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics of marked frames and of vblanks, and how many vblanks passed during stutters. */
#ifndef ANALYSIS_PACING_H
#define ANALYSIS_PACING_H

#include "analysis/frames/stream.h"

/* The marked frames of one process whose names differ only in numbers. */
struct series {
	u32 client;		/* or NONE */
	u32 name;		/* in pacing.names, with '*' for each number */
	struct percentiles time;	/* from a frame's start to its end */
	struct percentiles interval;	/* from one frame's end to the next's */
	s64 slowest_at;
	s64 missed;		/* vblanks of the busiest CRTC; -1 if unknown */
};

struct refresh {
	const struct crtc *crtc;
	u32 vblanks;
	struct percentiles period;
	u64 unseen;		/* by which the count jumped: vblanks were off, or events lost */
	s64 missed;		/* -1 if nothing draws */
};

struct pacing {
	const struct model *model;
	struct names *names;
	VEC(struct series) series;	/* those with the most frames first */
	VEC(struct refresh) crtcs;	/* by number */
};

/* @pacing must be zeroed. It uses the filter of @streams. */
void pacing_compute(struct pacing *pacing, const struct streams *streams);
void pacing_free(struct pacing *pacing);

#endif
