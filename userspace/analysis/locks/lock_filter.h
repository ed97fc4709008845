/* SPDX-License-Identifier: GPL-2.0 */
/* The lock waits that the user asked about. */
#ifndef ANALYSIS_LOCK_FILTER_H
#define ANALYSIS_LOCK_FILTER_H

#include "analysis/filter.h"
#include "trace/parse.h"
#include "util/units.h"

struct lock_filter {
	struct filter common;
	const char *types;	/* a list that lock_types_valid() accepts, or NULL */
	const struct cpu_list *cpus;	/* or NULL */
	/* Shell patterns, or NULL. */
	const char *caller;
	const char *lock;
	s64 min_wait;
	bool exact;		/* leave sampled waits out */
	bool spinning;		/* leave out the waits that slept */
	bool sleeping;		/* leave out the others */
};

#define LOCK_FILTER_ALL { .common = FILTER_ALL }

/* Names as lock_type_name() gives them; "rwsem" stands for "rwsem:R" and "rwsem:W". */
bool lock_types_valid(const char *list);

bool lock_filter_matches(const struct lock_filter *filter, const struct model *model,
			 const struct lock_wait *wait);

/* The name of a lock that has no symbol. */
struct short_text lock_address_text(u64 lock);

#endif
