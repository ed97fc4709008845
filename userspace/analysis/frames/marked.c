// SPDX-License-Identifier: GPL-2.0
/* Frames that programs mark with slices or free text, each with the jobs that were queued in it. */
#include "analysis/frames/frame.h"

#include <fnmatch.h>

#include "util/span.h"

#define MAX_NAME	256

static struct frame marked_frame(const struct model *model, u32 marker, s64 to)
{
	const struct marker *first = &model->markers.at[marker];
	struct frame frame = frame_between(first->from, to, first->task);

	frame.marker = marker;
	return frame;
}

s64 exit_time(const struct model *model, u32 task)
{
	const struct slice *last = task == NONE ? NULL :
				   task_slice_at(&model->tasks.at[task], model->end);

	return last && last->state == TASK_DEAD ? last->from : TIME_MAX;
}

/* A slice that never ends lasts as long as the trace, or as its thread. */
static s64 open_until(const struct model *model, const struct marker *marker)
{
	s64 exit = marker->kind == MARKER_BEGIN ? exit_time(model, marker->task) : TIME_MAX;

	return exit >= marker->from ? min(exit, model->end) : model->end;
}

/*
 * If markers were lost during a slice, its end marker may belong to a later one, so cut it where
 * the loss begins.
 */
struct frame slice_frame(const struct model *model, u32 index)
{
	const struct marker *marker = &model->markers.at[index];
	s64 to = marker->open ? open_until(model, marker) : marker->to;
	s64 gapless = model_gapless_until(model, GAP_FRAMES, marker->from);
	bool cut = gapless < to && marker->kind != MARKER_SPAN;
	struct frame frame = marked_frame(model, index, cut ? gapless : to);

	frame.unclosed = cut || marker->open;
	if (frame.unclosed)
		frame.end_state = cut ? FRAME_MAYBE_LOST : FRAME_OPEN;
	return frame;
}

static bool name_matches(const struct model *model, u32 marker, const char *pattern, int flags)
{
	const char *name = model_name(model, model->markers.at[marker].name) ?: "";

	return !strcmp(pattern, name) || !fnmatch(pattern, name, flags);
}

/*
 * Adds the slices that match @pattern or, without one, the outermost slices. A slice directly
 * inside a matching one is part of that frame, unless the outer one only seems to be open because
 * its end was lost.
 */
static void add_slices(struct frames *frames, const struct model *model,
		       const struct filter *filter, const char *pattern, int flags)
{
	for (u32 i = 0; i < model->markers.len; i++) {
		const struct marker *marker = &model->markers.at[i];
		struct frame frame = slice_frame(model, i);

		if (marker->kind == MARKER_TEXT || !time_known(frame.to) ||
		    !filter_task(filter, model, marker->task) ||
		    !filter_span(filter, model, frame.from, frame.to))
			continue;
		if (pattern && !name_matches(model, i, pattern, flags))
			continue;
		if (marker->parent != NONE && slice_frame(model, marker->parent).to >= frame.from &&
		    (!pattern || name_matches(model, marker->parent, pattern, flags)))
			continue;
		if (frame.end_state == FRAME_MAYBE_LOST && !marker->open &&
		    marker->to - marker->from > frames->doubtful_ns) {
			frames->doubtful_from = marker->from;
			frames->doubtful_ns = marker->to - marker->from;
		}
		if (frame.end_state == FRAME_MAYBE_LOST && frame.to == frame.from)
			continue;
		vec_push(&frames->list, frame);
	}
}

/* Free text marks frames from one mark to the next of that thread. */
static void add_marks(struct frames *frames, const struct model *model, const struct filter *filter,
		      const char *pattern)
{
	struct map latest = {};

	for (u32 i = 0; i < model->markers.len; i++) {
		const struct marker *mark = &model->markers.at[i];
		u32 prev = map_get(&latest, mark->task, 0);
		s64 from = prev == NONE ? 0 : model->markers.at[prev].from;

		if (mark->kind != MARKER_TEXT || !filter_task(filter, model, mark->task) ||
		    !name_matches(model, i, pattern, 0))
			continue;
		if (prev != NONE && filter_span(filter, model, from, mark->from) &&
		    !model_has_gap(model, GAP_FRAMES, from, mark->from))
			vec_push(&frames->list, marked_frame(model, prev, mark->from));
		map_set(&latest, mark->task, 0, i);
	}
	map_free(&latest);
}

/*
 * A client's job that ended later than every job that the client has queued since. In a list of
 * these, the first that was queued inside a frame is that frame's last job to end.
 */
struct latest_job {
	s64 queued;
	s64 end;
	u32 job;
};

struct latest_jobs {
	VEC(struct latest_job) list;
	s64 maybe_lost_before;	/* just after the newest job with an unknown end was queued */
};

static void latest_jobs_add(struct latest_jobs *latest, const struct model *model, u32 index)
{
	const struct job *job = &model->jobs.at[index];
	s64 end = job_last_seen(model, job);

	if (job_state(job) == JOB_STATE_UNKNOWN)
		latest->maybe_lost_before = job->queued + 1;
	while (latest->list.len && latest->list.at[latest->list.len - 1].end <= end)
		latest->list.len--;
	vec_push(&latest->list, (struct latest_job){ job->queued, end, index });
}

static void take_last_job(struct frame *frame, const struct latest_jobs *latest)
{
	u32 first = vec_count_until(&latest->list, queued, frame->from - 1);
	const struct latest_job *last;

	if (first == latest->list.len)
		return;
	last = &latest->list.at[first];
	frame->last_job = last->job;
	frame->end = max(frame->to, last->end);
}

static enum frame_end_state frame_end_state(const struct model *model, const struct frame *frame,
					    const struct latest_jobs *latest)
{
	if (frame->last_job != NONE && model->jobs.at[frame->last_job].flags & JOB_OPEN)
		return FRAME_OPEN;
	if (frame->unclosed)
		return frame->end_state;
	if (frame->from < latest->maybe_lost_before ||
	    model_has_gap(model, GAP_JOBS, frame->from, frame->to))
		return FRAME_MAYBE_LOST;
	return FRAME_ENDED;
}

/* A frame takes the jobs that its process queued during it. */
static void find_last_jobs(struct frames *frames, const struct model *model,
			   const struct filter *filter)
{
	/* The extra set at the end stays empty, and is for frames of no known process. */
	struct latest_jobs *latest = xcalloc((size_t)model->tasks.len + 1, sizeof(*latest));
	u32 next = 0;

	vec_sort_by(&frames->list, UP(to), UP(from), UP(marker));
	vec_for_each(frame, &frames->list) {
		u32 client;

		for (; next < model->jobs.len && model->jobs.at[next].queued <= frame->to; next++) {
			const struct job *job = &model->jobs.at[next];

			client = job_client(model, job);
			if (time_known(job->queued) && client != NONE &&
			    filter_ring(filter, model, job_ring(model, job)))
				latest_jobs_add(&latest[client], model, next);
		}
		client = min(task_process(model, frame->task), model->tasks.len);
		take_last_job(frame, &latest[client]);
		frame->end_state = frame_end_state(model, frame, &latest[client]);
	}
	for (u32 i = 0; i < model->tasks.len; i++)
		vec_free(&latest[i].list);
	free(latest);
}

/* An open slice may have hung before it came to its job, if others of its name have one. */
static void drop_jobless(struct frames *frames, const struct model *model)
{
	struct map names = {};
	u32 kept = 0;

	for (u32 i = 0; i < frames->list.len; i++) {
		const struct frame *frame = &frames->list.at[i];
		u32 name = model->markers.at[frame->marker].name;
		u32 client = task_process(model, frame->task);

		if (frame->last_job != NONE)
			map_set(&names, client, name, 0);
		else if (!frame->unclosed || map_get(&names, client, name) == NONE)
			continue;
		frames->list.at[kept++] = *frame;
	}
	frames->list.len = kept;
	map_free(&names);
}

void frames_find_slices(struct frames *frames, const struct model *model,
			const struct filter *filter)
{
	add_slices(frames, model, filter, NULL, 0);
	find_last_jobs(frames, model, filter);
}

void frames_find_marked(struct frames *frames, const struct model *model,
			const struct filter *filter, const char *pattern)
{
	add_slices(frames, model, filter, pattern ?: "*frame*", pattern ? 0 : FNM_CASEFOLD);
	if (!frames->list.len && pattern)
		add_marks(frames, model, filter, pattern);
	if (frames->list.len || pattern) {
		find_last_jobs(frames, model, filter);
	} else {
		frames_find_slices(frames, model, filter);
		drop_jobless(frames, model);
	}
}

u32 frame_series_name(struct names *names, const struct model *model, const struct frame *frame)
{
	const char *name = model_name(model, model->markers.at[frame->marker].name) ?: "";
	char pattern[MAX_NAME];

	return names_add(names, pattern, span_mask_numbers(span_of(name), '*', pattern, MAX_NAME));
}
