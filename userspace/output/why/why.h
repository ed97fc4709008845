/* SPDX-License-Identifier: GPL-2.0 */
/* Writes the explanation of a job or a frame as text, as JSON or as a Graphviz graph. */
#ifndef OUTPUT_WHY_H
#define OUTPUT_WHY_H

#include "analysis/why/why.h"
#include "output/common/table.h"
#include "output/common/phrase.h"

struct why_style {
	const char *prefix;	/* starts every line; may be NULL */
	bool colour;
	bool unfolded;		/* list every segment, instead of merging similar ones */
};

void why_write_text(const struct why *why, const struct why_style *style, FILE *out);
void why_write_json(const struct why *why, const struct diag *diag, FILE *out);
void why_write_dot(const struct why *why, FILE *out);

/* The parts of those, for a stutter. The details are the blockers, suspects, totals and notes. */
void why_write_path(const struct why *why, const struct why_style *style, FILE *out);
void why_write_details(const struct why *why, const struct why_style *style, FILE *out);
void why_put_json(const struct why *why, const char *answer, FILE *out);
void why_put_path(const struct why *why, const char *key, FILE *out);

/* The JSON keys that say what a segment was spent on, and who owned it. */
#define WHO_KEYS	"cause detail " JOB_KEYS " caller owner_pid owner_comm lock holder evidence"

/* Fills their cells for a segment that is blamed. */
void cells_culprit(const struct model *model, const struct segment *segment, struct cell *cells);

/* words.c builds the phrases that all formats share. The caller must escape the result. */

/* True if the waiter was only queued behind the segment's job, and did not depend on it. */
bool segment_is_only_ahead(const struct model *model, const struct segment *segment);
/* Returns the explanation in one sentence. */
struct phrase words_sentence(const struct why *why);
/* Says what @segment was spent on. If @parts is above 1, it is the longest of that many. */
struct phrase words_segment(const struct why *why, const struct segment *segment, u32 parts);
/* Names the cause and owner of @segment without its job, as in "jobs of blender (pid 2210)". */
struct phrase words_cause(const struct model *model, const struct segment *segment, u32 parts);
/* "in an uninterruptible wait in io_schedule", for DETAIL_UNINTERRUPTIBLE */
struct phrase words_blocked(const struct model *model, const struct segment *segment);
/* "fence 9:1 (vgem), signalled by producer (pid 80)" */
struct phrase words_fence(const struct model *model, u32 index);
/* Says what the trace lacks, for CAUSE_UNKNOWN. */
struct phrase words_unknown(const struct model *model, const struct segment *segment);
/* Each detail's name in JSON, and its wording. Those of DETAIL_NONE are NULL. */
extern const struct detail_text {
	const char *name, *words;
} detail_text[];
/* "game (pid 90) waiting for " and phrase_lock() */
struct phrase words_lock(const struct model *model, const struct lock_wait *wait, s64 time,
			 bool mostly);
/* ", which was asleep" for a lock's holder; else "; that kept" and a lock's waiter; or "" */
struct phrase words_holder(const struct model *model, const struct segment *segment);
/* Describes the last job of a chain of blockers, as in "which hangs on the hardware". */
struct phrase words_root_state(const struct model *model, u32 job);
/* Returns "82%". Uses "<1%" and ">99%" rather than round to nothing or to all. */
struct short_text words_share(s64 part, s64 total);

#endif
