// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/report/report.h"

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
		.description = "Sum up a trace: rings, clients, frames, and what went wrong.",
		.options = options, .input = &path, .filter = &filter, .format = &format,
	};
	int err;

	options_parse(argc, argv, &usage);
	report.title = trace_title(path);
	err = trace_load_jobs(&trace, path, EVENTS_FRAMES | EVENTS_LOCKS, &filter);
	if (!err) {
		summary_make(&report.summary, trace.model, &filter);
		pacing_compute(&report.pacing, trace.model, &filter);
		delays_compute(&report.delays, trace.model, &filter);
		report_write(&report, format, &trace.diag, stdout);
	}
	delays_free(&report.delays);
	pacing_free(&report.pacing);
	summary_free(&report.summary);
	return trace_finish(&trace, err);
}
