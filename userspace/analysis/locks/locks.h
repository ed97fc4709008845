/* SPDX-License-Identifier: GPL-2.0 */
/* Lock waits, added up by caller, stack, lock, task or owner. */
#ifndef ANALYSIS_LOCKS_H
#define ANALYSIS_LOCKS_H

#include "analysis/locks/pending.h"

enum lock_key {
	LOCK_BY_CALLER,
	LOCK_BY_STACK,
	LOCK_BY_LOCK,
	LOCK_BY_TASK,
	LOCK_BY_OWNER,
	LOCK_BY_FUNCTIONS,	/* by stack, whatever the offsets */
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

/* What the waits of a row can differ in. */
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
 * The waits that have one key and one result, and are all nested or all not. By caller, stack or
 * lock they also have one type.
 */
struct lock_row {
	const struct lock_wait *first;	/* it speaks for all, in whatever does not vary */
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

/* It points into the model. All zeroes is an empty one. */
struct lock_summary {
	VEC(struct lock_row) rows;	/* the greatest first */
	u32 rows_cut;			/* by query.top */
	struct pending pending;
	/* Of all rows, cut or not, but without the nested: their time is in other waits. */
	s64 count, total_ns;
	bool estimated;
	s64 threshold_ns;		/* the greatest that a wait was sampled with; or 0 */
};

/* Returns 0 or -ENOMEM; free the summary either way. */
int lock_summary_build(struct lock_summary *summary, const struct model *model,
		       const struct lock_query *query);
void lock_summary_free(struct lock_summary *summary);

enum lock_result lock_result_of(const struct lock_wait *wait);
const char *lock_result_name(enum lock_result result);

#endif
