// SPDX-License-Identifier: GPL-2.0
#include "analysis/selection.h"
#include "cmd/cmd.h"
#include "output/common/jobs.h"

static const char *opt_states(const char *arg, void *value)
{
	do {
		size_t len = strcspn(arg, ",");
		int state = 0;

		while (state < JOB_STATES && (strlen(job_state_name(state)) != len ||
					      strncmp(job_state_name(state), arg, len) != 0))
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
		if (!strcmp(arg, job_phase_name(selection->phase)))
			return NULL;
	return "latency, wait, dependency, scheduler, hw_queue, execution or device";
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
	err = trace_load_jobs(&trace, path, EVENTS_JOBS, &filter);
	if (!err) {
		selection_list(&jobs, trace.model, &filter, &selection);
		jobs_write(trace.model, &jobs, format, &trace.diag, stdout);
	}
	vec_free(&jobs);
	return trace_finish(&trace, err);
}
