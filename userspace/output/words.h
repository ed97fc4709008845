/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The phrases that answers are made of. They hold names as the trace has them, so they are written
 * to a struct words and made safe from there.
 */
#ifndef OUTPUT_WORDS_H
#define OUTPUT_WORDS_H

#include <stdio.h>

#include "analysis/why.h"

struct words {
	FILE *out;
	char *text;
	size_t len;
};

/* False without memory. */
bool words_begin(struct words *words);
/* What was written to @words->out, for the caller to free; NULL without memory. */
char *words_end(struct words *words);

/* "blender (pid 2210)" */
void words_task(FILE *out, const struct model *model, u32 task);
/* "card0 gfx" */
void words_ring(FILE *out, const struct model *model, u32 ring);
/* "job 57:13 of blender (pid 2210)" */
void words_job(FILE *out, const struct model *model, u32 job);
/* The same, and "on card0 gfx". */
void words_job_on_ring(FILE *out, const struct model *model, u32 job);
/* "fence 9:1 (vgem), signalled by Xorg (pid 800)" */
void words_fence(FILE *out, const struct model *model, u32 fence);
/* What @segment was spent on. With @parts above 1 it is the longest of so many, as in a culprit. */
void words_segment(FILE *out, const struct why *why, const struct segment *segment, u32 parts);
/* "job 57:13 of blender (pid 2210) on card0 gfx, which had hung" */
void words_blocker(FILE *out, const struct why *why, const struct blocker *blocker);
void words_sentence(FILE *out, const struct why *why);

/* "82%", with "<1%" and ">99%" for what is not quite nothing or all. */
struct short_text words_share(s64 part, s64 whole);

#endif
