/* SPDX-License-Identifier: GPL-2.0 */
/* What each scheduler's hardware was doing at every moment. */
#ifndef ANALYSIS_LANE_H
#define ANALYSIS_LANE_H

#include "analysis/cause.h"
#include "model/model.h"

/* How far the clocks of two CPUs, or an event and what it reports, may be apart. */
#define SKEW_NS		NSEC_PER_MSEC

/* It lasts until the span before it in the array. */
struct lane_span {
	s64 from;
	u32 job;		/* or NONE */
	u8 cause;
	u8 detail;
	bool idle;
};

/* A scheduler's spans, newest first. The last is from time 0. */
struct lane {
	u32 first;
	u32 count;
	bool hangs;
};

/* All zeroes is an empty one. */
struct lanes {
	struct lane *of_sched;
	VEC(struct lane_span) spans;
};

/* Returns 0 or -ENOMEM. */
int lanes_build(struct lanes *lanes, const struct model *model);
void lanes_free(struct lanes *lanes);
/* The index of the span that holds the moment before @time. */
u32 lanes_find(const struct lanes *lanes, u32 sched, s64 time);

#endif
