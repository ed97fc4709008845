/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the explanation of a job or a frame as text, as JSON or as a Graphviz graph. */
#ifndef OUTPUT_WHY_H
#define OUTPUT_WHY_H

#include "analysis/why/why.h"
#include "output/common/json.h"
#include "output/common/phrase.h"

struct why_style {
	const char *prefix;	/* starts every line; may be NULL */
	bool colour;
	bool unfolded;		/* list every segment, instead of merging similar ones */
};

void why_write_text(const struct why *why, const struct why_style *style, FILE *out);
void why_write_json(const struct why *why, const struct diag *diag, FILE *out);
void why_write_dot(const struct why *why, FILE *out);

/* words.c builds the phrases that all formats share. The caller must escape the result. */

/* Returns the explanation in one sentence. */
struct phrase words_sentence(const struct why *why);
/* Says what @segment was spent on. If @parts is above 1, it is the longest of that many. */
struct phrase words_segment(const struct why *why, const struct segment *segment, u32 parts);
/* Returns NULL for DETAIL_NONE. */
const char *words_detail(enum detail detail);
/* "game (pid 90) waiting for a lock in ttm_bo_evict, held by blender (pid 2210)" */
struct phrase words_lock(const struct model *model, const struct lock_wait *wait);
/* Describes the last job of a chain of blockers, as in "which hangs on the hardware". */
struct phrase words_root_state(const struct model *model, u32 job);
/* Returns "82%". Uses "<1%" and ">99%" rather than round to nothing or to all. */
struct short_text words_share(s64 part, s64 total);

#endif
