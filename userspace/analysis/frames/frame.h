/* SPDX-License-Identifier: GPL-2.0 */
/* Frames: marker slices or vblank intervals, each with the GPU work that was queued in it. */
#ifndef ANALYSIS_FRAME_H
#define ANALYSIS_FRAME_H

#include "analysis/filter.h"

/* Unless a frame has ended, its time is a lower bound. */
enum frame_end_state {
	FRAME_ENDED,
	FRAME_OPEN,		/* its slice or its last job had not ended with the trace */
	FRAME_MAYBE_LOST,	/* the trace may lack its slice's end, a job, or a job's end */
};

struct frame {
	s64 from, to;		/* of the slice or the interval */
	s64 end;		/* when its last job was done; for a slice, @to if that is later */
	u32 marker;		/* or NONE */
	u32 vblank;		/* the one that opens the interval, or NONE */
	u32 last_job;		/* of those queued in it, the one that ended last; or NONE */
	enum frame_end_state end_state;
	bool unclosed;		/* @to is only how far the slice is known to go */
};

/* Sorted by @to. */
struct frames {
	VEC(struct frame) list;
	/* Of the slices that span a gap, the one that seems longest. Its end may be another's. */
	s64 doubtful_from, doubtful_ns;
};

#define FRAMES_VBLANK		"vblank"
/* As many as a DRM device can have. */
#define FRAMES_MAX_CRTCS	32

/*
 * @which is a shell pattern for the names of slices or for free text; FRAMES_VBLANK for the CRTC
 * with the most vblanks, "crtc:N" or "vblank:SEQ"; or NULL for whatever in the trace looks most
 * like frames.
 */
void frames_find(struct frames *frames, const struct model *model, const struct filter *filter,
		 const char *which);
/* Into an empty set: the slices with "frame" in their name or, failing those, with a job. */
void frames_of_programs(struct frames *frames, const struct model *model,
			const struct filter *filter);
void frames_free(struct frames *frames);
/* The marker @index alone, as far as it is known to go; no job is looked for. */
struct frame slice_frame(const struct model *model, u32 index);
/* The one that took longest, or NULL. */
const struct frame *frames_worst(const struct frames *frames);
/* The process that wrote the frame's marker, or NONE. */
u32 frame_client(const struct model *model, const struct frame *frame);

static inline s64 frame_ns(const struct frame *frame)
{
	return frame->end - frame->from;
}

#endif
