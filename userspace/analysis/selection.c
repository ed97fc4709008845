// SPDX-License-Identifier: GPL-2.0
#include "analysis/selection.h"

struct order {
	const struct job *jobs;
	enum job_phase phase;
};

static int compare_jobs(const void *left, const void *right, void *context)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct order *order = context;

	return compare(job_phase_ns(&order->jobs[b], order->phase),
		       job_phase_ns(&order->jobs[a], order->phase)) ?: compare(a, b);
}

void selection_list(struct job_list *list, const struct model *model, const struct filter *filter,
		    const struct selection *selection)
{
	struct order order = { model->jobs.at, selection->phase };

	for (u32 i = 0; i < model->jobs.len; i++) {
		const struct job *job = &model->jobs.at[i];

		if (selection->states && !(selection->states & BIT(job_state(job))))
			continue;
		if (filter_job(filter, model, job))
			vec_push(list, i);
	}
	if (selection->sorted && list->len)
		qsort_r(list->at, list->len, sizeof(*list->at), compare_jobs, &order);
	if (selection->top)
		list->len = min(list->len, (u32)selection->top);
}
