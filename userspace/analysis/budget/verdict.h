/* SPDX-License-Identifier: GPL-2.0 */
/* Whether a budget was kept. What could not be measured never passes. */
#ifndef ANALYSIS_VERDICT_H
#define ANALYSIS_VERDICT_H

#include "analysis/budget/measure.h"

enum outcome {
	OUTCOME_PASS,
	OUTCOME_FAIL,
	OUTCOME_SKIP,
	OUTCOMES
};

struct verdict {
	struct budget budget;
	struct measurement baseline;	/* only for a relative budget; its indices are invalid */
	struct measurement found;
	s64 limit;			/* -1 if the baseline gives none */
	enum outcome outcome;
};

/* A zeroed struct is empty. */
struct verdicts {
	VEC(struct verdict) list;
	u32 types;		/* the event types that measuring and explaining them takes */
	u32 counts[OUTCOMES];
	struct names *clients;	/* those of the baseline; NULL without one */
};

/* Adds a budget, as budget_parse() reads it, and returns the same. */
const char *verdicts_add(struct verdicts *verdicts, const char *text, const struct filter *filter);
/* Adds the budgets that hold if the user gives none. */
void verdicts_add_defaults(struct verdicts *verdicts, const struct filter *filter, bool relative);
/* Measures the baseline, which may then be freed. Each of its clients gets the default budgets. */
void verdicts_measure_baseline(struct verdicts *verdicts, const struct model *model);
/* Measures the trace, and sets each limit and outcome. */
void verdicts_decide(struct verdicts *verdicts, const struct model *model);
void verdicts_free(struct verdicts *verdicts);

/* Whether the value is within its limit, but the real one may not be. */
static inline bool verdict_in_doubt(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	return found->value >= 0 && found->value <= verdict->limit &&
	       found->at_most > verdict->limit;
}

#endif
