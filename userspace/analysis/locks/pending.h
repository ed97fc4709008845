/* SPDX-License-Identifier: GPL-2.0 */
/* The waits for locks that were reported as open, and were not seen to end. */
#ifndef ANALYSIS_PENDING_H
#define ANALYSIS_PENDING_H

#include "analysis/locks/lock_filter.h"

/* A vector, the longest first. */
struct pending {
	const struct lock_wait **at;
	u32 len, cap;
};

/* Fills the empty @pending. Returns 0 or -ENOMEM; free it either way. */
int pending_find(struct pending *pending, const struct model *model,
		 const struct lock_filter *filter);

#endif
