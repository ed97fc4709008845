/* SPDX-License-Identifier: GPL-2.0 */
/* Limits that a trace must keep, such as "latency.p99=16ms,ring=gfx" or "errors=+0". */
#ifndef ANALYSIS_BUDGET_H
#define ANALYSIS_BUDGET_H

#include "analysis/filter.h"

enum metric {
	METRIC_PHASE,
	METRIC_FRAME,
	METRIC_FRAMETIME,
	METRIC_STUTTERS,
	METRIC_LOCK_MAX,
	METRIC_LOCK_TOTAL,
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
	bool implied;		/* a default budget, which is skipped if the trace cannot show it */
};

/*
 * Selectors in @text replace those of @filter. Returns 0, or -EINVAL and sets @expected. The caller
 * frees @budget either way.
 */
int budget_parse(struct budget *budget, const char *text, const struct filter *filter,
		 const char **expected);
void budget_free(struct budget *budget);
/* The set of event types that measuring and explaining it takes. */
u32 budget_event_types(const struct budget *budget);

static inline bool budget_is_count(const struct budget *budget)
{
	return BIT(budget->metric) & (BIT(METRIC_ERRORS) | BIT(METRIC_KILLS) | BIT(METRIC_HANGS) |
				      BIT(METRIC_STUCK) | BIT(METRIC_LOST) | BIT(METRIC_STUTTERS));
}

static inline bool budget_is_frame(const struct budget *budget)
{
	return BIT(budget->metric) &
	       (BIT(METRIC_FRAME) | BIT(METRIC_FRAMETIME) | BIT(METRIC_STUTTERS));
}

static inline bool budget_is_lock(const struct budget *budget)
{
	return budget->metric == METRIC_LOCK_MAX || budget->metric == METRIC_LOCK_TOTAL;
}

#endif
