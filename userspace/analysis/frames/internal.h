/* SPDX-License-Identifier: GPL-2.0 */
/* How the files of the frame model call each other. */
#ifndef ANALYSIS_FRAMES_INTERNAL_H
#define ANALYSIS_FRAMES_INTERNAL_H

#include "analysis/frames/stream.h"

/* A program that submits less often than this is not drawing. */
#define SLOWEST_FRAME_NS	(125 * NSEC_PER_MSEC)
/* Bursts of submissions that are closer than this may be parts of one frame. */
#define PART_OF_FRAME_NS	(5 * NSEC_PER_MSEC)

/* bursts.c */
/* Groups one process's jobs, which are in queue order, into frames. Removes unrelated jobs. */
void bursts_find(struct frames *frames, const struct model *model, struct job_list *jobs);

/* late.c */
/* Sets each frame's typical time, and marks the late ones as FRAME_STUTTER. */
void stream_mark_late(struct stream *stream);

/* stutter.c */
/* Explains the late frames, and fills in the stutters, pauses and causes. */
void stutters_find(struct streams *streams);

#endif
