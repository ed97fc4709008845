// SPDX-License-Identifier: GPL-2.0
/* A file of budgets: encodings, lines, comments, metrics, limits and selectors. */
#include <assert.h>

#include "analysis/budget/budget.h"
#include "fuzz/fuzz.h"
#include "input/text/text.h"

int LLVMFuzzerTestOneInput(const u8 *data, size_t size)
{
	const struct filter all = FILTER_ALL;
	struct span rest = { (const char *)data, size };
	char *copy;

	paste_clean(&rest, &copy);
	while (rest.len) {
		char *line = budget_take_line(&rest);
		struct budget budget;

		if (!budget_parse(&budget, line, &all)) {
			assert(!strncmp(line, metric_name(budget.metric),
					strlen(metric_name(budget.metric))));
			assert(budget.percentile >= 0 && budget.percentile <= 100);
			assert(budget.amount >= 0 && budget.amount <= TIME_MAX);
			assert(budget.percent >= 0);
		}
		budget_free(&budget);
		free(line);
	}
	free(copy);
	return 0;
}
