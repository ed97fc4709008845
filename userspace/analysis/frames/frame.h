/* SPDX-License-Identifier: GPL-2.0 */
/* One frame, and the frames that a program marks itself. Documentation/frames.rst defines them. */
#ifndef ANALYSIS_FRAME_H
#define ANALYSIS_FRAME_H

#include "analysis/filter.h"
#include "analysis/why/path.h"

/* Unless a frame has ended, its time is a lower bound. */
enum frame_end_state {
	FRAME_ENDED,
	FRAME_OPEN,		/* it had not ended when the trace did */
	FRAME_MAYBE_LOST,	/* the trace may lack one of its events */
};

enum frame_kind {
	FRAME_ORDINARY,
	FRAME_STUTTER,
	FRAME_PAUSE,
};

/* A marked frame begins with its slice. A frame of a stream begins where the previous one ended. */
struct frame {
	s64 from;
	s64 to;			/* the end of a marked frame's slice; else @end */
	s64 end;		/* when the frame was done, or shown */
	s64 typical;		/* in a stream, the time of an ordinary frame nearby; else 0 */
	u32 marker;		/* or NONE */
	u32 flip;		/* or NONE */
	u32 vblank;		/* the last as it began, if frames_select() chose it; or NONE */
	u32 last_job;		/* of its jobs, the one that ended last; or NONE */
	u32 task;		/* who marked it, flipped it or queued @last_job; or NONE */
	u8 end_state;		/* enum frame_end_state */
	u8 kind;		/* enum frame_kind; only streams set it */
	bool often_late;	/* it is late, and so are many near it */
	bool unclosed;		/* @to is only how far the slice is known to go */
};

struct frames {
	VEC(struct frame) list;
	/* Of the slices that span a gap, the one that seems longest. Its end may be another's. */
	s64 doubtful_from, doubtful_ns;
	struct growth culprit;	/* of the longest frame, if that is a stutter's; else zeroed */
};

static inline struct frame frame_between(s64 from, s64 to, u32 task)
{
	return (struct frame){
		.from = from, .to = to, .end = to,
		.marker = NONE, .flip = NONE, .vblank = NONE, .last_job = NONE, .task = task,
	};
}

static inline s64 frame_ns(const struct frame *frame)
{
	return frame->end - frame->from;
}

/*
 * Fills the empty @frames with marked frames, sorted by @to. @pattern matches the names of slices,
 * or else free text. Without one, takes the slices with "frame" in their name or, failing those,
 * the outermost slices that have a job.
 */
void frames_find_marked(struct frames *frames, const struct model *model,
			const struct filter *filter, const char *pattern);
/* The same for all outermost slices. */
void frames_find_slices(struct frames *frames, const struct model *model,
			const struct filter *filter);
/* Returns when @task, which may be NONE, exited; or TIME_MAX. */
s64 exit_time(const struct model *model, u32 task);
/* Returns the marker @index as a frame, as far as it is known to go, without looking for jobs. */
struct frame slice_frame(const struct model *model, u32 index);
/* Returns the marker's name with '*' for each number, as a number in @names. */
u32 frame_series_name(struct names *names, const struct model *model, const struct frame *frame);

#endif
