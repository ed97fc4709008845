/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace laid out for a viewer: groups of tracks, each with spans in lanes. The page and the
 * Perfetto file are two encodings of it.
 */
#ifndef OUTPUT_LAYOUT_H
#define OUTPUT_LAYOUT_H

#include "analysis/filter.h"

/* In the order shown. Beside each kind here and below, what its ref is. */
enum group_kind {
	GROUP_TRACE,
	GROUP_DEVICE,		/* its name */
	GROUP_FENCES,
	GROUP_CLIENT,		/* a process with jobs, or NONE */
	GROUP_NOTABLE,		/* any other with markers, counters or fence waits */
	GROUP_CPUS,
	GROUP_PROCESS,		/* the rest, the busiest first */
};

struct layout_group {
	enum group_kind kind;
	u32 ref;
	s64 running_ns;		/* of its threads */
};

/* The ref of the track, and of each span. */
enum track_kind {
	TRACK_GAPS,		/* NONE; a bit for each enum gap_kind */
	TRACK_VBLANKS,		/* a CRTC's number; a vblank */
	TRACK_RING,		/* a ring; a job, while on the hardware */
	TRACK_BACKLOG,		/* a ring; how many jobs wait for it */
	TRACK_TIMEOUTS,		/* a ring; a timeout */
	TRACK_FENCES,		/* NONE; a fence, from when a job first needed it */
	TRACK_JOBS,		/* a ring or NONE; a job, from its first event to its last */
	TRACK_COUNTER,		/* a counter; its value */
	TRACK_CPU,		/* a CPU's number; a task */
	/* Those of a thread. */
	TRACK_MARKERS,		/* a task or NONE; a marker */
	TRACK_STATES,		/* a task; one of its slices */
	TRACK_FENCE_WAITS,	/* a task; a fence wait */
	TRACK_LOCKS,		/* a task or NONE; a lock wait */
};

struct track_span {
	s64 from, to;		/* equal for an instant */
	s64 ref;
	u32 lane;		/* the spans of one lane do not overlap */
};

struct track {
	enum track_kind kind;
	u32 ref;
	u32 group;
	u32 lanes;
	u32 first;		/* the number of its first span, counting through all tracks */
	VEC(struct track_span) spans;	/* by start, the longer first */
};

struct layout {
	const struct model *model;
	const struct filter *filter;
	s64 from, to;
	VEC(struct layout_group) groups;
	VEC(struct track) tracks;	/* in the order shown, so a group's are together */
	u32 jobs, spans;		/* how many */

	struct map group_map, track_map;
	int err;
};

/* Returns 0 or -ENOMEM. Call layout_free() either way. */
int layout_build(struct layout *layout, const struct model *model, const struct filter *filter);
void layout_free(struct layout *layout);

/* Sorts the spans of @track and gives each the lowest free lane. Returns 0 or -ENOMEM. */
int track_pack(struct track *track);

static inline bool track_is_counter(const struct track *track)
{
	return track->kind == TRACK_BACKLOG || track->kind == TRACK_COUNTER;
}

static inline bool track_has_jobs(const struct track *track)
{
	return track->kind == TRACK_RING || track->kind == TRACK_JOBS;
}

static inline bool track_is_of_thread(const struct track *track)
{
	return track->kind >= TRACK_MARKERS && track->ref != NONE;
}

static inline bool group_is_process(const struct layout_group *group)
{
	return group->ref != NONE && group->kind != GROUP_DEVICE;
}

/* A part of a job's life that the trace shows. */
struct phase_span {
	s64 from, to;
	enum job_phase phase;
};

/* In time order, without overlap. An open job's last one runs to the end of the trace. */
struct phase_spans {
	struct phase_span at[4];
	u32 count;
};

struct phase_spans job_phase_spans(const struct model *model, const struct job *job);

#endif
