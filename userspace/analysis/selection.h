/* SPDX-License-Identifier: GPL-2.0 */
/* The jobs that a user asked to have listed, in the order asked for. */
#ifndef ANALYSIS_SELECTION_H
#define ANALYSIS_SELECTION_H

#include "analysis/filter.h"

struct selection {
	u32 states;		/* a bit for each enum job_state wanted; 0 for all */
	bool sorted;		/* by @phase, the longest first; else in queue order */
	enum job_phase phase;
	s32 top;		/* keep only so many; 0 for all */
};

/* Fills the empty @list. */
void selection_list(struct job_list *list, const struct model *model, const struct filter *filter,
		    const struct selection *selection);

#endif
