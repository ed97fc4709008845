// SPDX-License-Identifier: GPL-2.0
#include "output/report/report.h"

/* The most rows in a text table, unless --all is given. */
#define MAX_ROWS	24
/* Each phase has a p50, a p99 and a max. */
#define FIGURES		3

enum {
	COL_SCOPE, COL_DEV, COL_RING, COL_DRIVER, COL_SCHEDULERS, COL_IN_ORDER, COL_COMM, COL_PID,
	COL_JOBS, COL_BUSY, COL_SHARE, COL_ERRORS, COL_KILLED, COL_HANGS, COL_OPEN, COL_PHASES,
};

static const struct column columns[] = {
	[COL_SCOPE] = { "scope" },
	[COL_DEV] = { "dev", "DEVICE" },
	[COL_RING] = { "ring", "RING" },
	[COL_DRIVER] = { "driver" },
	[COL_SCHEDULERS] = { "schedulers" },
	[COL_IN_ORDER] = { "in_order" },
	[COL_COMM] = { "comm", "CLIENT" },
	[COL_PID] = { "pid", "PID" },
	[COL_JOBS] = { "jobs", "JOBS" },
	[COL_BUSY] = { "busy_ns", "BUSY" },
	[COL_SHARE] = { "busy_share", "SHARE" },
	[COL_ERRORS] = { "errors", "ERRORS" },
	[COL_KILLED] = { "killed" },
	[COL_HANGS] = { "timeouts", "HANGS" },
	[COL_OPEN] = { "open" },
	[COL_PHASES] = { "dependency_p50_ns" }, { "dependency_p99_ns" }, { "dependency_max_ns" },
	{ "scheduler_p50_ns" }, { "scheduler_p99_ns" }, { "scheduler_max_ns" },
	{ "hw_queue_p50_ns" }, { "hw_queue_p99_ns" }, { "hw_queue_max_ns" },
	{ "execution_p50_ns" }, { "execution_p99_ns" }, { "execution_max_ns" },
	{ "device_p50_ns" }, { "device_p99_ns" }, { "device_max_ns" },
	{ "wait_p50_ns" }, { "wait_p99_ns" }, { "wait_max_ns" },
	{ "latency_p50_ns", "LATENCY P50" }, { "latency_p99_ns", "P99" },
	{ "latency_max_ns", "MAX" },
};

/* The summary's rings are numbered first, and then its clients. */
static void fill_group(const struct summary *summary, u32 index, struct cell *cells)
{
	bool of_ring = index < summary->rings.len;
	const struct group *group = of_ring ? &summary->rings.at[index] :
					      &summary->clients.at[index - summary->rings.len];
	const struct model *model = summary->model;
	const struct job_counts *counts = &group->counts;
	u32 shows = ring_shows(model, group->ring);

	cells[COL_SCOPE] = cell_text(of_ring ? "ring" : "client");
	cells_ring(model, group->ring, &cells[COL_DEV], &cells[COL_RING]);
	if (group->ring != NONE) {
		const struct ring *ring = &model->rings.at[group->ring];

		cells[COL_DRIVER] = cell_text(model_name(model, ring->driver));
		cells[COL_SCHEDULERS] = cell_int(ring->scheds);
		cells[COL_IN_ORDER] = cell_bool(ring->mode == RING_IN_ORDER);
	}
	cells_task(model, group->client, &cells[COL_PID], &cells[COL_COMM]);
	cells[COL_JOBS] = cell_int(counts->jobs);
	cells[COL_BUSY] = cell_estimate(cell_duration(counts->busy));
	cells[COL_SHARE] = cell_estimate(cell_share(counts->busy, summary->observed));
	cells[COL_ERRORS] = cell_if(shows & SHOWS_ERRORS, cell_int(counts->errors));
	cells[COL_KILLED] = cell_if(shows & SHOWS_KILLS || counts->states[JOB_STATE_KILLED],
				    cell_int(counts->states[JOB_STATE_KILLED]));
	cells[COL_HANGS] = cell_if(shows & SHOWS_TIMEOUTS, cell_int(counts->hangs));
	cells[COL_OPEN] = cell_int(counts->open);
	for (int i = 0; i < JOB_PHASES; i++)
		cells_percentiles(&group->phases[i], &cells[COL_PHASES + FIGURES * i]);
}

enum { PHASE_COL_DEV, PHASE_COL_RING, PHASE_COL_COMM, PHASE_COL_FIGURE, PHASE_COL_FIRST };

static const struct column phase_columns[] = {
	{ NULL, "DEVICE" }, { NULL, "RING" }, { NULL, "CLIENT" }, { NULL, "" },
	{ NULL, "UNTIL RUN" }, { NULL, "DEPS" }, { NULL, "SCHED" }, { NULL, "HW QUEUE" },
	{ NULL, "EXEC" }, { NULL, "IN GPU" },
};

/* Each group takes one row for each figure, and only the first of them names it. */
static void fill_phases(const struct model *model, const struct group *group, u32 figure,
			struct cell *cells)
{
	static const char *const titles[FIGURES] = { "P50", "P99", "MAX" };
	/* PHASE_WAIT is the sum of the next two columns, so it is shown only in their absence. */
	bool skip_wait = group->phases[PHASE_DEPENDENCY].count;
	struct cell figures[FIGURES];

	cells_ring(model, group->ring, &cells[PHASE_COL_DEV], &cells[PHASE_COL_RING]);
	cells[PHASE_COL_COMM] = cell_text(task_comm(model, group->client));
	for (int i = 0; figure && i < PHASE_COL_FIGURE; i++)
		cells[i] = cell_text("");
	cells[PHASE_COL_FIGURE] = cell_text(titles[figure]);
	for (int i = skip_wait; i <= PHASE_WAIT; i++) {
		enum job_phase phase = i ? i - 1 : PHASE_WAIT;

		cells_percentiles(&group->phases[phase], figures);
		cells[PHASE_COL_FIRST + i] = figures[figure];
		cells[PHASE_COL_FIRST + i].estimate = job_phase_is_estimate(phase);
	}
}

static void write_phases(const struct model *model, const struct group *groups, u32 count,
			 u32 limit, const char *heading, FILE *out)
{
	table_for_each(i, cells, phase_columns, min(count, limit) * FIGURES, FORMAT_TEXT, out,
		       .heading = heading)
		fill_phases(model, &groups[i / FIGURES], i % FIGURES, cells);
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
	for (int mode = 0; mode < RING_MODES; mode++)
		if (counts[mode] && mode != RING_IN_ORDER)
			text_printf(out,
				    "IN GPU is executing or waiting there. No busy time for %s%s: %s.\n",
				    phrase_ring(model, example[mode]).text,
				    counts[mode] > 1 ? phrase(" and %u more",
							      counts[mode] - 1).text : "",
				    ring_mode_reasons[mode]);
}

void groups_write(const struct summary *summary, enum format format, bool all, FILE *out)
{
	u32 rings = summary->rings.len, clients = summary->clients.len;
	u32 limit = all ? UINT32_MAX : MAX_ROWS;

	/* CSV has only one table. */
	table_for_each(i, cells, columns, format == FORMAT_CSV ? rings + clients : rings, format,
		       out, "rings", "Rings", limit, SEE_ALL)
		fill_group(summary, i, cells);
	if (format == FORMAT_CSV)
		return;
	table_for_each(i, cells, columns, clients, format, out, "clients", "Clients", limit,
		       SEE_ALL)
		fill_group(summary, rings + i, cells);
	if (format == FORMAT_JSON)
		return;
	write_phases(summary->model, summary->rings.at, rings, limit / FIGURES, "Phases of a job",
		     out);
	if (all)
		write_phases(summary->model, summary->clients.at, clients, limit,
			     "Phases by client", out);
	write_notes(summary, out);
}
