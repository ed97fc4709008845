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

/* A range of groups. The summary's rings are numbered first, and then its clients. */
struct group_range {
	const struct summary *summary;
	u32 first, count;
};

static const struct group *group_at(const struct group_range *range, u32 index)
{
	const struct summary *summary = range->summary;

	index += range->first;
	return index < summary->rings.len ? &summary->rings.at[index] :
					    &summary->clients.at[index - summary->rings.len];
}

static void fill_group(const struct table *table, u32 row, struct cell *cells)
{
	const struct group_range *range = table->context;
	const struct summary *summary = range->summary;
	const struct group *group = group_at(range, row);
	const struct model *model = summary->model;
	const struct job_counts *counts = &group->counts;
	u32 shows = ring_shows(model, group->ring);

	cells[COL_SCOPE] = cell_text(range->first + row < summary->rings.len ? "ring" : "client");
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
static void fill_phases(const struct table *table, u32 row, struct cell *cells)
{
	static const char *const titles[FIGURES] = { "P50", "P99", "MAX" };
	const struct group_range *range = table->context;
	const struct model *model = range->summary->model;
	const struct group *group = group_at(range, row / FIGURES);
	/* PHASE_WAIT is the sum of the next two columns, so it is shown only in their absence. */
	bool skip_wait = group->phases[PHASE_DEPENDENCY].count;
	struct cell figures[FIGURES];
	u32 figure = row % FIGURES;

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

static void write_section(const struct group_range *range, const char *heading, bool phases,
			  bool all, FILE *out)
{
	u32 limit = phases ? MAX_ROWS / FIGURES : MAX_ROWS;
	u32 shown = all ? range->count : min(range->count, limit);
	struct table table = phases ? TABLE(phase_columns, shown * FIGURES, fill_phases, range) :
				      TABLE(columns, shown, fill_group, range);

	table_write_section(&table, heading, out);
	text_put_more(out, range->count, shown, "--all shows them");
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
	const struct group_range rings = { summary, 0, summary->rings.len };
	const struct group_range clients = { summary, rings.count, summary->clients.len };

	if (format == FORMAT_CSV) {
		table_write_csv(&TABLE(columns, rings.count + clients.count, fill_group, &rings),
				out);
	} else if (format == FORMAT_JSON) {
		json_put_table(out, "rings", &TABLE(columns, rings.count, fill_group, &rings));
		json_put_table(out, "clients",
			       &TABLE(columns, clients.count, fill_group, &clients));
	} else {
		write_section(&rings, "Rings", false, all, out);
		write_section(&clients, "Clients", false, all, out);
		write_section(&rings, "Phases of a job", true, all, out);
		if (all)
			write_section(&clients, "Phases by client", true, all, out);
		write_notes(summary, out);
	}
}
