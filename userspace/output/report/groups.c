// SPDX-License-Identifier: GPL-2.0
#include "output/common/jobs.h"
#include "output/report/groups.h"

enum {
	COL_SCOPE, COL_DEV, COL_RING, COL_DRIVER, COL_SCHEDULERS, COL_IN_ORDER, COL_COMM, COL_PID,
	COL_JOBS, COL_BUSY, COL_SHARE, COL_ERRORS, COL_KILLED, COL_HANGS, COL_OPEN, COL_PHASES,
};

#define PHASE_COLUMNS(phase, name, p50, p99, max)			\
	[COL_PHASES + PHASE_ROWS * (phase)] = { name "_p50_ns", p50 },	\
	{ name "_p99_ns", p99 }, { name "_max_ns", max }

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
	PHASE_COLUMNS(PHASE_DEPENDENCY, "dependency", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_SCHEDULER, "scheduler", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_HW_QUEUE, "hw_queue", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_EXECUTION, "execution", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_DEVICE, "device", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_WAIT, "wait", NULL, NULL, NULL),
	PHASE_COLUMNS(PHASE_LATENCY, "latency", "LATENCY P50", "P99", "MAX"),
};

static s64 spread_figure(const struct percentiles *percentiles, u32 row)
{
	const s64 figures[PHASE_ROWS] = { percentiles->p50, percentiles->p99, percentiles->max };

	return figures[row];
}

static void fill_group(const struct summary *summary, const struct group *group,
		       struct cell *cells)
{
	const struct model *model = summary->model;
	const struct job_counts *counts = &group->counts;
	u32 shows = model->info->shows;

	cells[COL_DEV] = cell_ring_dev(model, group->ring);
	cells[COL_RING] = cell_ring_name(model, group->ring);
	if (group->ring != NONE) {
		const struct ring *ring = &model->rings.at[group->ring];

		cells[COL_DRIVER] = cell_text(model_name(model, ring->driver));
		cells[COL_SCHEDULERS] = cell_int(ring->scheds);
		cells[COL_IN_ORDER] = cell_bool(ring->mode == RING_IN_ORDER);
	}
	cells[COL_COMM] = cell_text(task_comm(model, group->client));
	cells[COL_PID] = cell_pid(task_pid(model, group->client));
	cells[COL_JOBS] = cell_int(counts->jobs);
	cells[COL_BUSY] = cell_estimate(cell_duration(counts->busy));
	cells[COL_SHARE] = cell_estimate(cell_share(counts->busy, summary->observed));
	cells[COL_ERRORS] = cell_if(shows & SHOWS_ERRORS, cell_int(counts->errors));
	cells[COL_KILLED] = cell_if(shows & SHOWS_KILLS || counts->states[JOB_STATE_KILLED],
				    cell_int(counts->states[JOB_STATE_KILLED]));
	cells[COL_HANGS] = cell_if(shows & SHOWS_TIMEOUTS, cell_int(counts->hangs));
	cells[COL_OPEN] = cell_int(counts->open);
	for (u32 i = 0; i < JOB_PHASES * PHASE_ROWS; i++)
		cells[COL_PHASES + i] = cell_duration(spread_figure(&group->phases[i / PHASE_ROWS],
								    i % PHASE_ROWS));
}

static void fill_ring(const void *context, u32 row, struct cell *cells)
{
	const struct summary *summary = context;

	fill_group(summary, &summary->rings.at[row], cells);
	cells[COL_SCOPE] = cell_text("ring");
}

static void fill_client(const void *context, u32 row, struct cell *cells)
{
	const struct summary *summary = context;

	fill_group(summary, &summary->clients.at[row], cells);
	cells[COL_SCOPE] = cell_text("client");
}

static void fill_any(const void *context, u32 row, struct cell *cells)
{
	const struct summary *summary = context;

	if (row < summary->rings.len)
		fill_ring(summary, row, cells);
	else
		fill_client(summary, row - summary->rings.len, cells);
}

struct table groups_rings(const struct summary *summary)
{
	return TABLE(columns, summary->rings.len, fill_ring, summary);
}

struct table groups_clients(const struct summary *summary)
{
	return TABLE(columns, summary->clients.len, fill_client, summary);
}

struct table groups_all(const struct summary *summary)
{
	return TABLE(columns, summary->rings.len + summary->clients.len, fill_any, summary);
}

enum { PHASE_COL_DEV, PHASE_COL_RING, PHASE_COL_COMM, PHASE_COL_FIGURE, PHASE_COL_FIRST };

static const enum job_phase shown_phases[] = {
	PHASE_WAIT, PHASE_DEPENDENCY, PHASE_SCHEDULER, PHASE_HW_QUEUE, PHASE_EXECUTION,
	PHASE_DEVICE,
};

static const struct column phase_columns[] = {
	{ NULL, "DEVICE" }, { NULL, "RING" }, { NULL, "CLIENT" }, { NULL, "" },
	{ NULL, "UNTIL RUN" }, { NULL, "DEPS" }, { NULL, "SCHED" }, { NULL, "HW QUEUE" },
	{ NULL, "EXEC" }, { NULL, "IN GPU" },
};

static void fill_phases(const struct model *model, const struct group *group, u32 row,
			struct cell *cells)
{
	static const char *const figures[PHASE_ROWS] = { "P50", "P99", "MAX" };
	/* The sum of the two phases before the run is worth a column only in their place. */
	bool split = group->phases[PHASE_DEPENDENCY].count;

	cells[PHASE_COL_DEV] = row ? cell_text("") : cell_ring_dev(model, group->ring);
	cells[PHASE_COL_RING] = row ? cell_text("") : cell_ring_name(model, group->ring);
	cells[PHASE_COL_COMM] = cell_text(row ? "" : task_comm(model, group->client));
	cells[PHASE_COL_FIGURE] = cell_text(figures[row]);
	for (size_t i = split; i < ARRAY_SIZE(shown_phases); i++) {
		struct cell *cell = &cells[PHASE_COL_FIRST + i];

		*cell = cell_duration(spread_figure(&group->phases[shown_phases[i]], row));
		cell->estimate = job_phase_is_estimate(shown_phases[i]);
	}
}

static void fill_ring_phases(const void *context, u32 row, struct cell *cells)
{
	const struct summary *summary = context;

	fill_phases(summary->model, &summary->rings.at[row / PHASE_ROWS], row % PHASE_ROWS, cells);
}

static void fill_client_phases(const void *context, u32 row, struct cell *cells)
{
	const struct summary *summary = context;

	fill_phases(summary->model, &summary->clients.at[row / PHASE_ROWS], row % PHASE_ROWS,
		    cells);
}

struct table groups_ring_phases(const struct summary *summary)
{
	return TABLE(phase_columns, summary->rings.len * PHASE_ROWS, fill_ring_phases, summary);
}

struct table groups_client_phases(const struct summary *summary)
{
	return TABLE(phase_columns, summary->clients.len * PHASE_ROWS, fill_client_phases, summary);
}
