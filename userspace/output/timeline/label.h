/* SPDX-License-Identifier: GPL-2.0 */
/* The words that go with a scene. Each text is made safe to show, and stored once. */
#ifndef OUTPUT_LABEL_H
#define OUTPUT_LABEL_H

#include <stdio.h>

#include "output/timeline/layout.h"

/* Texts are numbers in @texts. When memory runs out they are NAME_UNKNOWN. */
struct labels {
	const struct model *model;
	struct names *texts;
	FILE *scratch;
	char *buffer;
	size_t size;
	bool failed;
};

/* A number if @text is NAME_UNKNOWN. The key of a duration ends in "_ns". */
struct property {
	const char *key;
	u32 text;
	s64 number;
};

#define LABEL_MAX_PROPERTIES	16

/* What is known of a span. What the trace does not show is left out. */
struct label {
	u32 label;
	const char *style;	/* a static word, by which a viewer picks a look */
	u32 task;		/* whose colour it takes, or NONE */
	u32 job;		/* a job that it speaks of, or NONE */
	const struct lock_stack *stack;	/* or NULL */
	u32 count;
	struct property properties[LABEL_MAX_PROPERTIES];
};

/* Returns 0 or -ENOMEM. Call labels_free() either way. */
int labels_init(struct labels *labels, const struct model *model);
bool labels_failed(const struct labels *labels);
void labels_free(struct labels *labels);

__printf(2, 3) u32 label_text(struct labels *labels, const char *fmt, ...);
/* For a text of our own, which is safe already; NULL gives NAME_UNKNOWN. */
u32 label_word(struct labels *labels, const char *word);
/* For a name in the model; NAME_UNKNOWN stays that. */
u32 label_name(struct labels *labels, u32 name);
/* Never NULL. */
const char *label_get(const struct labels *labels, u32 text);

/* Such as "blender", "blender (pid 2210)" and "card0 gfx"; each takes NONE. */
u32 label_comm(struct labels *labels, u32 task);
u32 label_task(struct labels *labels, u32 task);
u32 label_ring(struct labels *labels, u32 ring);
u32 label_fence(struct labels *labels, struct fence_id id);
u32 label_frame(struct labels *labels, const struct stack_frame *frame);
/* Who signalled a fence in model.fences, such as "an interrupt"; or NAME_UNKNOWN. */
u32 label_signaler(struct labels *labels, const struct fence *fence);

u32 label_group(struct labels *labels, const struct layout_group *group);
u32 label_track(struct labels *labels, const struct track *track);
/* How to read the track, or NAME_UNKNOWN. */
u32 label_track_note(struct labels *labels, const struct track *track);
void label_job(struct labels *labels, u32 index, struct label *label);
void label_span(struct labels *labels, const struct track *track, const struct track_span *span,
		struct label *label);

/* Each adds a fact, unless its text or its duration is unknown. */
void property_number(struct label *label, const char *key, s64 number);
void property_text(struct label *label, const char *key, u32 text);
void property_duration(struct label *label, const char *key, s64 ns);

#endif
