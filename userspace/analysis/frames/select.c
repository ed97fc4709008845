// SPDX-License-Identifier: GPL-2.0
/* Chooses the frames that "why --frame" and a frame budget are about. */
#include "analysis/frames/stream.h"
#include "util/span.h"

#define ANY		UINT64_MAX
/* A flip's completion event comes just before or after the vblank's own. */
#define VBLANK_SLACK_NS	NSEC_PER_MSEC

/* True if @text is @prefix and a number. */
static bool parse_numbered(const char *text, const char *prefix, u64 *number)
{
	struct span rest = span_of(text);

	return span_eat(&rest, prefix) && span_eat_u64(&rest, number) && !rest.len;
}

/* Returns the CRTC with the index @number, or of all, that has the most vblanks; or NONE. */
static u32 busiest_crtc(const struct model *model, u64 number)
{
	const struct crtc *best = NULL;

	vec_for_each(crtc, &model->crtcs)
		if ((number == ANY || crtc->number == number) &&
		    (!best || crtc->vblanks.len > best->vblanks.len))
			best = crtc;
	return best ? (u32)(best - model->crtcs.at) : NONE;
}

static struct frame with_vblank(const struct model *model, struct frame frame, u32 index)
{
	const struct crtc *crtc = vec_get(&model->crtcs, index);
	u32 count = crtc ? crtc_vblanks_until(model, crtc, frame.from + VBLANK_SLACK_NS) : 0;

	if (count)
		frame.vblank = crtc->vblanks.at[count - 1];
	return frame;
}

/*
 * Adds the frames of @crtc or, if the trace has no flips of it, of all programs that draw. If @time
 * is known, adds only those that were under way then.
 */
static void add_streams(struct frames *frames, const struct model *model,
			const struct filter *filter, u32 crtc, s64 time)
{
	const struct stream *worst_stream = NULL;
	const struct frame *worst = NULL;
	struct streams streams;
	bool screen_only = false;

	streams_find(&streams, model, filter);
	vec_for_each(stream, &streams.list)
		screen_only |= crtc != NONE && stream->crtc == crtc;
	vec_for_each(stream, &streams.list) {
		if (stream->background || (screen_only && stream->crtc != crtc))
			continue;
		vec_for_each(frame, &stream->frames) {
			if (!stream_frame_counts(&streams, frame) ||
			    (time_known(time) && (time < frame->from || time >= frame->end)))
				continue;
			vec_push(&frames->list,
				 with_vblank(model, *frame, screen_only || stream->crtc == NONE ?
					     crtc : stream->crtc));
			if (!worst || frame_ns(frame) > frame_ns(worst)) {
				worst = frame;
				worst_stream = stream;
			}
		}
	}
	if (worst && worst->kind == FRAME_STUTTER)
		frames->culprit = frame_culprit(&streams, worst_stream, worst);
	streams_free(&streams);
}

static void add_at_vblank(struct frames *frames, const struct model *model,
			  const struct filter *filter, u64 seq)
{
	vec_for_each(vblank, &model->vblanks) {
		if (vblank->seq == seq && filter_span(filter, model, vblank->time, vblank->time)) {
			add_streams(frames, model, filter, vblank->crtc,
				    vblank->time + VBLANK_SLACK_NS);
			return;
		}
	}
}

void frames_select(struct frames *frames, const struct model *model, const struct filter *filter,
		   const char *which)
{
	u64 number = ANY;

	if (!which) {
		frames_find_marked(frames, model, filter, NULL);
		if (!frames->list.len)
			add_streams(frames, model, filter, NONE, TIME_UNKNOWN);
		if (!frames->list.len)
			frames_find_slices(frames, model, filter);
	} else if (!strcmp(which, FRAMES_VBLANK) || parse_numbered(which, "crtc:", &number)) {
		if (busiest_crtc(model, number) != NONE)
			add_streams(frames, model, filter, busiest_crtc(model, number),
				    TIME_UNKNOWN);
	} else if (parse_numbered(which, FRAMES_VBLANK ":", &number)) {
		add_at_vblank(frames, model, filter, number);
	} else {
		frames_find_marked(frames, model, filter, which);
	}
}

const struct frame *frames_worst(const struct frames *frames)
{
	const struct frame *worst = NULL;

	vec_for_each(frame, &frames->list)
		if (!worst || frame_ns(frame) > frame_ns(worst))
			worst = frame;
	return worst;
}
