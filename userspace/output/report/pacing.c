// SPDX-License-Identifier: GPL-2.0
#include "output/report/pacing.h"

#include "output/common/text.h"

/* In text; JSON has them all. */
#define MAX_SERIES	10

static void fill_spread(const struct percentiles *percentiles, struct cell *cells)
{
	cells[0] = cell_duration(percentiles->p50);
	cells[1] = cell_duration(percentiles->p99);
	cells[2] = cell_duration(percentiles->max);
}

static const struct column series_columns[] = {
	{ "name", "FRAME" }, { "comm", "CLIENT" }, { "pid", "PID" }, { "count", "COUNT" },
	{ "p50_ns", "TOOK P50" }, { "p99_ns" }, { "max_ns", "MAX" }, { "slowest_at_ns", "AT" },
	{ "interval_p50_ns", "EVERY P50" }, { "interval_p99_ns", "P99" },
	{ "interval_max_ns", "MAX" }, { "missed_vblanks", "MISSED" },
};

static void fill_series(const void *context, u32 row, struct cell *cells)
{
	const struct pacing *pacing = context;
	const struct series *series = &pacing->series.at[row];

	cells[0] = cell_text(names_get(pacing->names, series->name));
	cells[1] = cell_text(task_comm(pacing->model, series->client));
	cells[2] = cell_pid(task_pid(pacing->model, series->client));
	cells[3] = cell_uint(series->time.count);
	fill_spread(&series->time, &cells[4]);
	cells[7] = cell_time(series->slowest_at);
	fill_spread(&series->interval, &cells[8]);
	cells[11] = cell_if(series->missed >= 0, cell_int(series->missed));
}

static struct table series_table(const struct pacing *pacing)
{
	struct table table = TABLE(series_columns, pacing->series.len, fill_series, pacing);

	table.origin = pacing->model->start;
	return table;
}

static const struct column crtc_columns[] = {
	{ "crtc", "CRTC" }, { "count", "VBLANKS" }, { "period_p50_ns", "EVERY P50" },
	{ "period_p99_ns", "P99" }, { "period_max_ns", "MAX" }, { "missed", "MISSED" },
	{ "unseen", "UNSEEN" },
};

static void fill_crtc(const void *context, u32 row, struct cell *cells)
{
	const struct crtc *crtc = &((const struct pacing *)context)->crtcs.at[row];

	cells[0] = cell_uint(crtc->number);
	cells[1] = cell_uint(crtc->vblanks);
	fill_spread(&crtc->period, &cells[2]);
	cells[5] = cell_if(crtc->missed >= 0, cell_int(crtc->missed));
	cells[6] = cell_uint(crtc->unseen);
}

static struct table crtc_table(const struct pacing *pacing)
{
	return TABLE(crtc_columns, pacing->crtcs.len, fill_crtc, pacing);
}

void pacing_write_text(const struct pacing *pacing, FILE *out)
{
	struct table series = series_table(pacing), crtcs = crtc_table(pacing);

	if (series.rows) {
		fputs("\nFrames; 'gpuline why --frame' explains the slowest\n", out);
		series.rows = min(series.rows, (u32)MAX_SERIES);
		table_write_text(&series, out);
		text_put_more(out, pacing->series.len, series.rows, "--json has them");
	}
	if (crtcs.rows) {
		fputs("\nVblanks; MISSED passed during a slow job, UNSEEN have no event\n", out);
		table_write_text(&crtcs, out);
	}
}

void pacing_write_json(const struct pacing *pacing, struct json_doc *doc)
{
	struct table series = series_table(pacing), crtcs = crtc_table(pacing);

	json_doc_table(doc, "frames", &series);
	json_doc_table(doc, "vblanks", &crtcs);
}
