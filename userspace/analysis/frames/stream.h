/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The frame model. A stream is the sequence of frames of one program or one screen. A frame is late
 * if it took much longer than its neighbours, and late frames in a row are a stutter, unless the
 * program chose not to draw. Documentation/frames.rst has the rules.
 */
#ifndef ANALYSIS_STREAM_H
#define ANALYSIS_STREAM_H

#include "analysis/frames/frame.h"
#include "analysis/percentiles.h"

/* What ends a frame. */
enum basis {
	BASIS_FLIP,
	BASIS_MARKER,
	BASIS_SUBMIT,		/* the last job of a burst of submissions */
	BASES
};

struct stream {
	enum basis basis;
	u32 client;		/* the process, or NONE */
	u32 crtc;		/* in model.crtcs for BASIS_FLIP; else NONE */
	u32 dev;		/* the name of its device, or NAME_UNKNOWN */
	bool background;	/* it submits too seldom to be drawing, and so never stutters */
	bool irregular;		/* its bursts are too uneven to be sure that each is a frame */
	VEC(struct frame) frames;	/* all of them, whatever the filter's range */

	/* Of the frames that stream_frame_counts(). */
	struct percentiles time;
	s64 slowest_ns;		/* the mean of the slowest 1%; or TIME_UNKNOWN */
	u32 stutters, pauses;
};

enum pause_reason {
	PAUSE_NONE,
	PAUSE_IDLE,		/* the program chose not to draw */
	PAUSE_START_UP,		/* it had not yet drawn steadily */
	PAUSE_UNKNOWN,		/* the trace cannot tell whether it had anything to draw */
};

/* Late frames in a row. It is a pause if @pause is set. */
struct stutter {
	s64 from, to;
	s64 frame_ns;		/* its longest frame */
	s64 typical_ns;
	s64 lost_ns;		/* beyond the typical time of its frames */
	struct growth culprit;
	u32 stream;
	u32 first, count;	/* in stream.frames */
	u32 same_as;		/* another stream's stutter from the same stall, or NONE */
	enum pause_reason pause;
	bool missed_deadline;	/* more was lost waiting for the next vblank than to @culprit */
	bool open;		/* it had not ended when the trace or the program did */
};

/* The stalls that have one culprit. */
struct stutter_cause {
	u32 worst;		/* in streams.stutters */
	u32 count;
	s64 lost_ns;
};

struct streams {
	const struct model *model;
	struct filter filter;
	struct paths *paths;		/* NULL until streams_paths() is called */
	VEC(struct stream) list;	/* screens first, then by frame count; background last */
	VEC(struct stutter) stutters;	/* the worst first; users number them from 1 */
	VEC(struct stutter *) by_time;	/* the same, by their start */
	VEC(struct stutter) pauses;	/* the longest first */
	VEC(struct stutter_cause) causes;	/* the most time lost first */
};

/* Finds the streams and their stutters, in linear time. The model should have EVENTS_ALL. */
void streams_find(struct streams *streams, const struct model *model, const struct filter *filter);
void streams_free(struct streams *streams);
/* Builds the model's paths on first use. */
const struct paths *streams_paths(struct streams *streams);
extern const char *const basis_names[];
extern const char *const pause_reason_names[];

/* Frames a second, on average and over the slowest 1%. The stream must have a frame that counts. */
static inline double stream_rate(const struct stream *stream)
{
	return (double)NSEC_PER_SEC * stream->time.count / (double)stream->time.total;
}

static inline double stream_low_rate(const struct stream *stream)
{
	return (double)NSEC_PER_SEC / (double)stream->slowest_ns;
}

/* True if the frame is in the filter's range, has a known time, and is no pause. */
bool stream_frame_counts(const struct streams *streams, const struct frame *frame);

/* A stutter beside the ordinary frames near it. */
struct comparison {
	struct frame late;	/* from where the delay may have begun, to the stutter's end */
	const struct frame *typical;	/* the ordinary frame nearest the typical time, or NULL */
	u32 neighbours;		/* how many ordinary frames were used */
	VEC(struct growth) growths;	/* what grew most first */
};

/* @comparison must be zeroed, or hold an earlier result. Free its growths afterwards. */
void stutter_compare(struct comparison *comparison, struct streams *streams,
		     const struct stutter *stutter);

/* Returns what grew in one late frame of a stream. */
struct growth frame_culprit(struct streams *streams, const struct stream *stream,
			    const struct frame *frame);

#define FRAMES_VBLANK	"vblank"

/*
 * Fills the empty @frames with those that "why --frame" and frame budgets mean. @which is a pattern
 * for markers; FRAMES_VBLANK, "crtc:N" or "vblank:SEQ" for the frames of streams; or NULL for
 * marked frames if there are any, and else those of streams.
 */
void frames_select(struct frames *frames, const struct model *model, const struct filter *filter,
		   const char *which);
/* Returns the frame that took longest, or NULL. */
const struct frame *frames_worst(const struct frames *frames);

/* Statistics of marked frames and of vblanks, and how many vblanks passed during stutters. */

/* The marked frames of one process whose names differ only in numbers. */
struct series {
	u32 client;		/* or NONE */
	u32 name;		/* in pacing.names, with '*' for each number */
	struct percentiles time;	/* from a frame's start to its end */
	struct percentiles interval;	/* from one frame's end to the next's */
	s64 slowest_at;
	s64 missed;		/* vblanks of the busiest CRTC; -1 if unknown */
};

struct refresh {
	u32 number, index;	/* of the CRTC in its device, and in model.crtcs */
	u32 vblanks;
	struct percentiles period;
	u64 unseen;		/* by which the count jumped: vblanks were off, or events lost */
	s64 missed;		/* -1 if nothing draws */
};

struct pacing {
	const struct model *model;
	struct names *names;
	VEC(struct series) series;	/* those with the most frames first */
	VEC(struct refresh) crtcs;	/* by number */
};

/* @pacing must be zeroed. It uses the filter of @streams. */
void pacing_compute(struct pacing *pacing, const struct streams *streams);
void pacing_free(struct pacing *pacing);

#endif
