/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace shows of a budget's metric, and what it leaves open. */
#ifndef ANALYSIS_MEASURE_H
#define ANALYSIS_MEASURE_H

#include "analysis/budget/budget.h"
#include "analysis/frames/frame.h"

struct measurement {
	s64 value;		/* -1 if there is none, and then: */
	const char *reason;	/* why, as a clause */
	bool unshown;		/* this kind of trace cannot show it */
	u64 samples;		/* how many jobs, frames or waits matched */
	u64 early;		/* jobs left out: no end, and from before all buffers began */

	/* The real value may be as much as this, through those below or through sampling. */
	s64 at_most;
	u64 maybe_lost;		/* jobs or frames whose ends are unknown */
	u64 timed_out;		/* jobs that did, and may or may not have hung */
	bool lossy;		/* it may be anything: events that it needs were lost */
	bool truncated;		/* more may have been lost than @value */
	bool no_such_caller;	/* either a mistake, or one that never had to wait */

	/* The worst offender, if there is one. */
	u32 job;
	u32 lock_wait;
	bool has_frame;
	struct frame frame;
};

/* Returns 0 or -ENOMEM. */
int budget_measure(const struct budget *budget, const struct model *model,
		   struct measurement *found);

#endif
