// SPDX-License-Identifier: GPL-2.0
/*
 * Encodes the page's data as tables of integers. Each value is stored as its difference from the
 * one above it, which deflates well. A string is an index into "texts", a time counts from the
 * start of the trace, and -1 means none. page/data.js describes the columns.
 */
#include "output/frames/frames.h"
#include "output/report/report.h"
#include "output/timeline/timeline.h"
#include "util/bytebuf.h"

/* Only the slowest get a written explanation, since each takes time linear in the trace. */
#define WORST_JOBS	20
#define WORST_FRAMES	10
#define WORST_STUTTERS	100

/* The sets of segments that a stutter has. A frame has only the first. */
enum { SET_PATH, SET_TYPICAL, SET_GROWTHS, SETS };

/* Begins a table. That ends the one before it or, for the first, opens the object. */
static void table_begin(struct html_page *page, const char *name, const char *columns)
{
	fprintf(page->out, "%s\"%s\":{\"columns\":\"%s\",\"values\":[",
		ftell(page->out) ? "]}," : "{", name, columns);
	memset(page->above, 0, sizeof(page->above));
	page->empty = true;
}

static void table_put(struct html_page *page, const s64 *values, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		fprintf(page->out, page->empty ? "%" PRId64 : ",%" PRId64,
			values[i] - page->above[i]);
		page->above[i] = values[i];
		page->empty = false;
	}
}

#define table_row(page, ...) do {					\
	const s64 row_[] = { __VA_ARGS__ };				\
	_Static_assert(ARRAY_SIZE(row_) <= HTML_MAX_COLUMNS, "");	\
	table_put(page, row_, ARRAY_SIZE(row_));			\
} while (0)

static s64 job_row(const struct html_page *page, u32 job)
{
	return job == NONE ? -1 : (s32)page->job_rows[job];
}

static s64 step_row(const struct html_page *page, u32 step)
{
	return step == NONE ? -1 : (s32)page->step_rows[step];
}

/* Returns @time relative to the start of the trace. */
static s64 rel(const struct html_page *page, s64 time)
{
	return time - max(page->model->start, (s64)0);
}

static u32 text(struct html_page *page, const char *raw)
{
	return label_text(&page->tl, raw);
}

/* Joins the properties as lines of key, tab and value. Escaped text has no tab or newline. */
static u32 join_properties(const struct label *label)
{
	const struct lock_stack *stack = label->stack;
	struct timeline *tl = label->tl;
	struct bytebuf lines = {};
	u32 joined;

	for (u32 i = 0; i < label->count; i++) {
		const struct property *property = &label->properties[i];
		const char *unit = strstr(property->key, "_ns");

		for (const char *at = property->key; *at && at != unit; at++)
			bytebuf_add(&lines, *at == '_' ? " " : at, 1);
		bytebuf_printf(&lines, "\t%s\n", names_get(tl->texts, property->text) ?:
			       unit ? units_duration(property->number).text :
				      phrase("%" PRId64, property->number).text);
	}
	for (u32 i = 0; stack && i < stack->depth; i++) {
		u32 frame = label_frame(tl, &tl->model->locks.frames.at[stack->first + i]);

		bytebuf_printf(&lines, "%s\t%s\n", i ? "" : "stack",
			       names_get(tl->texts, frame) ?: "");
	}
	joined = names_add(tl->texts, lines.at, lines.len);
	free(lines.at);
	return joined;
}

static void put_trace(struct html_page *page)
{
	const struct trace_info *info = page->model->info;
	struct label about = { &page->tl };

	property_text(&about, "kernel", model_name(page->model, info->kernel));
	property_text(&about, "format", info->format);
	property_text(&about, "clock", model_name(page->model, info->clock));
	property_text(&about, "stopped_by", model_name(page->model, info->stop_reason));
	vec_for_each(source, &info->sources) {
		property_text(&about, "events", source->title);
		if (source->jobs)
			property_text(&about, "which_lack", source->lacks);
	}
	if (info->lost_events)
		property_number(&about, "lost_events", min(info->lost_events, (u64)INT64_MAX));
	property_text(&about, "written_by", "gpuline " GPULINE_VERSION);

	table_begin(page, "about", "title facts filter summed from to jobs stutters");
	table_row(page, text(page, page->title), join_properties(&about),
		  text(page, phrase_arguments(NULL, page->tl.filter).text),
		  text(page, page->summed.text),
		  rel(page, page->tl.from), rel(page, page->tl.to), page->shown.len,
		  page->tl.streams.stutters.len);

	table_begin(page, "warnings", "text");
	vec_for_each(warning, &page->diag->warnings)
		table_row(page, text(page, *warning));
}

static void put_findings(struct html_page *page)
{
	struct timeline *tl = &page->tl;
	struct findings findings;
	struct summary summary;

	summary_make(&summary, page->model, tl->filter);
	findings_make(&findings, &summary, &tl->streams, NULL);
	table_begin(page, "findings", "text job");
	vec_for_each(finding, &findings.list)
		table_row(page, text(page, phrase("%s.", finding->text.text).text),
			  job_row(page, finding->job));
	if (!findings.list.len)
		table_row(page, text(page, findings.healthy.text), -1);
	vec_free(&findings.list);
	summary_free(&summary);
}

static void put_tracks(struct html_page *page)
{
	table_begin(page, "groups", "name kind owner");
	vec_for_each(group, &page->tl.groups)
		table_row(page, text(page, phrase_group(page->model, group).text),
			  text(page, group_kinds[group->kind].name),
			  group_is_process(group) ? (s32)group->ref : -1);

	table_begin(page, "tracks", "name note kind group task lanes spans");
	vec_for_each(track, &page->tl.tracks)
		table_row(page, text(page, phrase_track(&page->tl, track).text),
			  text(page, phrase_track_note(&page->tl, track).text),
			  text(page, track_kinds[track->kind].name), track->group,
			  track_is_of_thread(track) ? (s32)track->ref : -1, track->lanes,
			  track->spans.len);
}

static void put_spans(struct html_page *page)
{
	table_begin(page, "spans", "from to lane label style facts owner job");
	vec_for_each(track, &page->tl.tracks)
		vec_for_each(span, &track->spans) {
			struct label label = { &page->tl, .task = NONE, .job = span->ref };

			/* A job's label is in the jobs table. */
			if (!track_has_jobs(track))
				label_span(&page->tl, track, span, &label);
			table_row(page, rel(page, span->from), rel(page, span->to), span->lane,
				  label.name, text(page, label.style), join_properties(&label),
				  (s32)label.task, job_row(page, label.job));
		}
}

static void put_jobs(struct html_page *page)
{
	const struct model *model = page->model;

	table_begin(page, "jobs", "fence client owner state facts from to took phases step");
	for (u32 i = 0; i < model->jobs.len; i++) {
		const struct job *job = &model->jobs.at[i];
		s64 ns = job_last_seen(model, job) - job->seen;
		struct phrase took = phrase("%s", units_duration(ns).text);
		struct label label;

		if (job_row(page, i) < 0)
			continue;
		if (!time_known(job_phase_ns(job, PHASE_LATENCY)))
			took = ns ? phrase("over %s", took.text) : phrase("an unknown time");
		label_job(&page->tl, i, &label);
		table_row(page, label.name, label_comm(&page->tl, label.task), (s32)label.task,
			  text(page, label.style), join_properties(&label),
			  rel(page, job->seen), rel(page, job_last_seen(model, job)),
			  text(page, took.text), job_phase_spans(model, job).count,
			  step_row(page, path_first_step(i)));
	}

	table_begin(page, "phases", "phase from to");
	for (u32 i = 0; i < model->jobs.len; i++) {
		struct phase_spans all = job_phase_spans(model, &model->jobs.at[i]);

		for (u32 n = 0; n < all.count && job_row(page, i) >= 0; n++)
			table_row(page, text(page, job_phase_names[all.at[n].phase]),
				  rel(page, all.at[n].from), rel(page, all.at[n].to));
	}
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

static void put_dep(struct html_page *page, u32 job, u32 flip, const struct dep *dep,
		    const char *note)
{
	table_row(page, job_row(page, job), (s32)flip, job_row(page, dep_job(page->model, dep)),
		  text(page, fence_text(dep_fence(page->model, dep)).text), text(page, note));
}

static void put_deps(struct html_page *page)
{
	const struct model *model = page->model;

	table_begin(page, "deps", "job flip on fence note");
	vec_for_each(index, &page->shown) {
		const struct job *job = &model->jobs.at[*index];

		job_for_each_dep(dep, model, job)
			put_dep(page, *index, NONE, dep, dep_note(model, job, dep));
	}
	vec_for_each(track, &page->tl.tracks)
		for (u32 i = 0; track->kind == TRACK_FLIPS && i < track->spans.len; i++)
			flip_for_each_dep(dep, model, &model->flips.at[track->spans.at[i].ref])
				put_dep(page, NONE, track->first + i, dep,
					dep->flags & DEP_SIGNALED ? "met already" : NULL);
}

static u32 fence_name(struct html_page *page, u32 fence)
{
	return text(page, fence == NONE ? "" : fence_text(page->model->fences.at[fence].id).text);
}

static u32 step_note(struct html_page *page, const struct path_step *step)
{
	struct phrase by;

	if (step->detail || step->cause != CAUSE_FENCE || step->fence == NONE)
		return text(page, detail_text[step->detail].words);
	by = phrase_signaler(page->model, &page->model->fences.at[step->fence]);
	return text(page, *by.text ? phrase("signalled by %s", by.text).text : "");
}

static void put_steps(struct html_page *page)
{
	table_begin(page, "steps", "from next via idle cause job fence note");
	for (u32 id = 0; id < path_step_count(page->paths); id++) {
		struct path_step step;

		if (step_row(page, id) < 0)
			continue;
		step = path_step(page->paths, id);
		table_row(page, rel(page, step.from), step_row(page, step.next),
			  step_row(page, step.via), step.idle,
			  text(page, cause_info[step.cause].name), job_row(page, step.job),
			  fence_name(page, step.fence), step_note(page, &step));
	}
}

static void put_worst_jobs(struct html_page *page)
{
	const struct model *model = page->model;
	VEC(struct { s64 ns; u32 job; }) slow = {};
	struct why why = {};

	vec_for_each(index, &page->shown) {
		const struct job *job = &model->jobs.at[*index];
		s64 ns = job->flags & JOB_OPEN ? time_between(job->seen, model->end) :
						 job_phase_ns(job, PHASE_LATENCY);

		if (time_known(ns))
			vec_push(&slow, (typeof(*slow.at)){ ns, *index });
	}
	vec_sort_by(&slow, DOWN(ns), UP(job));
	table_begin(page, "worst", "job answer");
	for (u32 i = 0; i < min(slow.len, (u32)WORST_JOBS); i++) {
		why_job(&why, page->paths, slow.at[i].job);
		table_row(page, job_row(page, why.job), text(page, words_sentence(&why).text));
	}
	why_free(&why);
	vec_free(&slow);
}

/* A frame's path also runs through tasks, which have no steps, so its segments are stored. */
static void put_segment(struct html_page *page, u32 set, const struct growth *growth,
			struct phrase words)
{
	const struct segment *part = &growth->segment;

	table_row(page, set, rel(page, part->from), rel(page, part->to),
		  text(page, cause_info[part->cause].name),
		  text(page, detail_text[part->detail].name), job_row(page, part->job),
		  cause_is_task(part->cause) ? (s32)part->task : -1,
		  fence_name(page, part->cause == CAUSE_FENCE ? part->fence : NONE),
		  text(page, words.text), growth->ns, growth->typical_ns);
}

static void put_path(struct html_page *page, u32 set, const struct frame *frame)
{
	struct why why = {};

	why_frame(&why, page->paths, frame, NULL);
	vec_for_each(part, &why.path.segments)
		put_segment(page, set, &(struct growth){ .segment = *part },
			    words_segment(&why, part, 1));
	why_free(&why);
}

static void put_comparison(struct html_page *page, u32 sets, const struct stutter *stutter)
{
	const struct growth *culprit = &stutter->culprit;
	struct comparison comparison = {};

	stutter_compare(&comparison, &page->tl.streams, stutter);
	put_path(page, sets + SET_PATH, &comparison.late);
	if (comparison.typical)
		put_path(page, sets + SET_TYPICAL, comparison.typical);
	put_segment(page, sets + SET_GROWTHS, culprit,
		    words_cause(page->model, &culprit->segment, 1));
	vec_for_each(growth, &comparison.growths)
		if (growth->segment.from != culprit->segment.from &&
		    growth_matters(growth, stutter, &comparison))
			put_segment(page, sets + SET_GROWTHS, growth,
				    words_cause(page->model, &growth->segment, 1));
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
static void put_frames(struct html_page *page)
{
	struct timeline *tl = &page->tl;
	const struct model *model = page->model;
	const struct stutter *stutters = tl->streams.stutters.at;
	u32 count = min(tl->streams.stutters.len, (u32)WORST_STUTTERS);
	struct frames slow = {};
	struct why why = {};

	if (!tl->streams.list.len || tl->streams.list.at->background)
		frames_select(&slow, model, tl->filter, NULL);
	vec_sort(&slow.list, compare_frames);
	slow.list.len = min(slow.list.len, (u32)WORST_FRAMES);

	table_begin(page, "frames", "name answer from to track same");
	for (const struct stutter *at = stutters; at < stutters + count; at++)
		table_row(page, label_comm(tl, tl->streams.list.at[at->stream].client),
			  text(page, words_stutter(&tl->streams, at).text),
			  rel(page, at->from), rel(page, at->to), stream_track(tl, at->stream),
			  (s32)at->same_as);
	vec_for_each(frame, &slow.list) {
		const char *name = model_name(model, model->markers.at[frame->marker].name);

		why_frame(&why, page->paths, frame, NULL);
		table_row(page, text(page, name), text(page, words_sentence(&why).text),
			  rel(page, frame->from), rel(page, frame->end), -1, -1);
	}

	table_begin(page, "segments", "set from to cause detail job task fence words ns usual");
	for (u32 i = 0; i < count; i++)
		put_comparison(page, i * SETS, &stutters[i]);
	for (u32 i = 0; i < slow.list.len; i++)
		put_path(page, i * SETS + SET_PATH, &slow.list.at[i]);
	why_free(&why);
	vec_free(&slow.list);
}

void html_data_write(struct html_page *page)
{
	put_trace(page);
	put_findings(page);
	put_tracks(page);
	put_spans(page);
	put_jobs(page);
	put_deps(page);
	put_steps(page);
	put_worst_jobs(page);
	put_frames(page);
	fputs("]},\"texts\":[", page->out);
	for (u32 i = 0; i < names_count(page->tl.texts); i++) {
		fputs(i ? "," : "", page->out);
		json_put_value(page->out, cell_text(names_get(page->tl.texts, i) ?: ""));
	}
	fputs("]}", page->out);
}
