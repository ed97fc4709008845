// SPDX-License-Identifier: GPL-2.0
#include "analysis/budget/verdict.h"

static s64 verdict_limit(const struct verdict *verdict)
{
	const struct budget *budget = &verdict->budget;
	s64 base = verdict->baseline.value;

	if (budget->kind == LIMIT_ABSOLUTE)
		return budget->amount;
	if (base < 0)
		return -1;
	if (budget->kind == LIMIT_ADDED)
		return time_add(base, budget->amount);
	return time_add(base, (s64)min((double)base * budget->percent / 100, (double)TIME_MAX / 2));
}

static enum outcome verdict_outcome(const struct verdict *verdict, bool loss_is_budgeted)
{
	const struct measurement *found = &verdict->found;
	bool implied = verdict->budget.implied;

	if (found->unshown && implied)
		return OUTCOME_SKIP;
	if (found->value < 0 || found->value > verdict->limit || found->truncated)
		return OUTCOME_FAIL;
	/* A timeout is evidence of a hang, so it fails even a default budget. */
	if (verdict_in_doubt(verdict))
		return implied && !found->timed_out ? OUTCOME_SKIP : OUTCOME_FAIL;
	if (found->lossy && !loss_is_budgeted)
		return OUTCOME_FAIL;
	return found->no_such_caller ? OUTCOME_SKIP : OUTCOME_PASS;
}

void verdicts_decide(struct verdicts *verdicts)
{
	bool loss_is_budgeted = false;

	vec_for_each(verdict, &verdicts->list)
		loss_is_budgeted |= verdict->budget.metric == METRIC_LOST;
	vec_for_each(verdict, &verdicts->list) {
		verdict->limit = verdict_limit(verdict);
		verdict->outcome = verdict_outcome(verdict, loss_is_budgeted);
	}
}

u32 verdicts_count(const struct verdicts *verdicts, enum outcome outcome)
{
	u32 count = 0;

	vec_for_each(verdict, &verdicts->list)
		count += verdict->outcome == outcome;
	return count;
}
