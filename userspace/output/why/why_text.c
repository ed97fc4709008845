// SPDX-License-Identifier: GPL-2.0
/* Writes the explanation for a terminal: one sentence, then the path, folded to fit a screen. */
#include "output/why/why.h"

/* If there are more than MAX_ROWS, adjacent rows under 1/SMALL_PART of the path are merged. */
#define MAX_ROWS	14
#define SMALL_PART	25
#define BAR_WIDTH	10
/* A long chain of blockers is cut to this many links at each end. */
#define CHAIN_ENDS	8

struct why_printer {
	const struct why_style *style;
	FILE *out;
};

struct row {
	s64 from, to;
	const struct segment *longest;
	u32 parts;		/* number of distinct jobs, or of tasks that took the CPU */
	u32 merged;		/* number of short rows merged into this one */
	s64 by_cause[CAUSES];
};

static void line_break(const struct why_printer *pr)
{
	const char *prefix = pr->style->prefix ?: "";

	fprintf(pr->out, "%.*s\n", (int)strcspn(prefix, " "), prefix);
}

static void line_put(const struct why_printer *pr, bool bold, struct phrase line)
{
	bold = bold && pr->style->colour;
	fprintf(pr->out, "%s%s", pr->style->prefix ?: "", bold ? "\033[1m" : "");
	text_put(pr->out, line.text);
	fprintf(pr->out, "%s\n", bold ? "\033[0m" : "");
}

#define line_printf(pr, ...)	line_put(pr, false, phrase(__VA_ARGS__))

static bool folds_with(const struct why *why, const struct segment *a, const struct segment *b)
{
	const struct model *model = why->model;

	if (a->cause != b->cause || a->detail != b->detail || a->task != b->task)
		return false;
	if (cause_is_job(a->cause) || cause_is_ring(a->cause))
		return model->jobs.at[a->job].sched == model->jobs.at[b->job].sched &&
		       why_is_own(why, a) == why_is_own(why, b);
	if (a->cause == CAUSE_LOCK && model->locks.waits.at[a->lock_wait].caller.function !=
				      model->locks.waits.at[b->lock_wait].caller.function)
		return false;
	return a->cause == CAUSE_CPU || a->fence == b->fence;
}

/* True for a short scheduler delay between two similar jobs, which should not split a row. */
static bool is_hand_over(const struct why *why, const struct row *row, u32 index)
{
	const struct segment *segment = &why->path.segments.at[index];

	return segment->cause == CAUSE_SCHEDULER && index + 1 < why->path.segments.len &&
	       folds_with(why, row->longest, segment + 1) &&
	       segment_ns(segment) < segment_ns(row->longest) + segment_ns(segment + 1);
}

static bool is_new_part(const struct row *row, const struct segment *segment)
{
	if (segment->cause == CAUSE_CPU)
		return segment->rival != row->longest->rival && segment->rival != NONE &&
		       row->longest->rival != NONE;
	return segment->job != segment[-1].job || segment->cause != segment[-1].cause;
}

static void row_add(struct row *row, const struct segment *segment)
{
	if (segment->cause == row->longest->cause) {
		row->parts += is_new_part(row, segment);
		if (segment_ns(segment) > segment_ns(row->longest))
			row->longest = segment;
	}
	row->to = segment->to;
	row->by_cause[segment->cause] += segment_ns(segment);
}

/* Builds the row that starts at segment *@next, and advances *@next past it. */
static struct row next_row(const struct why_printer *pr, const struct why *why, u32 *next)
{
	const struct segment *first = &why->path.segments.at[(*next)++];
	struct row row = { first->from, first->to, first, 1 };

	row.by_cause[first->cause] = segment_ns(first);
	while (*next < why->path.segments.len && !pr->style->unfolded &&
	       (folds_with(why, first, &why->path.segments.at[*next]) ||
		is_hand_over(why, &row, *next)))
		row_add(&row, &why->path.segments.at[(*next)++]);
	return row;
}

static void row_merge(struct row *group, const struct row *row)
{
	if (!group->merged)
		*group = (struct row){ row->from, .longest = row->longest, .parts = row->parts };
	group->merged++;
	group->to = row->to;
	for (enum cause cause = 0; cause < CAUSES; cause++)
		group->by_cause[cause] += row->by_cause[cause];
}

/* "execution 82%, scheduler 18%" */
static struct phrase words_shares(const s64 *by_cause, s64 total)
{
	struct phrase text = { "" };
	u32 shown = 0;

	for (;;) {
		enum cause most = CAUSES;

		for (enum cause cause = 0; cause < CAUSES; cause++)
			if (by_cause[cause] && !(shown & BIT(cause)) &&
			    (most == CAUSES || by_cause[cause] > by_cause[most]))
				most = cause;
		if (most == CAUSES)
			return text;
		text = phrase("%s%s%s %s", text.text, shown ? ", " : "", cause_info[most].name,
			      words_share(by_cause[most], total).text);
		shown |= BIT(most);
	}
}

static struct phrase words_row(const struct why *why, const struct row *row)
{
	s64 ns = row->to - row->from, between = ns - row->by_cause[row->longest->cause];

	if (row->merged > 1)
		return phrase("%u short steps: %s", row->merged,
			      words_shares(row->by_cause, ns).text);
	return phrase("%s%s", words_segment(why, row->longest, row->parts).text,
		      phrase_if(between, "; %s of it in the scheduler",
				units_duration(between).text).text);
}

static void write_row(const struct why_printer *pr, const struct why *why, const struct row *row)
{
	const struct segment *culprit = &why->culprit.segment;
	s64 total = why->path.to - why->path.from, ns = row->to - row->from;
	int bar = (int)(BAR_WIDTH * (double)ns / (double)total + 0.5);

	line_put(pr, row->merged <= 1 && row->from <= culprit->from && culprit->to <= row->to,
		 phrase("%9s %9s %5s %-*.*s %-10s %s",
			units_duration(row->from - why->path.from).text, units_duration(ns).text,
			words_share(ns, total).text, BAR_WIDTH, bar, "##########",
			row->merged > 1 ? "..." : cause_info[row->longest->cause].name,
			words_row(why, row).text));
}

void why_write_path(const struct why *why, const struct why_style *style, FILE *out)
{
	const struct why_printer *pr = &(const struct why_printer){ style, out };
	const struct path *path = &why->path;
	struct row group = {};
	s64 short_ns = 0;
	u32 rows = 0;

	for (u32 next = 0; next < path->segments.len && rows <= MAX_ROWS; rows++)
		next_row(pr, why, &next);
	if (rows > MAX_ROWS && !pr->style->unfolded)
		short_ns = (path->to - path->from) / SMALL_PART;

	line_printf(pr, "    AFTER       FOR SHARE            CAUSE");
	for (u32 next = 0; next < path->segments.len;) {
		struct row row = next_row(pr, why, &next);

		if (row.to - row.from <= short_ns) {
			row_merge(&group, &row);
			continue;
		}
		if (group.merged)
			write_row(pr, why, &group);
		group.merged = 0;
		write_row(pr, why, &row);
	}
	if (group.merged)
		write_row(pr, why, &group);
}

static void write_totals(const struct why_printer *pr, const struct why *why)
{
	struct phrase sides = phrase("CPU %s, GPU %s; ",
				     units_duration(why->by_side[SIDE_CPU]).text,
				     units_duration(why->by_side[SIDE_GPU]).text);

	line_printf(pr, "From %s s to %s s of the trace: %s%s.",
		    units_seconds(time_between(why->model->start, why->path.from)).text,
		    units_seconds(time_between(why->model->start, why->path.to)).text,
		    why->is_frame ? sides.text : "",
		    words_shares(why->by_cause, why->path.to - why->path.from).text);
}

static void write_chain(const struct why_printer *pr, const struct why *why)
{
	const struct model *model = why->model;
	u32 count = why->chain.len, root = why->chain.at[count - 1].job;

	line_break(pr);
	line_printf(pr, "At the end of the trace, %s", phrase_job(model, why->job).text);
	for (u32 i = 0; i < count; i++) {
		if (i == CHAIN_ENDS && count > 3 * CHAIN_ENDS && !pr->style->unfolded) {
			line_printf(pr, "  ... %u more ...", count - 2 * i);
			i = count - CHAIN_ENDS;
		}
		line_printf(pr, "  %s%s", i ? "which " : "",
			    phrase_link(model, &why->chain.at[i]).text);
	}
	if (why->deadlock)
		line_put(pr, true, phrase("  which closes the circle: a deadlock"));
	else if (root != NONE)
		line_put(pr, true, phrase("  %s", words_root_state(model, root).text));
}

static void write_suspects(const struct why_printer *pr, const struct why *why)
{
	line_break(pr);
	line_printf(pr, "Suspects, which had jobs inside the GPU at the same time:");
	for (u32 i = 0; i < why->suspect_count; i++) {
		const struct suspect *suspect = &why->suspects[i];
		struct phrase jobs = phrase_job(why->model, suspect->job);

		if (suspect->jobs > 1)
			jobs = phrase("%u jobs, above all %s", suspect->jobs, jobs.text);
		line_printf(pr, "%9s  %s%s", units_duration(suspect->ns).text, jobs.text,
			    suspect->only_later ? "; it came later and left later" : "");
	}
}

static void write_device_note(const struct why_printer *pr, const struct why *why)
{
	const struct model *model = why->model;
	const struct segment *segment = why->path.segments.at;
	u32 ring;

	while (segment->cause != CAUSE_DEVICE)
		segment++;
	ring = job_ring(model, &model->jobs.at[segment->job]);
	line_printf(pr, "On %s, execution cannot be told from waiting: %s.",
		    phrase_ring(model, ring).text, ring_mode_reasons[model->rings.at[ring].mode] ?:
		    (gpu_driver_known(model->rings.at[ring].gpu) ?
		    "it shares its engine with other rings" :
		    "its driver is unknown, so it may share its engine with other rings"));
}

/* Whether a lock was past its budget at the end of a wait within the path. */
static bool has_throttled_lock(const struct why *why)
{
	const struct locks *locks = &why->model->locks;

	for (u32 i = vec_count_until(&locks->waits, to, why->path.from);
	     i < locks->waits.len && locks->waits.at[i].to <= why->path.to; i++)
		if (locks->waits.at[i].flags & GPULINE_LOCK_THROTTLED)
			return true;
	return false;
}

/* The time for which the path was in the recorder, or waited for a CPU or a lock that it had. */
static s64 recorder_ns(const struct why *why)
{
	s64 ns = 0;

	vec_for_each(segment, &why->path.segments) {
		bool has_rival = segment->cause == CAUSE_CPU || segment->cause == CAUSE_LOCK;

		if (task_is_recorder(why->model, segment->task) ||
		    (has_rival && task_is_recorder(why->model, segment->rival)))
			ns += segment_ns(segment);
	}
	return ns;
}

static void write_frame_notes(const struct why_printer *pr, const struct why *why)
{
	const struct segment *culprit = &why->culprit.segment;
	u32 types = why->model->info->types;
	s64 recorder = recorder_ns(why);
	struct lock_turn turn = {};

	if (culprit->lock_wait != NONE)
		turn = lock_turn_at(why->model, &why->model->locks.waits.at[culprit->lock_wait],
				    culprit->to);
	if (recorder)
		line_printf(pr, "gpuline's recorder itself took %s of this path.",
			    units_duration(recorder).text);
	if (why->frame.typical && why->frame.kind == FRAME_ORDINARY)
		line_printf(pr, "This frame was not late: a typical one nearby took %s.",
			    units_duration(why->frame.typical).text);
	if (why->by_side[SIDE_UNKNOWN] && !(types & BIT(EVENT_SWITCH)))
		line_printf(pr, "This trace has no sched_switch; 'gpuline record' adds it.");
	if (why->by_cause[CAUSE_SLEEP] && !(types & BIT(EVENT_WAKE)))
		line_printf(pr,
			    "This trace has no sched_waking: a sleep has no waker, and includes the wait for a CPU.");
	if (turn.evidence > BY_SAMPLE && turn.task != NONE)
		line_printf(pr,
			    "The lock's holder is inferred from %s: no lock_holder event shows it.",
			    evidence_names[turn.evidence]);
	if (why->by_side[SIDE_CPU] && has_throttled_lock(why))
		line_printf(pr,
			    "A lock was too busy to record every wait: see 'gpuline locks' for its total.");
}

/* Writes what follows the path: the suspects, the totals and the notes. */
static void write_end(const struct why_printer *pr, const struct why *why)
{
	bool behind = false;

	if (why->suspect_count)
		write_suspects(pr, why);
	line_break(pr);
	write_totals(pr, why);
	if (why->is_frame)
		write_frame_notes(pr, why);
	if (why->by_cause[CAUSE_EXECUTION])
		line_printf(pr, "Execution is estimated from completion times.");
	if (why->by_cause[CAUSE_DEVICE])
		write_device_note(pr, why);
	vec_for_each(segment, &why->path.segments)
		behind |= segment->cause == CAUSE_EXECUTION && segment->job != segment->waiter;
	if (behind && !(why->model->info->shows & SHOWS_DEPS))
		line_printf(pr,
			    "This trace does not list dependencies: a job behind others may have had one too.");
	vec_for_each(source, &why->model->info->sources)
		if (*source->missing)
			line_printf(pr, "For the rest, record %s too.", source->missing);
	if (why->deps_cut != NONE)
		line_printf(pr, "The dependency list of %s was cut: some fences are not named.",
			    phrase_job(why->model, why->deps_cut).text);
}

void why_write_details(const struct why *why, const struct why_style *style, FILE *out)
{
	const struct why_printer pr = { style, out };

	if (why->chain.len)
		write_chain(&pr, why);
	write_end(&pr, why);
}

void why_write_text(const struct why *why, const struct why_style *style, FILE *out)
{
	const struct why_printer pr = { style, out };

	line_put(&pr, true, words_sentence(why));
	if (why->chain.len)
		write_chain(&pr, why);
	if (!why->path.segments.len)
		return;
	line_break(&pr);
	why_write_path(why, style, out);
	write_end(&pr, why);
}
