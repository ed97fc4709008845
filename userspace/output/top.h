/* SPDX-License-Identifier: GPL-2.0 */
/* One screenful of the live view, as plain lines. */
#ifndef OUTPUT_TOP_H
#define OUTPUT_TOP_H

#include <stdio.h>

#include "analysis/locks/locks.h"
#include "analysis/summary/summary.h"

struct top_view {
	const struct summary *summary;		/* of the last interval */
	const struct lock_summary *locks;	/* by caller */
	u64 jobs_ended;				/* since the start, as are the next two */
	u64 errors;
	u64 hangs;
};

/* Shortens its lists to fit @height lines, if that is above 0. */
void top_write(const struct top_view *view, int height, FILE *out);

#endif
