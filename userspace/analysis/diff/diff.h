/* SPDX-License-Identifier: GPL-2.0 */
/* What changed between two traces, and if by more than noise. See Documentation/diff.rst. */
#ifndef ANALYSIS_DIFF_H
#define ANALYSIS_DIFF_H

#include "analysis/budget/budget.h"

#define DIFF_BATCHES	20

enum run { BEFORE, AFTER, RUNS };

/* The mean of a series, and how far chance may have moved it. */
struct estimate {
	u32 count;
	double mean;
	double variance;	/* of the mean */
};

/* @values are in time order, and may depend on their neighbours. */
struct estimate estimate_of(const s64 *values, u32 count);
/*
 * Returns half the width of an interval for the difference of two means. If @intervals are made,
 * all of them hold their true values 95 times in 100. Returns -1 with too few samples.
 */
double estimate_margin(const struct estimate *a, const struct estimate *b, u32 intervals);

/* One metric of one client: a mean time, lock waits for each second, or a count. */
struct figure {
	u32 comm, dev, ring;	/* in diff.names; for frames, @ring is a marker with an output */
	u32 crtc;		/* its number, for the frames of a screen; else NONE */
	u32 metric;
	bool seen[RUNS];
	bool lossy;		/* it is a sum over time, and a trace lacks some of that time */
	struct estimate runs[RUNS];
	struct samples samples;	/* while a trace is measured */

	double change;		/* for a count, as if both traces were as long as the second */
	double margin;		/* half the width of its interval; -1 if there is none */
	bool significant;
	bool in_doubt;		/* a time changed too much to ignore, but not significantly */
	double weight;		/* ranks it among the others */
};

static inline bool count_differs(const struct figure *count)
{
	return count->significant || count->runs[BEFORE].mean != count->runs[AFTER].mean;
}

struct figures {
	const struct figure **at;
	u32 len, cap;
};

/* A zeroed struct is empty. */
struct diff {
	struct names *names;
	VEC(struct figure) figures;
	struct map numbers;	/* of those */
	s64 duration[RUNS];

	/* In both, the significant ones come first, and causes before their effects. */
	struct figures changes, counts;
	struct figures unmatched;	/* the latency or frame time of what only one trace has */
};

/* Measures a model with EVENTS_ALL, which may then be freed. */
void diff_measure(struct diff *diff, enum run run, const struct model *model,
		  const struct filter *filter);
void diff_compare(struct diff *diff);
void diff_free(struct diff *diff);

#endif
