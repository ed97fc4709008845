// SPDX-License-Identifier: GPL-2.0
#include "output/common/jobs.h"
#include "output/common/phrase.h"
#include "output/common/text.h"
#include "output/report/failures.h"
#include "output/report/groups.h"
#include "output/report/report.h"
#include "output/report/trace_info.h"

#define GROUP_LIMIT	24
#define FAILURE_LIMIT	8
#define SEE_ALL		"--all shows them"

static void write_states(const struct job_counts *counts, FILE *out)
{
	static const char *const phrases[JOB_STATES] = {
		[JOB_STATE_DONE] = "done",
		[JOB_STATE_FAILED] = "failed",
		[JOB_STATE_KILLED] = "killed",
		[JOB_STATE_HUNG] = "hung",
		[JOB_STATE_WAITING] = "still waiting",
		[JOB_STATE_RUNNING] = "still running",
		[JOB_STATE_UNFINISHED] = "still waiting or running",
		[JOB_STATE_UNKNOWN] = "with an end that the trace could not show",
	};
	const char *separator = "  Jobs: ";

	for (int state = 0; state < JOB_STATES; state++) {
		if (!counts->states[state])
			continue;
		fprintf(out, "%s%u %s", separator, counts->states[state], phrases[state]);
		separator = ", ";
	}
	if (counts->jobs)
		fputs(".\n", out);
}

static void write_heading(const struct report *report, FILE *out)
{
	const struct summary *summary = report->summary;
	const struct model *model = summary->model;
	const char *kernel = model_name(model, model->info->kernel);

	text_printf(out, "%s: %u job%s in %s%s (%s%s%s%s)\n", report->title, summary->all.jobs,
		    plural(summary->all.jobs), units_duration(summary->to - summary->from).text,
		    filter_is_all(&summary->filter) ? "" : " match the filter",
		    kernel ? "Linux " : "",
		    kernel ?: "", kernel ? ", " : "", model->info->format);
	write_states(&summary->all, out);
	trace_info_write_text(model, out);
}

static void write_groups(const struct report *report, const char *heading, struct table table,
			 u32 rows_each, FILE *out)
{
	u32 count = table.rows / rows_each, limit = report->all ? count : GROUP_LIMIT / rows_each;

	if (!count)
		return;
	fprintf(out, "\n%s\n", heading);
	table.rows = min(count, limit) * rows_each;
	table_write_text(&table, out);
	text_put_more(out, count, limit, SEE_ALL);
}

/* Says which figures are estimates, and why some rings have none. */
static void write_notes(const struct summary *summary, FILE *out)
{
	const struct model *model = summary->model;
	u32 counts[RING_MODES] = {}, example[RING_MODES] = {};

	vec_for_each(group, &summary->rings) {
		enum ring_mode mode;

		if (group->ring == NONE)
			continue;
		mode = model->rings.at[group->ring].mode;
		if (!counts[mode]++)
			example[mode] = group->ring;
	}
	if (counts[RING_IN_ORDER])
		fprintf(out,
			"~ is an estimate: a job is taken to start when the one before it on its ring is done.\n");
	if (counts[RING_IN_ORDER] && summary->observed < summary->to - summary->from)
		fprintf(out, "SHARE is of the %s in which no job events are missing.\n",
			units_duration(summary->observed).text);
	for (int mode = RING_IN_ORDER + 1; mode < RING_MODES; mode++)
		if (counts[mode])
			text_printf(out,
				    "IN GPU is executing or waiting there. No busy time for %s%s: %s.\n",
				    phrase_ring(model, example[mode]).text,
				    counts[mode] > 1 ? phrase(" and %u more",
							      counts[mode] - 1).text : "",
				    ring_mode_reason(mode));
}

static int write_slowest(const struct summary *summary, FILE *out)
{
	struct job_table table;

	if (!summary->slowest.len)
		return 0;
	if (job_table_init(&table, summary->model, &summary->slowest))
		return -ENOMEM;
	table.brief = true;
	fputs("\nSlowest jobs; 'gpuline why' explains one\n", out);
	table_write_text(&table.table, out);
	job_table_free(&table);
	return 0;
}

int report_write_text(const struct report *report, FILE *out)
{
	const struct summary *summary = report->summary;
	u32 limit = report->all ? UINT32_MAX : FAILURE_LIMIT;

	write_heading(report, out);
	write_groups(report, "Rings", groups_rings(summary), 1, out);
	write_groups(report, "Clients", groups_clients(summary), 1, out);
	write_groups(report, "Phases of a job", groups_ring_phases(summary), PHASE_ROWS, out);
	if (report->all)
		write_groups(report, "Phases by client", groups_client_phases(summary), PHASE_ROWS,
			     out);
	write_notes(summary, out);
	if (write_slowest(summary, out))
		return -ENOMEM;
	delays_write_text(report->delays, out);
	pacing_write_text(report->pacing, out);
	failures_write_hangs(summary, limit, SEE_ALL, out);
	failures_write_failed_jobs(summary, limit, SEE_ALL, out);
	failures_write_open(summary, limit, SEE_ALL, out);
	trace_info_write_counters(summary->model, out);
	return 0;
}

void report_write_csv(const struct report *report, FILE *out)
{
	struct table table = groups_all(report->summary);

	table_write_csv(&table, out);
}

static void fill_states(const void *context, u32 row, struct cell *cells)
{
	const struct job_counts *counts = context;

	for (int state = 0; state < JOB_STATES; state++)
		cells[state] = cell_int(counts->states[state]);
}

void report_write_json(const struct report *report, struct json_doc *doc)
{
	const struct summary *summary = report->summary;
	struct table rings = groups_rings(summary), clients = groups_clients(summary);
	struct column states[JOB_STATES];

	for (int state = 0; state < JOB_STATES; state++)
		states[state] = (struct column){ job_state_name(state) };

	json_doc_cell(doc, "jobs", cell_int(summary->all.jobs));
	json_doc_cell(doc, "complete", cell_int(summary->all.complete));
	json_doc_cell(doc, "stuck", cell_int(summary->all.stuck));
	json_doc_row(doc, "states", &TABLE(states, 1, fill_states, &summary->all));
	json_doc_cell(doc, "observed_ns", cell_duration(summary->observed));
	trace_info_write_json(summary->model, doc);
	json_doc_table(doc, "rings", &rings);
	json_doc_table(doc, "clients", &clients);
	jobs_write_json(summary->model, &summary->slowest, "slowest_jobs", doc);
	delays_write_json(report->delays, doc);
	pacing_write_json(report->pacing, doc);
	failures_write_json(summary, doc);
}
