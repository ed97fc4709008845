/* SPDX-License-Identifier: GPL-2.0 */
/* What each scheduler's hardware was doing at every moment. */
#ifndef ANALYSIS_RING_HISTORY_H
#define ANALYSIS_RING_HISTORY_H

#include "analysis/why/cause.h"
#include "model/model.h"
#include "util/map.h"

/* How far two CPUs' clocks, or an event and what it reports, may be apart. */
#define SKEW_NS		NSEC_PER_MSEC

/* One state of a ring. It lasts until the @from of the previous element of the array. */
struct ring_span {
	s64 from;
	u32 job;		/* or NONE */
	u8 cause;
	u8 detail;
	bool idle;
};

/* One scheduler's spans, newest first. The last one begins at time 0. */
struct ring_history {
	u32 first;
	u32 count;
	bool hangs;
};

struct ring_histories {
	struct ring_history *of_sched;
	VEC(struct ring_span) spans;
	u32 *rivals;		/* from engines_find_rivals() */
	/* A job with device time and a slow run_job, to the first of two spans of its own. */
	struct map slow_calls;
};

/* @histories must be zeroed. */
void ring_histories_build(struct ring_histories *histories, const struct model *model);

/* Which jobs had to share their engine with another client's jobs on other rings. */

/*
 * Returns an array that has, for each job, the job that most likely slowed it, or NONE. Returns
 * NULL if no rings share an engine. The caller frees the array.
 */
u32 *engines_find_rivals(const struct model *model);
/* True if both jobs are from one DRM file or, where the trace does not say, from one process. */
bool jobs_share_client(const struct model *model, const struct job *a, const struct job *b);
/* Returns when @job, which has a ring, may have begun to use its engine; or TIME_UNKNOWN. */
s64 job_on_engine_from(const struct model *model, const struct job *job);

#endif
