/* SPDX-License-Identifier: GPL-2.0 */
/* Labels for the groups, tracks and spans of a timeline. Each string is escaped and stored once. */
#ifndef OUTPUT_LABEL_H
#define OUTPUT_LABEL_H

#include "output/timeline/timeline.h"

/* The label_*() functions return a string as its index in @texts. */
struct labels {
	const struct timeline *timeline;
	const struct model *model;
	struct names *texts;
};

/* The value is @number if @text is NAME_UNKNOWN. The key of a duration ends in "_ns". */
struct property {
	const char *key;
	u32 text;
	s64 number;
};

#define LABEL_MAX_PROPERTIES	16

/* Describes a span. Properties that the trace does not show are omitted. */
struct label {
	u32 name;
	const char *style;	/* a static keyword that selects how a viewer draws it */
	u32 task;		/* the task whose colour it takes, or NONE */
	u32 job;		/* the job that it refers to, or NONE */
	const struct lock_stack *stack;	/* or NULL */
	u32 count;
	struct property properties[LABEL_MAX_PROPERTIES];
};

void labels_init(struct labels *labels, const struct timeline *timeline);
void labels_free(struct labels *labels);

__printf(2, 3) u32 label_text(struct labels *labels, const char *fmt, ...);
/* Adds a string that needs no escaping. Returns NAME_UNKNOWN for NULL. */
u32 label_word(struct labels *labels, const char *word);
/* Adds a name from the model. NAME_UNKNOWN is returned unchanged. */
u32 label_name(struct labels *labels, u32 name);
/* Returns "" for NAME_UNKNOWN. */
const char *label_get(const struct labels *labels, u32 text);

/* These add "blender", "blender (pid 2210)" and "card0 gfx". Each accepts NONE. */
u32 label_comm(struct labels *labels, u32 task);
u32 label_task(struct labels *labels, u32 task);
u32 label_ring(struct labels *labels, u32 ring);
u32 label_fence(struct labels *labels, struct fence_id id);
u32 label_frame(struct labels *labels, const struct stack_frame *frame);
/* Says who signalled @fence, such as "an interrupt". Returns NAME_UNKNOWN if unknown. */
u32 label_signaler(struct labels *labels, const struct fence *fence);

u32 label_group(struct labels *labels, const struct track_group *group);
u32 label_track(struct labels *labels, const struct track *track);
/* Returns a note on how to read the track, or NAME_UNKNOWN. */
u32 label_track_note(struct labels *labels, const struct track *track);
void label_job(struct labels *labels, u32 index, struct label *label);
void label_span(struct labels *labels, const struct track *track, const struct track_span *span,
		struct label *label);

/* Each of these adds a property, unless its text or duration is unknown. */
void property_number(struct label *label, const char *key, s64 number);
void property_text(struct label *label, const char *key, u32 text);
void property_duration(struct label *label, const char *key, s64 ns);

#endif
