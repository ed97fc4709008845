// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/common/table.h"

/* The jobs that the user asked to have listed, and their order. */
struct selection {
	const struct model *model;
	u32 states;		/* a bit for each enum job_state wanted; 0 for all */
	bool sorted;		/* by @phase, the longest first; else in queue order */
	enum job_phase phase;
	s32 top;		/* keep only so many; 0 for all */
};

static const char *opt_states(const char *arg, void *value)
{
	do {
		size_t len = strcspn(arg, ",");
		int state = 0;

		while (state < JOB_STATES && (strlen(job_state_names[state]) != len ||
					      strncmp(job_state_names[state], arg, len) != 0))
			state++;
		if (state == JOB_STATES)
			return "some of done,failed,killed,hung,waiting,running,unfinished,unknown";
		*(u32 *)value |= BIT(state);
		arg += len;
	} while (*arg++);
	return NULL;
}

static const char *opt_sort(const char *arg, void *value)
{
	struct selection *selection = value;

	selection->sorted = true;
	for (selection->phase = 0; selection->phase < JOB_PHASES; selection->phase++)
		if (!strcmp(arg, job_phase_names[selection->phase]))
			return NULL;
	return "latency, wait, dependency, scheduler, hw_queue, execution or device";
}

static int compare_jobs(const void *left, const void *right, void *context)
{
	u32 a = *(const u32 *)left, b = *(const u32 *)right;
	const struct selection *selection = context;
	const struct job *jobs = selection->model->jobs.at;

	return compare(job_phase_ns(&jobs[b], selection->phase),
		       job_phase_ns(&jobs[a], selection->phase)) ?: compare(a, b);
}

static void select_jobs(struct job_list *list, const struct model *model,
			const struct filter *filter, struct selection *selection)
{
	selection->model = model;
	vec_for_each(job, &model->jobs)
		if ((!selection->states || selection->states & BIT(job_state(job))) &&
		    filter_job(filter, model, job))
			vec_push(list, job - model->jobs.at);
	if (selection->sorted && list->len)
		qsort_r(list->at, list->len, sizeof(*list->at), compare_jobs, selection);
	if (selection->top)
		list->len = min(list->len, (u32)selection->top);
}

int cmd_jobs(int argc, char **argv)
{
	struct filter filter = FILTER_ALL;
	enum format format = FORMAT_TEXT;
	struct selection selection = {};
	struct job_list jobs = {};
	struct trace trace = {};
	const char *path;
	const struct opt options[] = {
		{ 0, "state", "LIST", "only jobs in these states, such as failed,killed,hung",
		  opt_states, &selection.states },
		{ 's', "sort", "PHASE", "the longest first, by latency or another phase", opt_sort,
		  &selection },
		{ 'n', "top", "N", "only the first N", opt_positive_int, &selection.top },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE]",
		.description = "List the jobs in a trace, in queue order; '~' marks an estimate.",
		.options = options, .input = &path, .filter = &filter, .format = &format,
	};
	int err;

	options_parse(argc, argv, &usage);
	trace_focus(&trace, path, &filter);
	err = trace_load(&trace, path, EVENTS_JOBS) ?: trace_check_jobs(&trace, path, &filter);
	if (!err) {
		bool json = format == FORMAT_JSON;

		select_jobs(&jobs, trace.model, &filter, &selection);
		working_output();
		if (json)
			json_begin(stdout, "jobs");
		jobs_write(trace.model, &jobs, format, json ? "jobs" : NULL, stdout);
		if (json)
			json_end(stdout, &trace.diag);
	}
	vec_free(&jobs);
	return trace_finish(&trace, err);
}
