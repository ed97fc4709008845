/* SPDX-License-Identifier: GPL-2.0 */
/* Limits that a trace must keep, such as "latency.p99=16ms,ring=gfx" or "errors=+0". */
#ifndef ANALYSIS_BUDGET_H
#define ANALYSIS_BUDGET_H

#include "analysis/frame.h"

enum metric {
	METRIC_PHASE,
	METRIC_FRAME,
	METRIC_LOCK_MAX,
	METRIC_LOCK_TOTAL,
	/* The rest are counts. */
	METRIC_ERRORS,
	METRIC_KILLS,
	METRIC_HANGS,
	METRIC_STUCK,
	METRIC_LOST,
};

enum limit_kind {
	LIMIT_ABSOLUTE,
	LIMIT_ADDED,		/* to the baseline's value */
	LIMIT_PERCENT,		/* above the baseline's value */
};

struct budget {
	char *text;		/* as it was given */
	char *words;		/* the same, cut up; the patterns point into it */
	enum metric metric;
	enum job_phase phase;
	double percentile;
	enum limit_kind kind;
	s64 amount;
	double percent;
	struct filter filter;
	const char *name;	/* a pattern for frames or for callers of locks, or NULL */
	bool implied;		/* nobody asked for it, so a trace that cannot show it skips it */
};

struct measurement {
	s64 value;		/* -1 if there is none, and then: */
	const char *obstacle;	/* why, as a clause */
	bool unshown;		/* this kind of trace cannot show it */
	u64 samples;		/* how many jobs, frames or waits matched */
	s64 unsure;		/* jobs that may belong in a count, as their ends are unknown */
	bool truncated;		/* more may have been lost than @value */
	/* The worst offender, if there is one. */
	u32 job;
	u32 lock_wait;
	bool has_frame;
	struct frame frame;
};

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_SKIP,
};

struct verdict {
	struct budget budget;
	struct measurement baseline;	/* only for a relative budget; its offender is gone */
	struct measurement found;
	s64 limit;			/* -1 if the baseline gives none */
	enum outcome outcome;
};

/*
 * Selectors in @text replace those of @filter. Returns 0, -ENOMEM, or -EINVAL and sets @expected.
 * The caller frees @budget either way.
 */
int budget_parse(struct budget *budget, const char *text, const struct filter *filter,
		 const char **expected);
void budget_free(struct budget *budget);
/* The set of event types that measuring and explaining it takes. */
u32 budget_event_types(const struct budget *budget);

static inline bool budget_is_count(const struct budget *budget)
{
	return budget->metric >= METRIC_ERRORS;
}

/* Returns 0 or -ENOMEM. */
int budget_measure(const struct budget *budget, const struct model *model,
		   struct measurement *found);
/* Whether the count is within its limit only if jobs with unknown ends did not offend. */
bool verdict_in_doubt(const struct verdict *verdict);
/* Sets the limit and the outcome, from the measurements. */
void verdict_decide(struct verdict *verdict);

#endif
