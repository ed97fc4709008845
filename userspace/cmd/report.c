// SPDX-License-Identifier: GPL-2.0
#include "cmd/cmd.h"
#include "output/report/report.h"

static int write_report(const struct report *report, enum format format, const struct diag *diag)
{
	struct json_doc doc;

	if (format == FORMAT_TEXT)
		return report_write_text(report, stdout);
	if (format == FORMAT_CSV) {
		report_write_csv(report, stdout);
		return 0;
	}
	json_doc_begin(&doc, stdout, "report");
	report_write_json(report, &doc);
	return json_doc_end(&doc, diag);
}

int cmd_report(int argc, char **argv)
{
	struct summary summary = {};
	struct pacing pacing = {};
	struct delays delays = {};
	struct report report = { .summary = &summary, .pacing = &pacing, .delays = &delays };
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
		summary_make(&summary, trace.model, &filter);
		pacing_compute(&pacing, trace.model, &filter);
		delays_compute(&delays, trace.model, &filter);
		err = write_report(&report, format, &trace.diag);
	}
	delays_free(&delays);
	pacing_free(&pacing);
	summary_free(&summary);
	return trace_finish(&trace, err);
}
