/* SPDX-License-Identifier: GPL-2.0 */
/* How the files of the frame model call each other. */
#ifndef ANALYSIS_FRAMES_INTERNAL_H
#define ANALYSIS_FRAMES_INTERNAL_H

#include "analysis/frames/stream.h"

/* A program that submits less often than this is not drawing. */
#define SLOWEST_FRAME_NS	(125 * NSEC_PER_MSEC)
/* Bursts of submissions that are closer than this may be parts of one frame. */
#define PART_OF_FRAME_NS	(5 * NSEC_PER_MSEC)
/* Parts of a frame add up to no more than this. */
#define LONG_FRAME_NS		(50 * NSEC_PER_MSEC)
#define USUAL_REFRESH_NS	(NSEC_PER_SEC / 60)
#define MAX_BURSTS_A_FRAME	8

/* The frames or jobs of one process, on one CRTC or with one name of marker. */
struct collection {
	u32 client, key;
	struct frames frames;
	struct job_list jobs;
};

struct collections {
	struct map map;
	VEC(struct collection) list;
};

/* stream.c */
/* Groups marked frames by their name in @names, the largest group first and each by its ends. */
void series_find(struct collections *series, struct names *names, const struct model *model,
		 const struct filter *filter);
void collections_free(struct collections *all);

/* bursts.c */
/*
 * Groups one process's jobs, which are in queue order, into frames. A gap of over @max_inner_gap
 * always ends a burst. Overwrites @jobs.
 */
void bursts_find(struct frames *frames, const struct model *model, struct job_list jobs,
		 s64 max_inner_gap);
/* Bursts that are closer than this come too often for any screen, and may be parts of a frame. */
s64 bursts_part_ns(const struct model *model);

/* late.c */
/* Sets each frame's typical time, and marks the late ones as FRAME_STUTTER. */
void stream_mark_late(struct stream *stream, const struct model *model);

/* stutter.c */
/* Explains the late frames, and fills in the stutters, pauses and causes. */
void stutters_find(struct streams *streams);

/* Returns the kind of events that a stream's frames are made from. */
static inline enum gap_kind stream_gap_kind(const struct stream *stream)
{
	return stream->basis == BASIS_SUBMIT ? GAP_JOBS : GAP_FRAMES;
}

#endif
