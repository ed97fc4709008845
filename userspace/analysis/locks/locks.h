/* SPDX-License-Identifier: GPL-2.0 */
/* Lock waits, added up by caller, stack, lock, task or owner. */
#ifndef ANALYSIS_LOCKS_H
#define ANALYSIS_LOCKS_H

#include "analysis/locks/lock_filter.h"

enum lock_key {
	LOCK_BY_CALLER,
	LOCK_BY_STACK,
	LOCK_BY_LOCK,
	LOCK_BY_TASK,
	LOCK_BY_OWNER,
	LOCK_BY_FUNCTIONS,	/* by stack, whatever the offsets */
	LOCK_KEYS
};

/* A row's figures, any of which can order the rows. */
enum lock_figure {
	LOCK_TOTAL,
	LOCK_COUNT,
	LOCK_MAX,
	LOCK_MEAN,
	LOCK_P50,
	LOCK_P99,
	LOCK_FIGURES
};

enum lock_result {
	LOCK_ACQUIRED,
	LOCK_BACKED_OFF,
	LOCK_INTERRUPTED,
	LOCK_TIMED_OUT,
	LOCK_FAILED,
	LOCK_PENDING,
};

/* Properties that differ among the waits of a row. */
enum {
	LOCK_VARIES_CALLER	= BIT(0),
	LOCK_VARIES_STACK	= BIT(1),
	LOCK_VARIES_LOCK	= BIT(2),
	LOCK_VARIES_TASK	= BIT(3),
	LOCK_VARIES_OWNER	= BIT(4),
	LOCK_VARIES_TYPE	= BIT(5),
	LOCK_VARIES_CONTEXT	= BIT(6),
};

/*
 * A row adds up the waits with the same key, result and nesting. If the key is the caller, stack or
 * lock, they also have the same type.
 */
struct lock_row {
	const struct lock_wait *first;	/* gives the properties that do not vary */
	u32 varies;
	u32 recorded;
	u32 sampled;		/* of those; the figures are estimates unless this is 0 */
	s64 figures[LOCK_FIGURES];
	s64 slept_ns;		/* the part of the total in waits that slept */
};

struct lock_query {
	struct lock_filter filter;
	enum lock_key key;
	enum lock_figure order;
	u32 top;		/* rows to keep; 0 for all */
	bool pending;		/* make the rows of open waits, not of those that ended */
};

/* The waits that were reported as open and were not seen to end, the longest first. */
struct pending {
	const struct lock_wait **at;
	u32 len, cap;
};

/* @pending must be zeroed. */
void pending_find(struct pending *pending, const struct model *model,
		  const struct lock_filter *filter);
/* Finds the same, and then the waits that ended, so that each wait is there once. */
void lock_waits_find(struct pending *waits, const struct model *model,
		     const struct lock_filter *filter);

/* It points into the model. */
struct lock_summary {
	VEC(struct lock_row) rows;	/* the greatest first */
	u32 rows_cut;			/* by query.top */
	struct pending pending;
	/* Totals of all rows, cut or not, except nested waits, whose time is in other waits. */
	s64 count, total_ns;
	bool estimated;
	/* The greatest thresholds that waits were sampled with, or 0: as set, and as raised. */
	s64 threshold_ns, throttled_ns;
};

/* @summary must be zeroed. */
void lock_summary_build(struct lock_summary *summary, const struct model *model,
			const struct lock_query *query);
void lock_summary_free(struct lock_summary *summary);

enum lock_result lock_result_of(const struct lock_wait *wait);
const char *lock_result_name(enum lock_result result);

#endif
