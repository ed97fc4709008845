// SPDX-License-Identifier: GPL-2.0
#include "output/locks.h"
#include "output/top.h"

/* Lines taken by the heading, the oldest job, and each list's blank line, titles and "more". */
#define FIXED_LINES	13
/* The same for the list of programs, and for the last stutter. */
#define PROGRAM_LINES	3
#define STUTTER_LINES	2
#define USE_FILTER	"narrow it with a filter"

static void write_groups(const struct summary *summary, const struct group *groups, u32 count,
			 u32 limit, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "PID" }, { NULL, "CLIENT" }, { NULL, "DEVICE" }, { NULL, "RING" },
		{ NULL, "BUSY" }, { NULL, "JOBS/s" }, { NULL, "OPEN" }, { NULL, "ERRORS" },
		{ NULL, "P50" }, { NULL, "P99" }, { NULL, "MAX" },
	};
	const struct model *model = summary->model;
	s64 ns = summary->observed;

	table_for_each(i, cells, columns, count, FORMAT_TEXT, out, .limit = limit, USE_FILTER) {
		const struct group *group = &groups[i];
		const struct job_counts *counts = &group->counts;

		cells_task(model, group->client, &cells[0], &cells[1]);
		cells_ring(model, group->ring, &cells[2], &cells[3]);
		if (group->ring != NONE && model->rings.at[group->ring].mode == RING_IN_ORDER)
			cells[4] = cell_estimate(cell_share(counts_busy_now(counts), ns));
		if (ns > 0)
			cells[5] = cell_int((counts_ended(counts) * NSEC_PER_SEC + ns / 2) / ns);
		cells[6] = cell_int(counts->open);
		cells[7] = cell_if(model->info->shows & SHOWS_ERRORS, cell_int(counts->errors));
		cells_percentiles(&group->phases[PHASE_LATENCY], &cells[8]);
	}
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

/* A caller gets one row for each lock type and result. */
static void write_locks(const struct top_view *view, u32 count, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "LOCK CALLER" }, { NULL, "WAITS" }, { NULL, "TOTAL" }, { NULL, "MAX" },
		{ NULL, "TYPE" }, { NULL, "RESULT" },
	};
	const struct model *model = view->summary->model;
	struct short_text result;

	table_for_each(i, cells, columns, count, FORMAT_TEXT, out) {
		const struct lock_row *lock = &view->locks->rows.at[i];

		result = locks_result_text(lock->first);
		cells[0] = cell_text(model_name(model, lock->first->caller.function));
		cells[1] = cell_int(lock->figures[LOCK_COUNT]);
		cells[2] = cell_duration(lock->figures[LOCK_TOTAL]);
		cells[3] = cell_duration(lock->figures[LOCK_MAX]);
		cells[4] = cell_text(lock_type_name(lock->first->flags));
		cells[5] = cell_text(result.text);
		cells[1].estimate = lock->sampled;
		cells[2].estimate = lock->sampled;
	}
}

static void write_programs(const struct top_view *view, u32 count, u32 limit, FILE *out)
{
	static const struct column columns[] = {
		{ NULL, "PID" }, { NULL, "PROGRAM" }, { NULL, "DEVICE" }, { NULL, "CRTC" },
		{ NULL, "BY" }, { NULL, "FPS" }, { NULL, "SLOWEST" }, { NULL, "STUTTERS" },
		{ NULL, "NOTE" },
	};
	const struct model *model = view->watch->model;

	table_for_each(i, cells, columns, count, FORMAT_TEXT, out, .limit = limit, USE_FILTER) {
		const struct watched_stream *stream = &view->watch->list.at[i];

		cells[0] = cell_pid(stream->pid);
		cells[1] = cell_text(model_name(model, stream->comm));
		if (stream->crtc != NONE) {
			cells[2] = cell_text(model_name(model, model->crtcs.at[stream->crtc].dev));
			cells[3] = cell_uint(model->crtcs.at[stream->crtc].number);
		}
		cells[4] = cell_text(basis_names[stream->basis]);
		if (stream->total_ns) {
			cells[5] = cell_rate((double)NSEC_PER_SEC * stream->frames /
					     (double)stream->total_ns);
			cells[6] = cell_duration(stream->slowest_ns);
		}
		cells[7] = cell_uint(stream->stutters);
		if (stream->frozen || stream->irregular)
			cells[8] = cell_text(stream->frozen ? "frozen" : "irregular");
	}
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
	u32 active = bisect(i, 0, view->watch->list.len, view->watch->list.at[i].active);
	int fixed = FIXED_LINES + (active ? PROGRAM_LINES : 0) +
		    (*view->last_stutter.text ? STUTTER_LINES : 0);
	u32 room = height > 0 ? (u32)max(height - fixed, active ? 4 : 3) : UINT32_MAX;
	u32 programs = min(active, room / 3), locks, rings;

	room -= programs;
	locks = min(view->locks->rows.len, min(room / 3, 5U));
	rings = min(summary->rings.len, (room - locks) / 2);

	write_heading(view, out);
	write_programs(view, active, programs, out);
	write_groups(summary, summary->rings.at, summary->rings.len, rings, out);
	vec_sort(&view->summary->clients, compare_busy);
	write_groups(summary, summary->clients.at, summary->clients.len, room - locks - rings, out);
	write_oldest(summary, out);
	write_locks(view, locks, out);
}
