/* SPDX-License-Identifier: GPL-2.0 */
/* Limits that a trace must keep, such as "latency.p99=16ms,ring=gfx" or "errors=+0". */
#ifndef ANALYSIS_BUDGET_H
#define ANALYSIS_BUDGET_H

#include "analysis/filter.h"
#include "analysis/frames/stream.h"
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

/* Measures a budget's metric in a trace, with the uncertainty that lost events leave. */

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

/* Whether what the trace reports as lost may include events that @metric needs. */
bool metric_is_lossy(u32 metric, const struct filter *filter, const struct model *model);
/* Whether @job counts as an error, a kill, a hang or stuck. */
bool job_offends(enum metric metric, const struct model *model, const struct job *job);
/* Returns why events with these SHOWS_* bits cannot give that count, or NULL if they can. */
const char *count_is_unshown(enum metric metric, u32 shows);

/* Returns what @wait adds to lock.total. The time of a nested wait is in another's. */
static inline s64 measure_lock_wait(const struct lock_wait *wait)
{
	return wait->flags & GPULINE_LOCK_NESTED ? 0 : lock_wait_weight(wait);
}

/* Whether a budget was kept. What could not be measured never passes. */

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_SKIP,
	OUTCOMES
};

struct verdict {
	struct budget budget;
	bool minor;			/* it is for a client that may be absent */
	struct measurement baseline;	/* only for a relative budget; its indices are invalid */
	struct measurement found;
	s64 limit;			/* -1 if the baseline gives none */
	enum outcome outcome;
};

/* A zeroed struct is empty. */
struct verdicts {
	VEC(struct verdict) list;
	u32 types;		/* the event types that measuring and explaining them takes */
	u32 counts[OUTCOMES];
	struct names *clients;	/* those of the baseline; NULL without one */
};

/* Adds a budget, as budget_parse() reads it, and returns the same. */
const char *verdicts_add(struct verdicts *verdicts, const char *text, const struct filter *filter);
/* Adds the budgets that hold if the user gives none. */
void verdicts_add_defaults(struct verdicts *verdicts, const struct filter *filter, bool relative);
/* Measures the baseline, which may then be freed. Each of its clients gets the default budgets. */
void verdicts_measure_baseline(struct verdicts *verdicts, const struct model *model);
/* Measures the trace, and sets each limit and outcome. */
void verdicts_decide(struct verdicts *verdicts, const struct model *model);
void verdicts_free(struct verdicts *verdicts);

/* Whether the value is within its limit, but the real one may not be. */
static inline bool verdict_in_doubt(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	return found->value >= 0 && found->value <= verdict->limit &&
	       found->at_most > verdict->limit;
}

/* The times of jobs or frames, from which both budgets and "gpuline diff" take their figures. */

/* How long a job or a frame whose end the trace lacks may have taken. */
struct bounds {
	s64 at_least, at_most;
};

/* A zeroed struct is empty. */
struct samples {
	VEC(s64) values;	/* in time order, until a percentile is taken */
	VEC(struct bounds) unfinished;
	u64 early;		/* jobs without an end that were queued before all buffers began */
};

/* Returns the phase's time, or an open job's time in it so far, or TIME_UNKNOWN. */
s64 samples_add_job(struct samples *samples, const struct model *model, const struct job *job,
		    enum job_phase phase);
/* Adds the time from each frame to the next. Returns the slowest frame, or NULL. */
const struct frame *samples_add_stream(struct samples *samples, const struct streams *streams,
				       const struct stream *stream);
/*
 * Returns the percentile, or with 0 the mean, or -1 if nothing has finished. What is unfinished
 * joins the values if it is past the figure of the others already, since it can then only raise it.
 */
s64 samples_settle(struct samples *samples, double percentile);
/* Returns the same of the values alone. */
s64 samples_figure(struct samples *samples, double percentile);
void samples_free(struct samples *samples);

#endif
