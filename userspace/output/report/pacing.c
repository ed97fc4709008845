// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

/* This limits the text. JSON has every row. */
#define MAX_SERIES	10

static const struct column series_columns[] = {
	{ "name", "FRAME" }, { "comm", "CLIENT" }, { "pid", "PID" }, { "count", "COUNT" },
	{ "p50_ns", "TOOK P50" }, { "p99_ns" }, { "max_ns", "MAX" }, { "slowest_at_ns", "AT" },
	{ "interval_p50_ns", "EVERY P50" }, { "interval_p99_ns", "P99" },
	{ "interval_max_ns", "MAX" }, { "missed_vblanks", "MISSED" },
};

static const struct column crtc_columns[] = {
	{ "dev", "DEVICE" }, { "crtc", "CRTC" }, { "count", "VBLANKS" },
	{ "period_p50_ns", "EVERY P50" }, { "period_p99_ns", "P99" }, { "period_max_ns", "MAX" },
	{ "missed", "MISSED" }, { "unseen", "UNSEEN" },
};

void pacing_write(const struct pacing *pacing, enum format format, FILE *out)
{
	const struct model *model = pacing->model;

	table_for_each(i, cells, series_columns, pacing->series.len, format, out, "frames",
		       "Marked frames; 'gpuline why --frame' explains the slowest",
		       MAX_SERIES, SEE_JSON, .origin = model->start) {
		const struct series *series = &pacing->series.at[i];

		cells[0] = cell_text(names_get(pacing->names, series->name));
		cells_task(model, series->client, &cells[2], &cells[1]);
		cells[3] = cell_uint(series->time.count);
		cells_percentiles(&series->time, &cells[4]);
		cells[7] = cell_time(series->slowest_at);
		cells_percentiles(&series->interval, &cells[8]);
		cells[11] = cell_if(series->missed >= 0, cell_int(series->missed));
	}
	table_for_each(i, cells, crtc_columns, pacing->crtcs.len, format, out, "vblanks",
		       "Vblanks; MISSED passed during a stutter, UNSEEN have no event") {
		const struct refresh *refresh = &pacing->crtcs.at[i];

		cells[0] = cell_text(model_name(model, model->crtcs.at[refresh->index].dev));
		cells[1] = cell_uint(refresh->number);
		cells[2] = cell_uint(refresh->vblanks);
		cells_percentiles(&refresh->period, &cells[3]);
		cells[6] = cell_if(refresh->missed >= 0, cell_int(refresh->missed));
		cells[7] = cell_uint(refresh->unseen);
	}
}
