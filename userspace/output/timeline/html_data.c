// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes the page's data as tables of integers. Each value is stored as its difference from the
 * one above it, which deflates well. A string is an index into "texts", a time counts from the
 * start of the trace, and -1 means none. page/data.js describes the columns.
 */
#include "output/frames/frames.h"
#include "output/report/report.h"
#include "output/timeline/html.h"
#include "util/bytebuf.h"

/* Only the slowest get a written explanation, since each takes time linear in the trace. */
#define WORST_JOBS	20
#define WORST_FRAMES	10
#define WORST_STUTTERS	100

/* A cause is listed if it takes this part of the late frame or of a typical one. */
#define SMALL_PART	20

/* The sets of segments that a stutter has. A frame has only the first. */
enum { SET_PATH, SET_TYPICAL, SET_GROWTHS, SETS };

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
	property_text(&about, "written_by", word(enc, "gpuline " GPULINE_VERSION));

	table_begin(enc, "about", "title facts filter from to jobs stutters");
	table_row(enc, label_text(labels, "%s", page->title), join_properties(enc, &about),
		  label_text(labels, "%s", phrase_arguments(NULL, page->timeline.filter).text),
		  rel(enc, page->timeline.from), rel(enc, page->timeline.to), page->shown.len,
		  page->timeline.streams.stutters.len);
	table_end(enc);

	table_begin(enc, "warnings", "text");
	vec_for_each(warning, &page->diag->warnings)
		table_row(enc, label_text(labels, "%s", *warning));
	table_end(enc);
}

static void put_findings(struct encoder *enc)
{
	struct timeline *tl = &enc->page->timeline;
	struct findings findings;
	struct summary summary;

	summary_make(&summary, enc->model, tl->filter);
	findings_make(&findings, &summary, &tl->streams, NULL);
	table_begin(enc, "findings", "text job");
	vec_for_each(finding, &findings.list)
		table_row(enc, label_text(enc->labels, "%s.", finding->text.text),
			  job_row(enc, finding->job));
	if (!findings.list.len)
		table_row(enc, word(enc, findings.healthy.text), -1);
	table_end(enc);
	vec_free(&findings.list);
	summary_free(&summary);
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

static void put_dep(struct encoder *enc, u32 job, u32 flip, const struct dep *dep, const char *note)
{
	table_row(enc, job_row(enc, job), ref(flip), job_row(enc, dep_job(enc->model, dep)),
		  label_fence(enc->labels, dep_fence(enc->model, dep)), word(enc, note));
}

static void put_deps(struct encoder *enc)
{
	const struct model *model = enc->model;

	table_begin(enc, "deps", "job flip on fence note");
	vec_for_each(index, &enc->page->shown) {
		const struct job *job = &model->jobs.at[*index];

		job_for_each_dep(dep, model, job)
			put_dep(enc, *index, NONE, dep, dep_note(model, job, dep));
	}
	vec_for_each(track, &enc->page->timeline.tracks)
		for (u32 i = 0; track->kind == TRACK_FLIPS && i < track->spans.len; i++)
			flip_for_each_dep(dep, model, &model->flips.at[track->spans.at[i].ref])
				put_dep(enc, NONE, track->first + i, dep,
					dep->flags & DEP_SIGNALED ? "met already" : NULL);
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

/* A frame's path also runs through tasks, which have no steps, so its segments are stored. */
static void put_segment(struct encoder *enc, u32 set, const struct growth *growth,
			struct phrase words)
{
	const struct segment *part = &growth->segment;

	table_row(enc, set, rel(enc, part->from), rel(enc, part->to),
		  word(enc, cause_name(part->cause)), word(enc, detail_name(part->detail)),
		  job_row(enc, part->job), cause_is_task(part->cause) ? ref(part->task) : -1,
		  fence_name(enc, part->cause == CAUSE_FENCE ? part->fence : NONE),
		  label_text(enc->labels, "%s", words.text), growth->ns, growth->typical_ns);
}

static void put_path(struct encoder *enc, u32 set, const struct frame *frame)
{
	struct why why = {};

	why_frame(&why, enc->page->paths, frame, NULL);
	vec_for_each(part, &why.path.segments)
		put_segment(enc, set, &(struct growth){ .segment = *part },
			    words_segment(&why, part, 1));
	why_free(&why);
}

static void put_comparison(struct encoder *enc, u32 sets, const struct stutter *stutter)
{
	const struct growth *culprit = &stutter->culprit;
	struct comparison comparison = {};

	stutter_compare(&comparison, &enc->page->timeline.streams, stutter);
	put_path(enc, sets + SET_PATH, &comparison.late);
	if (comparison.typical)
		put_path(enc, sets + SET_TYPICAL, comparison.typical);
	put_segment(enc, sets + SET_GROWTHS, culprit, words_cause(enc->model, &culprit->segment));
	vec_for_each(growth, &comparison.growths)
		if (growth->segment.from != culprit->segment.from &&
		    (growth->ns >= frame_ns(&comparison.late) / SMALL_PART ||
		     growth->typical_ns >= stutter->typical_ns / SMALL_PART))
			put_segment(enc, sets + SET_GROWTHS, growth,
				    words_cause(enc->model, &growth->segment));
	vec_free(&comparison.growths);
}

static s64 stream_track(const struct timeline *tl, u32 stream)
{
	vec_for_each(track, &tl->tracks)
		if (track->kind == TRACK_FRAMES && track->ref == stream)
			return track - tl->tracks.at;
	return -1;
}

static int compare_frames(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;

	return compare(frame_ns(b), frame_ns(a)) ?: compare(a->marker, b->marker);
}

/* The page explains the worst stutters or, if nothing draws steadily, the slowest marked frames. */
static void put_frames(struct encoder *enc)
{
	struct timeline *tl = &enc->page->timeline;
	const struct stutter *stutters = tl->streams.stutters.at;
	u32 count = min(tl->streams.stutters.len, (u32)WORST_STUTTERS);
	struct frames slow = {};
	struct why why = {};

	if (!tl->streams.list.len || tl->streams.list.at->background)
		frames_select(&slow, enc->model, tl->filter, NULL);
	vec_sort(&slow.list, compare_frames);
	slow.list.len = min(slow.list.len, (u32)WORST_FRAMES);

	table_begin(enc, "frames", "name answer from to track same");
	for (const struct stutter *at = stutters; at < stutters + count; at++)
		table_row(enc, label_comm(enc->labels, tl->streams.list.at[at->stream].client),
			  label_text(enc->labels, "%s", words_stutter(&tl->streams, at).text),
			  rel(enc, at->from), rel(enc, at->to), stream_track(tl, at->stream),
			  ref(at->same_as));
	vec_for_each(frame, &slow.list) {
		why_frame(&why, enc->page->paths, frame, NULL);
		table_row(enc, label_name(enc->labels, enc->model->markers.at[frame->marker].name),
			  sentence(enc, &why), rel(enc, frame->from), rel(enc, frame->end), -1, -1);
	}
	table_end(enc);

	table_begin(enc, "segments", "set from to cause detail job task fence words ns usual");
	for (u32 i = 0; i < count; i++)
		put_comparison(enc, i * SETS, &stutters[i]);
	for (u32 i = 0; i < slow.list.len; i++)
		put_path(enc, i * SETS + SET_PATH, &slow.list.at[i]);
	table_end(enc);
	why_free(&why);
	vec_free(&slow.list);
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
	put_findings(&enc);
	put_tracks(&enc);
	put_spans(&enc);
	put_jobs(&enc);
	put_deps(&enc);
	put_steps(&enc);
	put_worst_jobs(&enc);
	put_frames(&enc);
	put_texts(&enc);
	fputs("}", out);
}
