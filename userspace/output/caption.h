/* SPDX-License-Identifier: GPL-2.0 */
/* The words that go with a scene. Each text is made safe to show, and stored once. */
#ifndef OUTPUT_CAPTION_H
#define OUTPUT_CAPTION_H

#include <stdio.h>

#include "output/scene.h"

/* Texts are numbers in @texts. When memory runs out they are NAME_UNKNOWN. */
struct captions {
	const struct model *model;
	struct names *texts;
	FILE *scratch;
	char *buffer;
	size_t size;
	bool failed;
};

/* A number if @text is NAME_UNKNOWN. The key of a duration ends in "_ns". */
struct fact {
	const char *key;
	u32 text;
	s64 number;
};

#define CAPTION_MAX_FACTS	16

/* What is known of a span. What the trace does not show is left out. */
struct caption {
	u32 label;
	const char *style;	/* a static word, by which a viewer picks a look */
	u32 task;		/* whose colour it takes, or NONE */
	u32 job;		/* a job that it speaks of, or NONE */
	const struct lock_stack *stack;	/* or NULL */
	u32 count;
	struct fact facts[CAPTION_MAX_FACTS];
};

/* Returns 0 or -ENOMEM. Call captions_free() either way. */
int captions_init(struct captions *captions, const struct model *model);
bool captions_failed(const struct captions *captions);
void captions_free(struct captions *captions);

__printf(2, 3) u32 caption_text(struct captions *captions, const char *fmt, ...);
/* For a text of our own, which is safe already; NULL gives NAME_UNKNOWN. */
u32 caption_word(struct captions *captions, const char *word);
/* For a name in the model; NAME_UNKNOWN stays that. */
u32 caption_name(struct captions *captions, u32 name);
/* Never NULL. */
const char *caption_get(const struct captions *captions, u32 text);

/* Such as "blender", "blender (pid 2210)" and "card0 gfx"; each takes NONE. */
u32 caption_comm(struct captions *captions, u32 task);
u32 caption_task(struct captions *captions, u32 task);
u32 caption_ring(struct captions *captions, u32 ring);
u32 caption_fence(struct captions *captions, struct fence_id id);
u32 caption_frame(struct captions *captions, const struct stack_frame *frame);
/* Who signalled a fence in model.fences, such as "an interrupt"; or NAME_UNKNOWN. */
u32 caption_signaler(struct captions *captions, const struct fence *fence);

u32 caption_group(struct captions *captions, const struct scene_group *group);
u32 caption_track(struct captions *captions, const struct track *track);
/* How to read the track, or NAME_UNKNOWN. */
u32 caption_track_note(struct captions *captions, const struct track *track);
void caption_job(struct captions *captions, u32 index, struct caption *caption);
void caption_span(struct captions *captions, const struct track *track, const struct track_span *span,
		  struct caption *caption);

/* Each adds a fact, unless its text or its duration is unknown. */
void fact_number(struct caption *caption, const char *key, s64 number);
void fact_text(struct caption *caption, const char *key, u32 text);
void fact_duration(struct caption *caption, const char *key, s64 ns);

#endif
