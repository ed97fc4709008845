// SPDX-License-Identifier: GPL-2.0
/* An answer for a terminal: the sentence, then the path, folded so that it fits a screen. */
#include <errno.h>

#include "output/text.h"
#include "output/why.h"
#include "output/words.h"

/* With more rows than this, neighbours that are each under one such part of the path share one. */
#define MAX_ROWS	30
#define BAR_WIDTH	10
/* Of a long chain of blockers, so many from each end. */
#define CHAIN_ENDS	8

struct page {
	const struct why *why;
	const struct why_style *style;
	FILE *out;
	struct words line;
	int err;
};

struct row {
	s64 from, to;
	const struct segment *longest;
	u32 parts;		/* different jobs, or tasks that had the CPU */
	u32 mixed;		/* how many rows it stands for, if more than one */
	s64 by_cause[CAUSES];
};

static void line_break(struct page *page)
{
	const char *prefix = page->style->prefix ?: "";

	fprintf(page->out, "%.*s\n", (int)strcspn(prefix, " "), prefix);
}

/* Returns where to write the line, or NULL. */
static FILE *line_begin(struct page *page)
{
	if (!page->err && !words_begin(&page->line))
		page->err = -ENOMEM;
	return page->err ? NULL : page->line.out;
}

static void line_end(struct page *page, bool bold)
{
	char *text = words_end(&page->line);

	if (!text) {
		page->err = -ENOMEM;
		return;
	}
	bold = bold && page->style->colour;
	fprintf(page->out, "%s%s", page->style->prefix ?: "", bold ? "\033[1m" : "");
	text_put(page->out, text);
	fprintf(page->out, "%s\n", bold ? "\033[0m" : "");
	free(text);
}

static void line_put(struct page *page, const char *text)
{
	fprintf(page->out, "%s%s\n", page->style->prefix ?: "", text);
}

static bool folds_with(const struct why *why, const struct segment *a, const struct segment *b)
{
	const struct model *model = why->model;

	if (a->cause != b->cause || a->detail != b->detail || a->task != b->task)
		return false;
	if (cause_is_job(a->cause) || a->cause == CAUSE_SCHEDULER)
		return model->jobs.at[a->job].sched == model->jobs.at[b->job].sched &&
		       why_is_own(why, a) == why_is_own(why, b);
	if (a->cause == CAUSE_LOCK) {
		const struct lock_wait *x = &model->locks.waits.at[a->lock_wait];
		const struct lock_wait *y = &model->locks.waits.at[b->lock_wait];

		return x->caller.function == y->caller.function && x->owner == y->owner;
	}
	return a->cause == CAUSE_CPU || a->fence == b->fence;
}

/* Between two jobs of a run the scheduler takes a moment, which should not cut the run up. */
static bool is_hand_over(const struct why *why, const struct row *row, u32 index)
{
	const struct segment *segment = &why->path.segments.at[index];

	return segment->cause == CAUSE_SCHEDULER && index + 1 < why->path.segments.len &&
	       folds_with(why, row->longest, segment + 1) &&
	       segment_ns(segment) < segment_ns(row->longest) + segment_ns(segment + 1);
}

static void row_take(struct row *row, const struct segment *segment)
{
	if (segment->cause == row->longest->cause) {
		row->parts += cause_is_job(segment->cause) ? segment->job != segment[-1].job ||
							     segment[-1].cause != segment->cause :
							     segment->rival != row->longest->rival;
		if (segment_ns(segment) > segment_ns(row->longest))
			row->longest = segment;
	}
	row->to = segment->to;
	row->by_cause[segment->cause] += segment_ns(segment);
}

/* The row that begins at segment *@next, which moves past it. */
static struct row next_row(const struct page *page, u32 *next)
{
	const struct why *why = page->why;
	const struct segment *first = &why->path.segments.at[(*next)++];
	struct row row = { first->from, first->to, first, 1 };

	row.by_cause[first->cause] = segment_ns(first);
	while (*next < why->path.segments.len && !page->style->unfolded &&
	       (folds_with(why, first, &why->path.segments.at[*next]) ||
		is_hand_over(why, &row, *next)))
		row_take(&row, &why->path.segments.at[(*next)++]);
	return row;
}

static void row_mix(struct row *mix, const struct row *row)
{
	if (!mix->mixed++) {
		*mix = *row;
		mix->mixed = 1;
		return;
	}
	mix->to = row->to;
	if (segment_ns(row->longest) > segment_ns(mix->longest))
		mix->longest = row->longest;
	for (enum cause cause = 0; cause < CAUSES; cause++)
		mix->by_cause[cause] += row->by_cause[cause];
}

/* "execution 82%, scheduler 18%" */
static void put_shares(FILE *out, const s64 *by_cause, s64 whole)
{
	u32 shown = 0;

	for (;;) {
		enum cause most = CAUSES;

		for (enum cause cause = 0; cause < CAUSES; cause++)
			if (by_cause[cause] && !(shown & BIT(cause)) &&
			    (most == CAUSES || by_cause[cause] > by_cause[most]))
				most = cause;
		if (most == CAUSES)
			return;
		fprintf(out, "%s%s %s", shown ? ", " : "", cause_name(most),
			words_share(by_cause[most], whole).text);
		shown |= BIT(most);
	}
}

static void write_row(struct page *page, const struct row *row)
{
	const struct why *why = page->why;
	s64 whole = why->path.to - why->path.from, ns = row->to - row->from;
	s64 between = ns - row->by_cause[row->longest->cause];
	int bar = (int)(BAR_WIDTH * (double)ns / (double)whole + 0.5);
	FILE *out = line_begin(page);

	if (!out)
		return;
	fprintf(out, "%9s %9s %5s %-*.*s %-10s ", units_duration(row->from - why->path.from).text,
		units_duration(ns).text, words_share(ns, whole).text, BAR_WIDTH, bar, "##########",
		row->mixed > 1 ? "..." : cause_name(row->longest->cause));
	if (row->mixed > 1) {
		fprintf(out, "%u short steps: ", row->mixed);
		put_shares(out, row->by_cause, ns);
	} else {
		words_segment(out, why, row->longest, row->parts);
		if (between)
			fprintf(out, "; %s of it in the scheduler", units_duration(between).text);
	}
	line_end(page, row->mixed <= 1 && row->from <= why->culprit.segment.from &&
		       why->culprit.segment.to <= row->to);
}

static void write_path(struct page *page)
{
	const struct path *path = &page->why->path;
	struct row mix = {};
	s64 brief = 0;
	u32 rows = 0;

	for (u32 next = 0; next < path->segments.len && rows <= MAX_ROWS; rows++)
		next_row(page, &next);
	if (rows > MAX_ROWS && !page->style->unfolded)
		brief = (path->to - path->from) / MAX_ROWS;

	line_break(page);
	line_put(page, "    AFTER       FOR SHARE            CAUSE");
	for (u32 next = 0; next < path->segments.len;) {
		struct row row = next_row(page, &next);

		if (row.to - row.from <= brief) {
			row_mix(&mix, &row);
			continue;
		}
		if (mix.mixed)
			write_row(page, &mix);
		mix.mixed = 0;
		write_row(page, &row);
	}
	if (mix.mixed)
		write_row(page, &mix);
}

static void write_totals(struct page *page)
{
	const struct why *why = page->why;
	s64 whole = why->path.to - why->path.from;
	FILE *out = line_begin(page);

	if (!out)
		return;
	fprintf(out, "From %s s to %s s of the trace: ",
		units_seconds(time_between(why->model->start, why->path.from)).text,
		units_seconds(time_between(why->model->start, why->path.to)).text);
	if (why->is_frame)
		fprintf(out, "CPU %s, GPU %s; ", units_duration(why->by_side[SIDE_CPU]).text,
			units_duration(why->by_side[SIDE_GPU]).text);
	put_shares(out, why->by_cause, whole);
	fputc('.', out);
	line_end(page, false);
}

static void write_blocker(struct page *page, const struct blocker *blocker)
{
	static const char *const links[] = {
		[BLOCKER_DEPENDENCY] = "depends on",
		[BLOCKER_CONTEXT] = "is queued after",
		[BLOCKER_RING] = "is behind",
		[BLOCKER_FENCE] = "depends on",
	};
	const struct why *why = page->why;
	bool last = blocker == &why->blockers.at[why->blockers.len - 1];
	FILE *out = line_begin(page);

	if (!out)
		return;
	fprintf(out, "  %s %s ", blocker == why->blockers.at ? "   it" : "which",
		links[blocker->kind]);
	words_blocker(out, why, blocker);
	if (last && why->deadlock)
		fputs(": a deadlock", out);
	line_end(page, last);
}

static void write_blockers(struct page *page)
{
	const struct why *why = page->why;
	u32 count = why->blockers.len;
	char text[128];

	line_break(page);
	snprintf(text, sizeof(text), "Job %s when the trace ended:",
		 fence_text(why->model->jobs.at[why->job].fence).text);
	line_put(page, text);
	for (u32 i = 0; i < count; i++) {
		if (i == CHAIN_ENDS && count > 3 * CHAIN_ENDS && !page->style->unfolded) {
			snprintf(text, sizeof(text), "  ... %u more ...", count - 2 * CHAIN_ENDS);
			line_put(page, text);
			i = count - CHAIN_ENDS;
		}
		write_blocker(page, &why->blockers.at[i]);
	}
}

static void write_suspects(struct page *page)
{
	const struct why *why = page->why;

	line_break(page);
	line_put(page, "Suspects, which had jobs inside the GPU at the same time:");
	for (u32 i = 0; i < why->suspect_count; i++) {
		const struct suspect *suspect = &why->suspects[i];
		FILE *out = line_begin(page);

		if (!out)
			return;
		fprintf(out, "%9s  ", units_duration(suspect->ns).text);
		if (suspect->jobs > 1)
			fprintf(out, "%u jobs, above all ", suspect->jobs);
		words_job_on_ring(out, why->model, suspect->job);
		line_end(page, false);
	}
}

static const struct segment *find_segment(const struct why *why, enum cause cause)
{
	vec_for_each(segment, &why->path.segments)
		if (segment->cause == cause)
			return segment;
	return NULL;
}

static void write_device_note(struct page *page, const struct segment *segment)
{
	const struct model *model = page->why->model;
	u32 ring = job_ring(model, &model->jobs.at[segment->job]);
	const char *reason = ring_mode_reason(model->rings.at[ring].mode);
	FILE *out = line_begin(page);

	if (!out)
		return;
	fputs("Device time is execution or waiting, and the trace cannot say which", out);
	fprintf(out, "%s%s.", reason ? ": " : "", reason ?: "");
	line_end(page, false);
}

static bool shows_ready(const struct why *why)
{
	const struct model *model = why->model;

	return why->job == NONE || model->info->shows & SHOWS_DEPS ||
	       time_known(model->jobs.at[why->job].ready);
}

static void write_notes(struct page *page)
{
	const struct why *why = page->why;

	if (why->by_cause[CAUSE_EXECUTION])
		line_put(page, "Execution is estimated from completion times.");
	if (why->by_cause[CAUSE_DEVICE])
		write_device_note(page, find_segment(why, CAUSE_DEVICE));
	if (why->by_cause[CAUSE_EXECUTION] && !shows_ready(why))
		line_put(page,
			 "This trace lists no dependencies: a job behind others may have had one too.");
	if (why->is_frame && why->by_side[SIDE_UNKNOWN] && !(why->model->info->types & EVENTS_CPU))
		line_put(page,
			 "This trace has no sched_switch or sched_waking events; 'gpuline record' adds them.");
}

int why_write_text(const struct why *why, const struct why_style *style, FILE *out)
{
	struct page page = { why, style, out };

	if (line_begin(&page)) {
		words_sentence(page.line.out, why);
		line_end(&page, true);
	}
	if (why->blockers.len)
		write_blockers(&page);
	if (!why->path.segments.len)
		return page.err;
	write_path(&page);
	if (why->suspect_count)
		write_suspects(&page);
	line_break(&page);
	write_totals(&page);
	write_notes(&page);
	return page.err;
}
