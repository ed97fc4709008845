// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

#define FAILURE_LIMIT	8

static void write_states(const struct job_counts *counts, FILE *out)
{
	/* The others go by their names. */
	static const char *const words[JOB_STATES] = {
		[JOB_STATE_WAITING] = "still waiting",
		[JOB_STATE_RUNNING] = "still running",
		[JOB_STATE_UNFINISHED] = "still waiting or running",
		[JOB_STATE_UNKNOWN] = "with an end that the trace could not show",
	};
	const char *separator = "  Jobs: ";

	for (int state = 0; state < JOB_STATES; state++) {
		if (!counts->states[state])
			continue;
		fprintf(out, "%s%u %s", separator, counts->states[state],
			words[state] ?: job_state_names[state]);
		separator = ", ";
	}
	if (counts->jobs)
		fputs(".\n", out);
}

static void write_heading(const struct report *report, FILE *out)
{
	const struct summary *summary = &report->summary;
	const struct model *model = summary->model;
	const char *kernel = model_name(model, model->info->kernel);

	text_printf(out, "%s: %u job%s in %s%s (%s%s%s%s)\n", report->title, summary->all.jobs,
		    plural(summary->all.jobs), units_duration(summary->to - summary->from).text,
		    filter_is_all(&summary->filter) ? "" : " match the filter",
		    kernel ? "Linux " : "", kernel ?: "", kernel ? ", " : "",
		    model->info->format);
	write_states(&summary->all, out);
	trace_info_write_text(model, out);
}

static void write_text(const struct report *report, FILE *out)
{
	const struct summary *summary = &report->summary;
	u32 limit = report->all ? UINT32_MAX : FAILURE_LIMIT;

	findings_write_text(&report->findings, out);
	fputc('\n', out);
	write_heading(report, out);
	groups_write(summary, FORMAT_TEXT, report->all, out);
	jobs_write(summary->model, &summary->slowest, FORMAT_TEXT,
		   "Slowest jobs; 'gpuline why' explains one", out);
	delays_write(&report->delays, FORMAT_TEXT, out);
	pacing_write(&report->pacing, FORMAT_TEXT, out);
	failures_write_hangs(summary, limit, SEE_ALL, out);
	failures_write_failed_jobs(summary, limit, SEE_ALL, out);
	failures_write_open(summary, limit, SEE_ALL, out);
	trace_info_write_counters(summary->model, FORMAT_TEXT, out);
}

static void write_json(const struct report *report, const struct diag *diag, FILE *out)
{
	const struct summary *summary = &report->summary;
	struct column states[JOB_STATES];

	for (int state = 0; state < JOB_STATES; state++)
		states[state] = (struct column){ job_state_names[state] };

	json_begin(out, "report");
	json_for_each(i, cells, "kind text command", report->findings.list.len, out, "findings") {
		const struct finding *finding = &report->findings.list.at[i];

		cells[0] = cell_text(finding->kind);
		cells[1] = cell_text(finding->text.text);
		cells[2] = cell_text(finding->command.text);
	}
	json_put_cell(out, "jobs", cell_int(summary->all.jobs));
	json_put_cell(out, "complete", cell_int(summary->all.complete));
	json_put_cell(out, "stuck", cell_int(summary->all.stuck));
	table_for_each(i, cells, states, 1, FORMAT_JSON, out, "states", .single = true)
		for (int state = 0; state < JOB_STATES; state++)
			cells[state] = cell_int(summary->all.states[state]);
	json_put_cell(out, "observed_ns", cell_duration(summary->observed));
	trace_info_write_json(summary->model, out);
	groups_write(summary, FORMAT_JSON, true, out);
	jobs_write(summary->model, &summary->slowest, FORMAT_JSON, "slowest_jobs", out);
	delays_write(&report->delays, FORMAT_JSON, out);
	pacing_write(&report->pacing, FORMAT_JSON, out);
	failures_write_json(summary, out);
	json_end(out, diag);
}

void report_write(const struct report *report, enum format format, const struct diag *diag,
		  FILE *out)
{
	if (format == FORMAT_JSON)
		write_json(report, diag, out);
	else if (format == FORMAT_CSV)
		groups_write(&report->summary, FORMAT_CSV, true, out);
	else
		write_text(report, out);
}
