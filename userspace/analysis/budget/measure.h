/* SPDX-License-Identifier: GPL-2.0 */
/* Measures a budget's metric in a trace, with the uncertainty that lost events leave. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include "analysis/budget/budget.h"
#include "analysis/frames/stream.h"

struct measurement {
	s64 value;		/* -1 if there is none; the next two then apply */
	const char *reason;	/* why, as a clause */
	bool unshown;		/* this kind of trace cannot show it */
	u64 samples;		/* how many jobs, frames or waits matched */
	u64 early;		/* jobs without an end that were queued before all buffers began */

	/* The real value may be as high as this, because of the cases below or of sampling. */
	s64 at_most;
	u64 maybe_lost;		/* jobs or frames whose ends are unknown */
	u64 timed_out;		/* jobs that timed out, and may or may not have hung */
	bool lossy;		/* events that the metric needs were lost */
	bool truncated;		/* more may have been lost than @value */
	bool no_such_caller;	/* the name is wrong, or that caller never had to wait */

	/* The worst offender, if there is one. */
	u32 job;
	u32 lock_wait;
	bool has_frame;
	struct frame frame;
	struct growth culprit;	/* of that frame, if it is late; else zeroed */
};

void budget_measure(const struct budget *budget, const struct model *model,
		    struct measurement *found);

/* Whether @job counts as an error, a kill, a hang or stuck. */
bool job_offends(enum metric metric, const struct model *model, const struct job *job);
/* Returns why events with these SHOWS_* bits cannot give that count, or NULL if they can. */
const char *count_is_unshown(enum metric metric, u32 shows);

/* Returns what @wait adds to lock.total. The time of a nested wait is in another's. */
static inline s64 measure_lock_wait(const struct lock_wait *wait)
{
	return wait->flags & GPULINE_LOCK_NESTED ? 0 : lock_wait_weight(wait);
}

#endif
