// SPDX-License-Identifier: GPL-2.0
#include "output/locks.h"
#include "output/top.h"

/* Lines taken by the heading, the oldest job, and each list's blank line, titles and "more". */
#define FIXED_LINES	13
/* The same for the list of programs, and for the last stutter. */
#define PROGRAM_LINES	3
#define STUTTER_LINES	2

static void fill_group(const struct table *table, u32 row, struct cell *cells)
{
	const struct summary *summary = table->context;
	const struct model *model = summary->model;
	const struct group *group = (const struct group *)table->items + row;
	const struct job_counts *counts = &group->counts;
	s64 ns = summary->observed;
	s64 rate = (counts_ended(counts) * NSEC_PER_SEC + ns / 2) / (ns ?: 1);
	bool in_order = group->ring != NONE && model->rings.at[group->ring].mode == RING_IN_ORDER;

	cells_task(model, group->client, &cells[0], &cells[1]);
	cells_ring(model, group->ring, &cells[2], &cells[3]);
	cells[4] = cell_if(in_order, cell_estimate(cell_share(counts_busy_now(counts), ns)));
	cells[5] = cell_if(ns > 0, cell_int(rate));
	cells[6] = cell_int(counts->open);
	cells[7] = cell_if(model->info->shows & SHOWS_ERRORS, cell_int(counts->errors));
	cells_percentiles(&group->phases[PHASE_LATENCY], &cells[8]);
}

static void write_groups(const struct summary *summary, const struct group *groups, u32 count,
			 u32 limit, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "PID" }, { NULL, "CLIENT" }, { NULL, "DEVICE" }, { NULL, "RING" },
		{ NULL, "BUSY" }, { NULL, "JOBS/s" }, { NULL, "OPEN" }, { NULL, "ERRORS" },
		{ NULL, "P50" }, { NULL, "P99" }, { NULL, "MAX" },
	};

	table_write_section(&TABLE(columns, min(count, limit), fill_group, summary, groups), NULL,
			    out);
	text_put_more(out, count, limit, "narrow it with a filter");
}

static int compare_busy(const void *left, const void *right)
{
	const struct group *a = left, *b = right;

	return compare(counts_busy_now(&b->counts), counts_busy_now(&a->counts)) ?:
	       compare(b->counts.jobs, a->counts.jobs) ?: compare(a->client, b->client) ?:
	       compare(a->ring, b->ring);
}

static void write_oldest(const struct summary *summary, FILE *out)
{
	const struct model *model = summary->model;
	u32 job;

	if (!summary->open.len) {
		fputs("\nNo job is waiting.\n", out);
		return;
	}
	job = summary->open.at[0];
	putc('\n', out);
	text_printf(out, "Oldest job, for %s: %s\n",
		    units_duration(model->end - model->jobs.at[job].seen).text,
		    phrase_job(model, job).text);
	text_printf(out, "  It %s.\n", phrase_blocker(model, job).text);
}

static void fill_lock(const struct table *table, u32 row, struct cell *cells)
{
	const struct lock_row *lock = (const struct lock_row *)table->items + row;
	static struct short_text result;	/* the cell points to it until the next row */

	result = locks_result_text(lock->first);
	cells[0] = cell_text(model_name(table->context, lock->first->caller.function));
	cells[1] = cell_int(lock->figures[LOCK_COUNT]);
	cells[2] = cell_duration(lock->figures[LOCK_TOTAL]);
	cells[3] = cell_duration(lock->figures[LOCK_MAX]);
	cells[4] = cell_text(lock_type_name(lock->first->flags));
	cells[5] = cell_text(result.text);
	cells[1].estimate = lock->sampled;
	cells[2].estimate = lock->sampled;
}

/* A caller gets one row for each lock type and result. */
static void write_locks(const struct top_view *view, u32 count, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "LOCK CALLER" }, { NULL, "WAITS" }, { NULL, "TOTAL" }, { NULL, "MAX" },
		{ NULL, "TYPE" }, { NULL, "RESULT" },
	};

	table_write_section(&TABLE(columns, count, fill_lock, view->summary->model,
				   view->locks->rows.at), NULL, out);
}

static void fill_program(const struct table *table, u32 row, struct cell *cells)
{
	const struct watch *watch = table->context;
	const struct watched_stream *stream = &watch->list.at[row];

	cells[0] = cell_pid(stream->pid);
	cells[1] = cell_text(model_name(watch->model, stream->comm));
	if (stream->crtc != NONE) {
		cells[2] = cell_text(model_name(watch->model,
						watch->model->crtcs.at[stream->crtc].dev));
		cells[3] = cell_uint(watch->model->crtcs.at[stream->crtc].number);
	}
	cells[4] = cell_text(basis_names[stream->basis]);
	if (stream->total_ns) {
		cells[5] = cell_rate((double)NSEC_PER_SEC * stream->frames /
				     (double)stream->total_ns);
		cells[6] = cell_duration(stream->slowest_ns);
	}
	cells[7] = cell_uint(stream->stutters);
	cells[8] = cell_text(stream->frozen ? "frozen" : stream->irregular ? "irregular" : NULL);
}

static u32 count_programs(const struct watch *watch)
{
	return bisect(i, 0, watch->list.len, watch->list.at[i].active);
}

static void write_programs(const struct top_view *view, u32 limit, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "PID" }, { NULL, "PROGRAM" }, { NULL, "DEVICE" }, { NULL, "CRTC" },
		{ NULL, "BY" }, { NULL, "FPS" }, { NULL, "SLOWEST" }, { NULL, "STUTTERS" },
		{ NULL, "NOTE" },
	};

	table_write_section(&TABLE(columns, limit, fill_program, view->watch), NULL, out);
	text_put_more(out, count_programs(view->watch), limit, "narrow it with a filter");
	if (*view->last_stutter.text) {
		putc('\n', out);
		text_printf(out, "Last stutter: %s.\n", view->last_stutter.text);
	}
}

static void write_heading(const struct top_view *view, FILE *out)
{
	const struct summary *summary = view->summary;
	const struct model *model = summary->model;

	fprintf(out, "gpuline top, the last %s. In %.0f s: %" PRIu64 " job%s",
		units_duration(summary->to - summary->from).text,
		(double)(model->end - model->start) / NSEC_PER_SEC, view->jobs_ended,
		plural(view->jobs_ended));
	if (model->info->shows & SHOWS_ERRORS)
		fprintf(out, ", %" PRIu64 " error%s", view->errors, plural(view->errors));
	if (model->info->shows & SHOWS_TIMEOUTS)
		fprintf(out, ", %" PRIu64 " hang%s", view->hangs, plural(view->hangs));
	fprintf(out, ", %" PRIu64 " lost event%s.\n", model->info->lost_events,
		plural(model->info->lost_events));
}

void top_write(const struct top_view *view, int height, FILE *out)
{
	const struct summary *summary = view->summary;
	u32 programs = count_programs(view->watch);
	int fixed = FIXED_LINES + (programs ? PROGRAM_LINES : 0) +
		    (*view->last_stutter.text ? STUTTER_LINES : 0);
	u32 room = height > 0 ? (u32)max(height - fixed, programs ? 4 : 3) : UINT32_MAX;
	u32 locks, rings;

	programs = min(programs, room / 3);
	room -= programs;
	locks = min(view->locks->rows.len, min(room / 3, 5U));
	rings = min(summary->rings.len, (room - locks) / 2);

	write_heading(view, out);
	write_programs(view, programs, out);
	write_groups(summary, summary->rings.at, summary->rings.len, rings, out);
	vec_sort(&view->summary->clients, compare_busy);
	write_groups(summary, summary->clients.at, summary->clients.len, room - locks - rings, out);
	write_oldest(summary, out);
	write_locks(view, locks, out);
}
