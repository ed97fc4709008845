// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/report/report.h"

/* Without jobs, there may still be a screen, or a task that waits for a fence. */
static bool has_more_than_jobs(const struct model *model)
{
	return model->vblanks.len || model->flips.len || model->fence_waits.len;
}

int cmd_report(int argc, char **argv)
{
	struct report report = {};
	struct streams streams = {};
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
	err = trace_load(&trace, path, EVENTS_ALL);
	if (!err && (trace.model->jobs.len || !has_more_than_jobs(trace.model)))
		err = trace_check_jobs(&trace, path, &filter);
	if (!err) {
		summary_make(&report.summary, trace.model, &filter);
		streams_find(&streams, trace.model, &filter);
		findings_make(&report.findings, &report.summary, &streams, trace_argument(path));
		pacing_compute(&report.pacing, &streams);
		delays_compute(&report.delays, trace.model, &filter);
		report_write(&report, format, &trace.diag, stdout);
	}
	vec_free(&report.findings.list);
	streams_free(&streams);
	vec_free(&report.delays.list);
	pacing_free(&report.pacing);
	summary_free(&report.summary);
	return trace_finish(&trace, err);
}
