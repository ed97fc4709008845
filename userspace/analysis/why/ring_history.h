/* SPDX-License-Identifier: GPL-2.0 */
/* What each scheduler's hardware was doing at every moment. */
#ifndef ANALYSIS_RING_HISTORY_H
#define ANALYSIS_RING_HISTORY_H

#include "analysis/why/cause.h"
#include "model/model.h"

/* How far the clocks of two CPUs, or an event and what it reports, may be apart. */
#define SKEW_NS		NSEC_PER_MSEC

/* It lasts until the span before it in the array. */
struct ring_span {
	s64 from;
	u32 job;		/* or NONE */
	u8 cause;
	u8 detail;
	bool idle;
};

/* A scheduler's spans, newest first. The last is from time 0. */
struct ring_history {
	u32 first;
	u32 count;
	bool hangs;
};

/* All zeroes is an empty one. */
struct ring_histories {
	struct ring_history *of_sched;
	VEC(struct ring_span) spans;
};

/* Returns 0 or -ENOMEM. */
int ring_histories_build(struct ring_histories *histories, const struct model *model);
void ring_histories_free(struct ring_histories *histories);
/* The index of the span that holds the moment before @time. */
u32 ring_histories_find(const struct ring_histories *histories, u32 sched, s64 time);

#endif
