// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes the page's data as tables of integers. Each value is stored as its difference from the
 * one above it, which deflates well. A string is an index into "texts", a time counts from the
 * start of the trace, and -1 means none. page/data.js describes the columns.
 */
#include "analysis/frames/stream.h"
#include "output/common/json.h"
#include "output/timeline/html.h"
#include "output/why/why.h"
#include "util/bytebuf.h"

/* Only the slowest get a written explanation, since each takes time linear in the trace. */
#define WORST_JOBS	20
#define WORST_FRAMES	10

#define MAX_COLUMNS	12

struct encoder {
	FILE *out;
	struct html_page *page;
	const struct model *model;
	struct labels *labels;
	s64 above[MAX_COLUMNS];
	bool empty;
};

static void table_begin(struct encoder *enc, const char *name, const char *columns)
{
	fprintf(enc->out, "\"%s\":{\"columns\":\"%s\",\"values\":[", name, columns);
	memset(enc->above, 0, sizeof(enc->above));
	enc->empty = true;
}

static void table_put(struct encoder *enc, const s64 *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fprintf(enc->out, "%s%" PRId64, enc->empty ? "" : ",", values[i] - enc->above[i]);
		enc->above[i] = values[i];
		enc->empty = false;
	}
}

#define table_row(enc, ...) do {				\
	const s64 row_[] = { __VA_ARGS__ };			\
	_Static_assert(ARRAY_SIZE(row_) <= MAX_COLUMNS, "");	\
	table_put(enc, row_, ARRAY_SIZE(row_));			\
} while (0)

static void table_end(struct encoder *enc)
{
	fputs("]},", enc->out);
}

static s64 ref(u32 index)
{
	return index == NONE ? -1 : (s64)index;
}

static s64 job_row(const struct encoder *enc, u32 job)
{
	return job == NONE ? -1 : ref(enc->page->job_rows[job]);
}

static s64 step_row(const struct encoder *enc, u32 step)
{
	return step == NONE ? -1 : ref(enc->page->step_rows[step]);
}

/* Returns @time relative to the start of the trace. */
static s64 rel(const struct encoder *enc, s64 time)
{
	return time - max(enc->model->start, (s64)0);
}

static u32 word(const struct encoder *enc, const char *text)
{
	return label_word(enc->labels, text);
}

static u32 sentence(const struct encoder *enc, const struct why *why)
{
	return label_text(enc->labels, "%s", words_sentence(why).text);
}

static void add_property(struct encoder *enc, struct bytebuf *lines,
			 const struct property *property)
{
	const char *unit = strstr(property->key, "_ns");

	for (const char *at = property->key; *at && at != unit; at++)
		bytebuf_add(lines, *at == '_' ? " " : at, 1);
	if (property->text != NAME_UNKNOWN)
		bytebuf_printf(lines, "\t%s\n", label_get(enc->labels, property->text));
	else if (unit)
		bytebuf_printf(lines, "\t%s\n", units_duration(property->number).text);
	else
		bytebuf_printf(lines, "\t%" PRId64 "\n", property->number);
}

/* Joins the properties as lines of key, tab and value. Escaped text has no tab or newline. */
static u32 join_properties(struct encoder *enc, const struct label *label)
{
	const struct lock_stack *stack = label->stack;
	struct bytebuf lines = {};
	u32 text;

	for (u32 i = 0; i < label->count; i++)
		add_property(enc, &lines, &label->properties[i]);
	for (u32 i = 0; stack && i < stack->depth; i++) {
		text = label_frame(enc->labels, &enc->model->locks.frames.at[stack->first + i]);
		bytebuf_printf(&lines, "%s\t%s\n", i ? "" : "stack", label_get(enc->labels, text));
	}
	text = word(enc, lines.at);
	free(lines.at);
	return text;
}

static void put_trace(struct encoder *enc)
{
	const struct trace_info *info = enc->model->info;
	const struct html_page *page = enc->page;
	struct labels *labels = enc->labels;
	struct label about = {};

	property_text(&about, "kernel", label_name(labels, info->kernel));
	property_text(&about, "format", word(enc, info->format));
	property_text(&about, "clock", label_name(labels, info->clock));
	property_text(&about, "stopped_by", label_name(labels, info->stop_reason));
	vec_for_each(source, &info->sources) {
		property_text(&about, "events", word(enc, source->title));
		if (source->jobs)
			property_text(&about, "which_lack", word(enc, source->lacks));
	}
	if (info->lost_events)
		property_number(&about, "lost_events", min(info->lost_events, (u64)INT64_MAX));
	if (!filter_is_all(page->timeline.filter))
		property_text(&about, "shown", word(enc, "only a part of the trace"));
	property_text(&about, "written_by", word(enc, "gpuline " GPULINE_VERSION));

	table_begin(enc, "about", "title facts from to jobs");
	table_row(enc, label_text(labels, "%s", page->title), join_properties(enc, &about),
		  rel(enc, page->timeline.from), rel(enc, page->timeline.to), page->shown.len);
	table_end(enc);

	table_begin(enc, "warnings", "text");
	vec_for_each(warning, &page->diag->warnings)
		table_row(enc, label_text(labels, "%s", *warning));
	table_end(enc);
}

static void put_tracks(struct encoder *enc)
{
	table_begin(enc, "groups", "name kind owner");
	vec_for_each(group, &enc->page->timeline.groups)
		table_row(enc, label_group(enc->labels, group),
			  word(enc, group_kinds[group->kind].name),
			  group_is_process(group) ? ref(group->ref) : -1);
	table_end(enc);

	table_begin(enc, "tracks", "name note kind group task lanes spans");
	vec_for_each(track, &enc->page->timeline.tracks)
		table_row(enc, label_track(enc->labels, track),
			  label_track_note(enc->labels, track),
			  word(enc, track_kinds[track->kind].name), track->group,
			  track_is_of_thread(track) ? ref(track->ref) : -1, track->lanes,
			  track->spans.len);
	table_end(enc);
}

static void put_span(struct encoder *enc, const struct track *track, const struct track_span *span)
{
	struct label label = { .task = NONE, .job = NONE };

	/* A job's label is in the jobs table. A counter's value is text, to keep all 64 bits. */
	if (track_has_jobs(track))
		label.job = span->ref;
	else if (track_is_counter(track))
		label.name = label_text(enc->labels, "%" PRId64, span->ref);
	else
		label_span(enc->labels, track, span, &label);
	table_row(enc, rel(enc, span->from), rel(enc, span->to), span->lane, label.name,
		  word(enc, label.style), join_properties(enc, &label), ref(label.task),
		  job_row(enc, label.job));
}

static void put_spans(struct encoder *enc)
{
	table_begin(enc, "spans", "from to lane label style facts owner job");
	vec_for_each(track, &enc->page->timeline.tracks)
		vec_for_each(span, &track->spans)
			put_span(enc, track, span);
	table_end(enc);
}

static void put_job(struct encoder *enc, u32 index)
{
	const struct model *model = enc->model;
	const struct job *job = &model->jobs.at[index];
	struct label label;

	label_job(enc->labels, index, &label);
	table_row(enc, label.name, label_comm(enc->labels, label.task),
		  ref(label.task), word(enc, label.style), join_properties(enc, &label),
		  rel(enc, job_first_seen(job)), rel(enc, job_last_seen(model, job)),
		  time_known(job_phase_ns(job, PHASE_LATENCY)),
		  job_phase_spans(model, job).count, step_row(enc, path_first_step(index)));
}

static void put_jobs(struct encoder *enc)
{
	const struct model *model = enc->model;

	table_begin(enc, "jobs", "fence client owner state facts from to whole phases step");
	for (u32 i = 0; i < model->jobs.len; i++)
		if (job_row(enc, i) >= 0)
			put_job(enc, i);
	table_end(enc);

	table_begin(enc, "phases", "phase from to");
	for (u32 i = 0; i < model->jobs.len; i++) {
		struct phase_spans all = job_phase_spans(model, &model->jobs.at[i]);

		for (u32 n = 0; n < all.count && job_row(enc, i) >= 0; n++)
			table_row(enc, word(enc, job_phase_name(all.at[n].phase)),
				  rel(enc, all.at[n].from), rel(enc, all.at[n].to));
	}
	table_end(enc);
}

static const char *dep_note(const struct model *model, const struct job *job, const struct dep *dep)
{
	s64 met = dep_met(model, job, dep);

	if (dep->flags & DEP_UNOPENED)
		return "holds fences that are not listed";
	if (!met)
		return "met already";
	if (met == TIME_MAX)
		return "never met";
	if (!time_known(met))
		return "end not in the trace";
	return dep_run_only(model, job, dep) ? "only until it ran" : NULL;
}

static void put_deps(struct encoder *enc)
{
	const struct model *model = enc->model;

	table_begin(enc, "deps", "job on fence note");
	vec_for_each(index, &enc->page->shown) {
		const struct job *job = &model->jobs.at[*index];

		job_for_each_dep(dep, model, job)
			table_row(enc, job_row(enc, *index), job_row(enc, dep_job(model, dep)),
				  label_fence(enc->labels, dep_fence(model, dep)),
				  word(enc, dep_note(model, job, dep)));
	}
	table_end(enc);
}

static u32 fence_name(const struct encoder *enc, u32 fence)
{
	return fence == NONE ? NAME_UNKNOWN :
			       label_fence(enc->labels, enc->model->fences.at[fence].id);
}

static void put_step(struct encoder *enc, struct path_step step)
{
	u32 note = word(enc, words_detail(step.detail));

	if (step.cause == CAUSE_FENCE && step.fence != NONE && note == NAME_UNKNOWN) {
		note = label_signaler(enc->labels, &enc->model->fences.at[step.fence]);
		if (note != NAME_UNKNOWN)
			note = label_text(enc->labels, "signalled by %s",
					  label_get(enc->labels, note));
	}
	table_row(enc, rel(enc, step.from), step_row(enc, step.next), step_row(enc, step.via),
		  step.idle, word(enc, cause_name(step.cause)), job_row(enc, step.job),
		  fence_name(enc, step.fence), note);
}

static void put_steps(struct encoder *enc)
{
	const struct paths *paths = enc->page->paths;

	table_begin(enc, "steps", "from next via idle cause job fence note");
	for (u32 id = 0; id < path_step_count(paths); id++)
		if (step_row(enc, id) >= 0)
			put_step(enc, path_step(paths, id));
	table_end(enc);
}

struct ranked {
	s64 ns;
	u32 index;
};

static int compare_longest_first(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return compare(b->ns, a->ns) ?: compare(a->index, b->index);
}

static void put_worst_jobs(struct encoder *enc)
{
	const struct model *model = enc->model;
	VEC(struct ranked) worst = {};

	vec_for_each(index, &enc->page->shown) {
		const struct job *job = &model->jobs.at[*index];
		s64 ns = job_phase_ns(job, PHASE_LATENCY);

		if (job->flags & JOB_OPEN)
			ns = time_between(job_first_seen(job), model->end);
		if (time_known(ns))
			vec_push(&worst, (struct ranked){ ns, *index });
	}
	vec_sort(&worst, compare_longest_first);
	table_begin(enc, "worst", "job answer");
	for (u32 i = 0; i < worst.len && i < WORST_JOBS; i++) {
		struct why why = {};

		why_job(&why, enc->page->paths, worst.at[i].index);
		table_row(enc, job_row(enc, worst.at[i].index), sentence(enc, &why));
		why_free(&why);
	}
	table_end(enc);
	vec_free(&worst);
}

static u32 frame_name(struct encoder *enc, const struct frame *frame)
{
	const struct model *model = enc->model;

	if (frame->marker != NONE)
		return label_name(enc->labels, model->markers.at[frame->marker].name);
	return label_task(enc->labels, frame_client(model, frame));
}

/* A frame's path also runs through tasks, which have no steps, so its segments are stored. */
static void put_frames(struct encoder *enc, const struct why *whys, u32 count)
{
	table_begin(enc, "frames", "name answer from to segments");
	for (const struct why *why = whys; why < whys + count; why++)
		table_row(enc, frame_name(enc, &why->frame), sentence(enc, why),
			  rel(enc, why->path.from), rel(enc, why->path.to),
			  why->path.segments.len);
	table_end(enc);

	table_begin(enc, "segments", "from to cause job task fence words");
	for (const struct why *why = whys; why < whys + count; why++)
		vec_for_each(part, &why->path.segments)
			table_row(enc, rel(enc, part->from), rel(enc, part->to),
				  word(enc, cause_name(part->cause)), job_row(enc, part->job),
				  cause_is_task(part->cause) ? ref(part->task) : -1,
				  fence_name(enc, part->cause == CAUSE_FENCE ? part->fence : NONE),
				  label_text(enc->labels, "%s",
					     words_segment(why, part, 1).text));
	table_end(enc);
}

static void put_worst_frames(struct encoder *enc)
{
	struct why whys[WORST_FRAMES] = {};
	VEC(struct ranked) worst = {};
	struct frames frames = {};

	frames_select(&frames, enc->model, enc->page->timeline.filter, NULL);
	for (u32 i = 0; i < frames.list.len; i++)
		vec_push(&worst, (struct ranked){ frame_ns(&frames.list.at[i]), i });
	vec_sort(&worst, compare_longest_first);
	worst.len = min(worst.len, (u32)WORST_FRAMES);
	for (u32 i = 0; i < worst.len; i++)
		why_frame(&whys[i], enc->page->paths, &frames.list.at[worst.at[i].index], NULL);
	put_frames(enc, whys, worst.len);
	for (u32 i = 0; i < worst.len; i++)
		why_free(&whys[i]);
	vec_free(&frames.list);
	vec_free(&worst);
}

static void put_texts(struct encoder *enc)
{
	u32 count = names_count(enc->labels->texts);

	fputs("\"texts\":[", enc->out);
	for (u32 i = 0; i < count; i++) {
		fputs(i ? "," : "", enc->out);
		json_put_string(enc->out, label_get(enc->labels, i));
	}
	fputs("]", enc->out);
}

void html_data_write(FILE *out, struct html_page *page)
{
	struct encoder enc = {
		.out = out,
		.page = page,
		.model = page->model,
		.labels = &page->labels,
	};

	fputs("{", out);
	put_trace(&enc);
	put_tracks(&enc);
	put_spans(&enc);
	put_jobs(&enc);
	put_deps(&enc);
	put_steps(&enc);
	put_worst_jobs(&enc);
	put_worst_frames(&enc);
	put_texts(&enc);
	fputs("}", out);
}
