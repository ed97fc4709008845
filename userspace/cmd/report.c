// SPDX-License-Identifier: GPL-2.0
#include <pthread.h>

#include "cmd/cmd.h"
#include "output/report/report.h"

/* @context is a summary that has only its model and its filter. */
static void *sum_up(void *context)
{
	struct summary *summary = context, wanted = *summary;

	summary_make(summary, wanted.model, &wanted.filter);
	return NULL;
}

/* The jobs are summed up on another core while the frames are found. */
static void analyse(struct summary *summary, struct trace *trace, const struct filter *filter)
{
	pthread_t thread;
	bool threaded;

	summary_free(summary);
	*summary = (struct summary){ .model = trace->model, .filter = *filter };
	threaded = !pthread_create(&thread, NULL, sum_up, summary);
	streams_find(&trace->streams, trace->model, filter);
	if (threaded)
		pthread_join(thread, NULL);
	else
		sum_up(summary);
}

int cmd_report(int argc, char **argv)
{
	struct report report = {};
	struct filter filter = FILTER_ALL;
	enum format format = FORMAT_TEXT;
	struct trace trace = {};
	const char *path;
	const struct opt options[] = {
		{ 'a', "all", NULL, "show every row, and each client's phases", opt_true,
		  &report.all },
		{}
	};
	const struct usage usage = {
		.synopsis = "[OPTION...] [FILE]",
		.description =
			"Say what is wrong in a trace, and sum up its rings, clients and frames.",
		.options = options, .input = &path, .filter = &filter, .format = &format,
	};
	int err;

	options_parse(argc, argv, &usage);
	report.title = trace_title(path);
	trace_focus(&trace, path, &filter);
	trace.focus.frames = true;
	do {
		err = trace_load(&trace, path, EVENTS_ALL);
		if (!err)
			analyse(&report.summary, &trace, &filter);
	} while (trace_read_again(&trace));
	/* Without jobs, there may still be a screen, or a task that waits for a fence. */
	if (!err && (trace.model->jobs.len || trace.focus.jobs_dropped ||
		     !(trace.model->vblanks.len || trace.model->flips.len ||
		       trace.model->fence_waits.len)))
		err = trace_check_jobs(&trace, path, &filter);
	if (!err) {
		findings_make(&report.findings, &report.summary, &trace.streams,
			      trace_argument(path));
		pacing_compute(&report.pacing, &trace.streams);
		delays_compute(&report.delays, trace.model, &filter);
		report_write(&report, format, &trace.diag, working_output());
	}
	vec_free(&report.findings.list);
	vec_free(&report.delays.list);
	pacing_free(&report.pacing);
	summary_free(&report.summary);
	return trace_finish(&trace, err);
}
