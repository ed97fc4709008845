/* SPDX-License-Identifier: GPL-2.0 */
/* Statistics of the jobs that a filter selects: in all, by ring, and by client on each ring. */
#ifndef ANALYSIS_SUMMARY_H
#define ANALYSIS_SUMMARY_H

#include "analysis/filter.h"
#include "analysis/percentiles.h"

#define SUMMARY_SLOWEST	5

struct job_counts {
	u32 jobs;
	u32 complete;		/* with a queue, a run and a done time */
	u32 states[JOB_STATES];
	u32 errors;		/* ended with a failure */
	u32 hangs;		/* timeouts that found a hung job */
	u32 open;
	u32 stuck;
	s64 busy;		/* execution of the jobs that ended, within the range */
	s64 busy_open;		/* and of those that had not */
};

static inline u32 counts_ended(const struct job_counts *counts)
{
	return counts->jobs - counts->open - counts->states[JOB_STATE_UNKNOWN];
}

/* For a live view, where the job that is on the hardware counts too. */
static inline s64 counts_busy_now(const struct job_counts *counts)
{
	return max(counts->busy, (s64)0) + counts->busy_open;
}

struct group {
	u32 ring;		/* or NONE */
	u32 client;		/* NONE if unknown, and for a whole ring */
	struct job_counts counts;	/* busy is TIME_UNKNOWN on a ring with device time */
	struct percentiles phases[JOB_PHASES];
	struct job_list jobs;	/* a client's, in queue order */
};

/* A task that was still waiting when the trace ended: for a fence, or else for a lock. */
struct waiting_task {
	s64 since;
	u32 task;
	u32 fence;		/* in model.fences, or NONE */
	u32 lock_wait;
};

struct summary {
	const struct model *model;
	struct filter filter;
	s64 from, to;
	s64 observed;		/* from..to, less the times in which job events are missing */
	struct job_counts all;
	u32 jobless_timeouts;	/* runs of a timeout handler that the trace ties to no job */

	VEC(struct group) rings;	/* by name */
	VEC(struct group) clients;	/* by ring; on each, the busiest first */
	struct job_list slowest;	/* by latency, the worst first */
	struct job_list failures;	/* failed, killed or hung, in queue order */
	struct job_list open;		/* in queue order */
	/* In model.timeouts. The job of an overrun was not seen to hang. */
	VEC(u32) hangs, overruns;
	VEC(struct waiting_task) waiters;
};

void summary_make(struct summary *summary, const struct model *model, const struct filter *filter);
void summary_free(struct summary *summary);
/* Orders two of the model's names so that "ring9" comes before "ring10". */
int compare_names(const struct model *model, u32 a, u32 b);

/*
 * Who delayed whom. Only the job at the head of a context counts as delayed, so that a stall is not
 * multiplied by the queue behind it. Only what blocked that job directly counts as the cause.
 */

enum delay_kind {
	DELAY_RING,		/* the other's jobs had the hardware */
	DELAY_DEPENDENCY,	/* on one of its jobs */
	DELAY_FENCE,		/* on a fence that it signalled */
	DELAY_KINDS
};

/* How long one client was delayed by another. Either is NONE if the trace does not say. */
struct delay {
	u32 victim;
	u32 by;
	s64 by_kind[DELAY_KINDS];
	s64 ns;
	s64 victim_ns;		/* from everyone */
};

/* Sorted by the victim's total, and for each victim by the delay; the longest first. */
struct delays {
	const struct model *model;
	VEC(struct delay) list;
};

/* @filter picks the victims' jobs. Takes linear time. The caller frees the list. */
void delays_compute(struct delays *delays, const struct model *model, const struct filter *filter);

#endif
