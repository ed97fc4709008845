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

/* @key is the one that @summary was built with. */
void locks_write(const struct lock_summary *summary, const struct model *model, enum lock_key key,
		 enum format format, const struct diag *diag, FILE *out);
/* Writes nanoseconds for a flame graph. @summary must be built with LOCK_BY_FUNCTIONS. */
void locks_write_folded(const struct lock_summary *summary, const struct model *model, FILE *out);

#endif
