/* SPDX-License-Identifier: GPL-2.0 */
/* Labels for the groups, tracks and spans of a timeline. A text is a number in timeline.texts. */
#ifndef OUTPUT_LABEL_H
#define OUTPUT_LABEL_H

#include "output/common/phrase.h"
#include "output/timeline/timeline.h"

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

#endif
