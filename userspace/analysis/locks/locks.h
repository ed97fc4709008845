/* SPDX-License-Identifier: GPL-2.0 */
/* Lock waits, added up by caller, stack, lock, task, owner or holding function. */
#ifndef ANALYSIS_LOCKS_H
#define ANALYSIS_LOCKS_H

#include "analysis/filter.h"
#include "trace/parse.h"
#include "util/units.h"

struct lock_filter {
	struct filter common;
	u64 kinds;		/* from lock_types_parse(), or 0 */
	const struct cpu_list *cpus;	/* or NULL */
	const char *caller, *lock;	/* shell patterns, or NULL */
	s64 min_wait;
	bool exact;		/* leave sampled waits out */
	bool spinning;		/* leave out the waits that slept */
	bool sleeping;		/* leave out the others */
};

#define LOCK_FILTER_ALL { .common = FILTER_ALL }

/* Takes names as lock_type_name() gives them; "rwsem" stands for "rwsem:R" and "rwsem:W". */
bool lock_types_parse(u64 *kinds, const char *list);
bool lock_filter_matches(const struct lock_filter *filter, const struct model *model,
			 const struct lock_wait *wait);
/* The name of a lock that has no symbol. */
struct short_text lock_address_text(u64 lock);

enum lock_key {
	LOCK_BY_CALLER,
	LOCK_BY_STACK,
	LOCK_BY_LOCK,
	LOCK_BY_TASK,
	/* These divide each wait among its holders. */
	LOCK_BY_OWNER,
	LOCK_BY_HOLDER,
	LOCK_BY_HOLD,		/* by lock, owner and holder together */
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

/* Properties that differ among the waits of a row. */
enum {
	LOCK_VARIES_CALLER	= BIT(0),
	LOCK_VARIES_STACK	= BIT(1),
	LOCK_VARIES_LOCK	= BIT(2),
	LOCK_VARIES_TASK	= BIT(3),
	LOCK_VARIES_OWNER	= BIT(4),
	LOCK_VARIES_TYPE	= BIT(5),
	LOCK_VARIES_CONTEXT	= BIT(6),
	LOCK_VARIES_HOLDER	= BIT(7),
	LOCK_VARIES_NAME	= BIT(8),
};

/*
 * A row adds up the waits with the same key, result and nesting. If the key is the caller, stack or
 * lock, they also have the same type.
 */
struct lock_row {
	/* The longest wait and its longest turn give the properties that do not vary. */
	const struct lock_wait *first;
	struct lock_turn turn;
	u32 varies;
	u32 recorded;
	u32 sampled;		/* of those; the figures are estimates unless this is 0 */
	s64 figures[LOCK_FIGURES];
	s64 slept_ns;		/* the part of the total in waits that slept */
	enum lock_evidence evidence;	/* what most of the total rests on */
	/* Private. */
	s64 by_evidence[BY_NOTHING + 1];
	u32 last_sample;
};

struct lock_query {
	struct lock_filter filter;
	enum lock_key key;
	enum lock_figure order;
	s32 top;		/* rows to keep; 0 for all */
	bool pending;		/* make the rows of open waits, not of those that ended */
	bool offsets;		/* tell the calls in one function apart */
	bool folded;		/* a row for each stack, the holder's or the waiter's */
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

/* "acquired", "backoff" and so on. Equal results have the same address. */
const char *lock_result(const struct lock_wait *wait);

#endif
