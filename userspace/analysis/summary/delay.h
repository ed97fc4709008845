/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Who delayed whom. Only the job at the head of a context counts as delayed, so that a stall is not
 * multiplied by the queue behind it. Only what blocked that job directly counts as the cause.
 */
#ifndef ANALYSIS_DELAY_H
#define ANALYSIS_DELAY_H

#include "analysis/filter.h"

enum delay_kind {
	DELAY_RING,		/* the other's jobs had the hardware */
	DELAY_DEPENDENCY,	/* on one of its jobs */
	DELAY_FENCE,		/* on a fence that it signalled */
	DELAY_KINDS
};

/* How long one client was delayed by another. Either is NONE if the trace does not say. */
struct delay {
	u32 victim;
	u32 by;
	s64 by_kind[DELAY_KINDS];
	s64 ns;
	s64 victim_ns;		/* from everyone */
};

/* Sorted by the victim's total, and for each victim by the delay; the longest first. */
struct delays {
	const struct model *model;
	VEC(struct delay) list;
};

/* @filter picks the victims' jobs. Takes linear time. The caller frees the list. */
void delays_compute(struct delays *delays, const struct model *model, const struct filter *filter);

#endif
