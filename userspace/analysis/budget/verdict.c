// SPDX-License-Identifier: GPL-2.0
#include "analysis/budget/budget.h"

/* With fewer jobs in the baseline, a client's percentile would differ between equal runs. */
#define LEAST_JOBS_P50	20
#define LEAST_JOBS_P99	300
/* Without a client that had this share of the GPU's time, the workload is another. */
#define MAJOR_SHARE	0.1

const char *verdicts_add(struct verdicts *verdicts, const char *text, const struct filter *filter)
{
	struct budget *budget = &vec_add(&verdicts->list)->budget;
	const char *expected = budget_parse(budget, text, filter);

	verdicts->types |= metric_is_frame(budget->metric) ? EVENTS_ALL :
			   metric_is_lock(budget->metric) ? EVENTS_LOCKS : EVENTS_JOBS;
	return expected;
}

void verdicts_add_defaults(struct verdicts *verdicts, const struct filter *filter, bool relative)
{
	static const char *const defaults[] = {
		"errors=0", "hangs=0", "stuck=0", "lost=0", "latency.p50=+10%", "latency.p99=+25%",
	};

	for (u32 i = 0; i < ARRAY_SIZE(defaults); i++)
		if (relative || !strchr(defaults[i], '+'))
			verdicts_add(verdicts, defaults[i], filter);
	vec_for_each(verdict, &verdicts->list)
		verdict->budget.implied = true;
}

/* Adds the names of the model's clients. Returns the least of their numbers, or NONE. */
static u32 add_clients(struct names *clients, const struct model *model)
{
	u32 least = NONE;

	vec_for_each(job, &model->jobs) {
		const char *comm = task_comm(model, job_client(model, job));

		if (comm)
			least = min(least, names_add(clients, comm, strlen(comm)));
	}
	return least;
}

static double gpu_time(const struct filter *filter, const struct model *model)
{
	double sum = 0;

	vec_for_each(job, &model->jobs)
		if (filter_job(filter, model, job))
			sum += (double)max(max(job_phase_ns(job, PHASE_EXECUTION),
					       job_phase_ns(job, PHASE_DEVICE)), (s64)0);
	return sum;
}

static double measure_at(struct budget budget, double percentile, const struct model *model)
{
	struct measurement found;

	budget.percentile = percentile;
	budget_measure(&budget, model, &found);
	return (double)found.value;
}

/*
 * Repeats a relative default budget for one client. If half of its jobs are short and half long,
 * one job more can make the median jump from one kind to the other, so the mean takes its place.
 */
static void add_for_client(struct verdicts *verdicts, struct budget budget, const char *client,
			   const struct model *model)
{
	const char *limit = strchr(budget.text, '=');
	const struct filter all = budget.filter;
	struct measurement found;
	bool jumps = false, minor;

	budget.filter.client = client;
	budget_measure(&budget, model, &found);
	if (found.samples < (budget.percentile == 50 ? LEAST_JOBS_P50 : LEAST_JOBS_P99))
		return;
	minor = gpu_time(&budget.filter, model) < MAJOR_SHARE * gpu_time(&all, model);
	if (budget.percentile == 50)
		jumps = measure_at(budget, 55, model) * 100 >
			measure_at(budget, 45, model) * (100 + budget.percent);
	if (jumps)
		budget.percentile = 0;
	budget.text = jumps ? xasprintf("latency.mean%s,comm=%s", limit, client) :
			      xasprintf("%s,comm=%s", budget.text, client);
	budget.words = NULL;
	vec_push(&verdicts->list, (struct verdict){ budget, minor });
}

void verdicts_measure_baseline(struct verdicts *verdicts, const struct model *model)
{
	u32 count = verdicts->list.len;

	verdicts->clients = names_new();
	add_clients(verdicts->clients, model);
	for (u32 client = 1; client < names_count(verdicts->clients); client++)
		for (u32 i = 0; i < count; i++) {
			struct budget budget = verdicts->list.at[i].budget;

			if (budget.implied && budget.kind != LIMIT_ABSOLUTE)
				add_for_client(verdicts, budget,
					       names_get(verdicts->clients, client), model);
		}
	vec_for_each(verdict, &verdicts->list)
		if (verdict->budget.kind != LIMIT_ABSOLUTE)
			budget_measure(&verdict->budget, model, &verdict->baseline);
}

/* A trace that names no client may be of any workload. */
static bool shares_no_client(struct names *clients, const struct model *model)
{
	u32 known = names_count(clients), least = add_clients(clients, model);

	return known > 1 && least != NONE && least >= known;
}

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

	if ((found->unshown && implied) || (found->value < 0 && verdict->minor))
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

void verdicts_decide(struct verdicts *verdicts, const struct model *model)
{
	bool unrelated = verdicts->clients && shares_no_client(verdicts->clients, model);
	bool loss_is_budgeted = false;

	vec_for_each(verdict, &verdicts->list)
		loss_is_budgeted |= verdict->budget.metric == METRIC_LOST;
	vec_for_each(verdict, &verdicts->list) {
		budget_measure(&verdict->budget, model, &verdict->found);
		if (unrelated) {
			verdict->baseline.value = -1;
			verdict->baseline.reason = "no client has the name of one in this trace";
		}
		verdict->limit = verdict_limit(verdict);
		verdict->outcome = verdict_outcome(verdict, loss_is_budgeted);
		verdicts->counts[verdict->outcome]++;
	}
}

void verdicts_free(struct verdicts *verdicts)
{
	vec_for_each(verdict, &verdicts->list)
		budget_free(&verdict->budget);
	vec_free(&verdicts->list);
	names_free(verdicts->clients);
}
