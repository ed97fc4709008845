/* SPDX-License-Identifier: GPL-2.0 */
/* A summary of lock waits as text, JSON, CSV or folded stacks. */
#ifndef OUTPUT_LOCKS_H
#define OUTPUT_LOCKS_H

#include "analysis/locks/locks.h"
#include "output/common/table.h"
#include "util/diag.h"

/* By enum lock_key, as far as users can choose it, and by enum lock_figure; ending with NULL. */
extern const char * const lock_key_names[];
extern const char * const lock_figure_names[];

/* Such as "backoff" or "nested"; empty for a plain wait that got its lock. */
struct short_text locks_result_text(const struct lock_wait *wait);

/* @key is what the summary was built by. Returns 0 or -ENOMEM. */
int locks_write(const struct lock_summary *summary, const struct model *model, enum lock_key key,
		enum format format, const struct diag *diag, FILE *out);
/* For flame graphs, in nanoseconds. Build the summary by LOCK_BY_FUNCTIONS. */
void locks_write_folded(const struct lock_summary *summary, const struct model *model, FILE *out);

#endif
