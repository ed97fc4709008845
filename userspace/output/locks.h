/* SPDX-License-Identifier: GPL-2.0 */
/* Writes a summary of lock waits as text, JSON, CSV or folded stacks. */
#ifndef OUTPUT_LOCKS_H
#define OUTPUT_LOCKS_H

#include "analysis/locks/locks.h"
#include "output/common/table.h"
#include "util/diag.h"

/* The names that --by and --sort take. A key that --by does not offer has none. */
extern const char *const lock_key_names[LOCK_KEYS], *const lock_figure_names[LOCK_FIGURES];

/* Returns "backoff", "nested" and so on, or "" for an ordinary wait that got its lock. */
struct short_text locks_result_text(const struct lock_wait *wait);

/* Writes @summary, which was built with @query. With query.folded, that is for a flame graph. */
void locks_write(const struct lock_summary *summary, const struct model *model,
		 const struct lock_query *query, enum format format, const struct diag *diag,
		 FILE *out);

#endif
