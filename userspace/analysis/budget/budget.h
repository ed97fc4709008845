/* SPDX-License-Identifier: GPL-2.0 */
/* Limits that a trace must keep, such as "latency.p99=16ms,ring=gfx" or "errors=+0". */
#ifndef ANALYSIS_BUDGET_H
#define ANALYSIS_BUDGET_H

#include "analysis/filter.h"
#include "util/span.h"

/* Each enum job_phase is a metric too. */
enum metric {
	METRIC_FRAME = JOB_PHASES,
	METRIC_FRAMETIME,
	/* These take no statistic. */
	METRIC_LOCK_MAX,
	METRIC_LOCK_TOTAL,
	/* These are counts. */
	METRIC_STUTTERS,
	METRIC_ERRORS,
	METRIC_KILLS,
	METRIC_HANGS,
	METRIC_STUCK,
	METRIC_LOST,
	METRICS
};

enum limit_kind {
	LIMIT_ABSOLUTE,
	LIMIT_ADDED,		/* to the baseline's value */
	LIMIT_PERCENT,		/* above the baseline's value */
};

struct budget {
	char *text;		/* as it was given */
	char *words;		/* the same, cut up; the patterns point into it */
	u32 metric;
	double percentile;	/* 0 for the mean */
	enum limit_kind kind;
	s64 amount;
	double percent;
	struct filter filter;
	const char *name;	/* a pattern for frames or for callers of locks, or NULL */
	bool implied;		/* a default budget, which is skipped if the trace cannot show it */
	bool lacks_unit;	/* its time was taken for seconds */
};

/*
 * Selectors in @text replace those of @filter. Returns NULL, or what was expected. The caller frees
 * @budget either way.
 */
const char *budget_parse(struct budget *budget, const char *text, const struct filter *filter);
void budget_free(struct budget *budget);
/* Takes a line off a file of budgets, and returns it without its comment. The caller frees it. */
char *budget_take_line(struct span *file);
const char *metric_name(u32 metric);

static inline bool metric_is_count(u32 metric)
{
	return metric >= METRIC_STUTTERS;
}

static inline bool metric_is_frame(u32 metric)
{
	return metric == METRIC_FRAME || metric == METRIC_FRAMETIME || metric == METRIC_STUTTERS;
}

static inline bool metric_is_lock(u32 metric)
{
	return metric == METRIC_LOCK_MAX || metric == METRIC_LOCK_TOTAL;
}

#endif
