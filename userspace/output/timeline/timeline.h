/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The timeline arranges a trace for a viewer: groups contain tracks, and a track holds spans in one
 * or more lanes. The HTML page and the Perfetto file are two encodings of it.
 */
#ifndef OUTPUT_TIMELINE_H
#define OUTPUT_TIMELINE_H

#include <stdio.h>

#include "analysis/frames/stream.h"
#include "analysis/summary/summary.h"
#include "output/common/phrase.h"
#include "util/diag.h"

/* Returns -E2BIG, and writes nothing, if the page would be too large for a browser. */
int html_write(FILE *out, const struct model *model, const struct filter *filter, const char *title,
	       struct diag *diag);
void perfetto_write(FILE *out, const struct model *model, const struct filter *filter);
/* Draws rings and their clients for a terminal. The picture is complete without @colour. */
void ascii_write(const struct summary *summary, int width, bool colour, FILE *out);

/* Groups are shown in this order. The comments say what a group's ref is, where it has one. */
enum group_kind {
	GROUP_TRACE,
	GROUP_DISPLAY,
	GROUP_DEVICE,		/* the device's name */
	GROUP_FENCES,
	GROUP_CLIENT,		/* a process with jobs, or NONE */
	GROUP_NOTABLE,		/* another process with markers, counters or fence waits */
	GROUP_CPUS,
	GROUP_PROCESS,		/* any other process; these are shown busiest first */
};

struct track_group {
	enum group_kind kind;
	u32 ref;
	s64 running_ns;		/* CPU time of its threads */
};

/* Likewise. The comments say what the track's ref is, and then what the ref of each span is. */
enum track_kind {
	TRACK_GAPS,		/* NONE; a bit for each enum gap_kind */
	TRACK_FRAMES,		/* a stream; one of its frames */
	TRACK_VBLANKS,		/* a CRTC; a vblank */
	TRACK_FLIPS,		/* a CRTC; a flip, from when it was queued until it was shown */
	TRACK_RING,		/* a ring; a job, while on the hardware */
	TRACK_BACKLOG,		/* a ring; how many jobs wait for it */
	TRACK_TIMEOUTS,		/* a ring; a timeout */
	TRACK_FENCES,		/* NONE; a fence, from when a job or a flip first needed it */
	TRACK_JOBS,		/* a ring or NONE; a job, from its first event to its last */
	TRACK_COUNTER,		/* a counter; its value */
	TRACK_CPU,		/* a CPU's number; a task */
	TRACK_MARKERS,		/* a task or NONE; a marker */
	TRACK_STATES,		/* a task; one of its slices */
	TRACK_FENCE_WAITS,	/* a task; a fence wait */
	TRACK_LOCKS,		/* a task or NONE; a lock wait */
};

struct timeline_kind {
	const char *name;	/* for the page's scripts */
	const char *title;	/* the fixed part of its label */
};

extern const struct timeline_kind group_kinds[], track_kinds[];

struct track_span {
	s64 from, to;		/* equal for an instant */
	s64 ref;
	u32 lane;		/* the spans of one lane do not overlap */
	u32 summed;		/* how many more it stands for; @ref is then their running time */
};

struct track {
	enum track_kind kind;
	u32 ref;
	u32 group;
	u32 lanes;
	u32 first;		/* number of its first span; spans are numbered across all tracks */
	VEC(struct track_span) spans;	/* sorted by start, then longest first */
};

struct timeline {
	const struct model *model;
	const struct filter *filter;
	s64 from, to;
	VEC(struct track_group) groups;
	VEC(struct track) tracks;	/* in display order, which keeps each group together */
	u32 spans;			/* in all tracks */
	struct streams streams;
	/* Where tasks are summed up: see detail.c. */
	u64 states;			/* of the tasks that match the filter */
	u32 *kept_before;		/* by slot, the earlier ones in full; NULL if all are */
	u32 stutters_cut;		/* how many there was no room for */
	struct map stutter_map;		/* a stream and a frame: its stutter, or its pause */
	struct frames marked;
	struct map marked_map;		/* a marker: its frame in @marked */
	struct names *texts;		/* of labels */
	struct map addresses;		/* a kernel address: the number that labels show for it */

	struct map group_map, track_map;
};

/* With over @max_states states of tasks, most of them are summed up. NONE keeps them all. */
void timeline_build(struct timeline *tl, const struct model *model, const struct filter *filter,
		    u32 max_states);
void timeline_free(struct timeline *tl);

void detail_choose(struct timeline *tl, u32 max_states);
/* Whether @span, of a task's state or turn, may grow to take in the next one, which ends at @to. */
bool detail_may_sum(const struct timeline *tl, const struct track_span *span, s64 to);

/* Sorts the spans of @track, and puts each in the lowest lane that is free at its start. */
void track_assign_lanes(struct track *track);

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

static inline bool group_is_process(const struct track_group *group)
{
	return group->ref != NONE && group->kind != GROUP_DEVICE;
}

static inline bool filter_flip(const struct filter *filter, const struct model *model,
			       const struct flip *flip)
{
	return filter_crtc(filter, model, flip->crtc) && filter_task(filter, model, flip->task);
}

/* Returns when @flip was shown or, if the trace lacks that, how long it is known to have waited. */
s64 flip_wait_end(const struct model *model, const struct flip *flip);

/* The time that a job spent in one phase. */
struct phase_span {
	s64 from, to;
	enum job_phase phase;
};

/*
 * These are in time order and do not overlap. An unfinished job's last phase ends with the trace.
 */
struct phase_spans {
	struct phase_span at[4];
	u32 count;
};

struct phase_spans job_phase_spans(const struct model *model, const struct job *job);

/* Labels for the groups, tracks and spans of a timeline. A text is a number in timeline.texts. */

/* The value is @number if @text is NAME_UNKNOWN. The key of a duration ends in "_ns". */
struct property {
	const char *key;
	u32 text;
	s64 number;
};

#define LABEL_MAX_PROPERTIES	16

/* Describes a span. Properties that the trace does not show are omitted. */
struct label {
	struct timeline *tl;
	u32 name;
	const char *style;	/* a static keyword that selects how a viewer draws it */
	u32 task;		/* the task whose colour it takes, or NONE */
	u32 job;		/* the job that it refers to, or NONE */
	const struct lock_stack *stack;	/* or NULL */
	u32 count;
	struct property properties[LABEL_MAX_PROPERTIES];
};

/* Stores @raw escaped, and with a number in place of each kernel address. NULL stands for "". */
u32 label_text(struct timeline *tl, const char *raw);
/* Stores "blender", or else its pid. @task may be NONE. */
u32 label_comm(struct timeline *tl, u32 task);
u32 label_frame(struct timeline *tl, const struct stack_frame *frame);

struct phrase phrase_group(const struct model *model, const struct track_group *group);
struct phrase phrase_track(const struct timeline *tl, const struct track *track);
/* Says how to read the track, or is "". */
struct phrase phrase_track_note(const struct timeline *tl, const struct track *track);
/* Says who signalled @fence, such as "an interrupt", or is "". */
struct phrase phrase_signaler(const struct model *model, const struct fence *fence);

void label_job(struct timeline *tl, u32 index, struct label *label);
void label_span(struct timeline *tl, const struct track *track, const struct track_span *span,
		struct label *label);

/* Each of these adds a property, unless its value is NULL, "" or negative. */
void property_text(struct label *label, const char *key, const char *raw);
void property_number(struct label *label, const char *key, s64 number);

/* The contents of a page. html.c selects them, and html_data.c encodes them for page/data.js. */

#define HTML_MAX_COLUMNS	12

struct html_page {
	const struct model *model;
	const char *title;
	const struct diag *diag;
	struct phrase summed;	/* says where tasks are summed up, or is "" */
	struct timeline tl;
	const struct paths *paths;
	/* These map each job and each path step to its row in the page's tables, or to NONE. */
	u32 *job_rows, *step_rows;
	u32 job_count;
	VEC(u32) shown;		/* the jobs that match the filter, in order */

	FILE *out;
	s64 above[HTML_MAX_COLUMNS];	/* the last row that was written */
	bool empty;			/* the table has no value yet */
};

/* Writes one JSON object to page.out. */
void html_data_write(struct html_page *page);

#endif
