// SPDX-License-Identifier: GPL-2.0
#include <assert.h>

#include "analysis/frames/stream.h"
#include "answer.h"

bool path_is_exact(const struct path *path)
{
	s64 time = path->from;

	vec_for_each(segment, &path->segments) {
		if (segment->from != time || segment->to <= time)
			return false;
		time = segment->to;
	}
	return time == path->to;
}

void answer_job(struct why *why, const struct story *story, struct fence_id job)
{
	struct paths *paths = paths_new(story->model);

	why_job(why, paths, story_job(story, job) - story->model->jobs.at);
	assert(path_is_exact(&why->path));
	paths_free(paths);
}

void answer_frame(struct why *why, const struct story *story, const char *which)
{
	struct paths *paths = paths_new(story->model);
	const struct filter all = FILTER_ALL;
	struct frames frames = {};

	frames_select(&frames, story->model, &all, which);
	assert(frames.list.len);
	why_frame(why, paths, frames_worst(&frames), &frames.culprit);
	assert(path_is_exact(&why->path));
	vec_free(&frames.list);
	paths_free(paths);
}

struct phrase answer_path(const struct why *why)
{
	const struct model *model = why->model;
	struct phrase text = { "" };

	vec_for_each(segment, &why->path.segments) {
		struct phrase who = { "" };

		if (segment->cause == CAUSE_FENCE)
			who = phrase(" %s", fence_text(model->fences.at[segment->fence].id).text);
		else if (cause_is_task(segment->cause))
			who = phrase(" %s", task_comm(model, segment->task));
		else if (segment->cause != CAUSE_UNKNOWN)
			who = phrase(" %s", fence_text(model->jobs.at[segment->job].fence).text);
		text = phrase("%s%s%s%s %g", text.text, *text.text ? ", " : "",
			      cause_info[segment->cause].name, who.text,
			      (double)segment_ns(segment) / NSEC_PER_MSEC);
	}
	return text;
}

char *answer_text(const struct why *why)
{
	const struct why_style style = {};
	char *text;
	size_t len;
	FILE *out = open_memstream(&text, &len);

	assert(out);
	why_write_text(why, &style, out);
	fclose(out);
	return text;
}

void story_submit(struct story *story, s64 time, struct fence_id job)
{
	story_queue(story, time, job);
	story_run(story, time, job);
}

void story_slice_begin(struct story *story, s64 time, const char *name)
{
	story_event(story, time, (struct event){
		.type = EVENT_MARKER, .marker = { MARKER_BEGIN, story_name(story, name),
						  story->pid },
	});
}

void story_slice_end(struct story *story, s64 time)
{
	story_event(story, time, (struct event){
		.type = EVENT_MARKER, .marker = { MARKER_END, NAME_UNKNOWN, story->pid },
	});
}

void story_vblank(struct story *story, s64 time, u32 seq)
{
	story_event(story, time, (struct event){ .type = EVENT_VBLANK, .vblank.seq = seq });
}
