/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a budget was kept. What could not be measured never passes. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/budget/measure.h"

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_SKIP,
};

struct verdict {
	struct budget budget;
	struct measurement baseline;	/* only for a relative budget; its indices are invalid */
	struct measurement found;
	s64 limit;			/* -1 if the baseline gives none */
	enum outcome outcome;
};

struct verdicts {
	VEC(struct verdict) list;
};

/* Sets each limit and outcome, from the measurements. */
void verdicts_decide(struct verdicts *verdicts);
u32 verdicts_count(const struct verdicts *verdicts, enum outcome outcome);

/* Whether the value is within its limit, but the real one may not be. */
static inline bool verdict_in_doubt(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	return found->value >= 0 && found->value <= verdict->limit &&
	       found->at_most > verdict->limit;
}

#endif
