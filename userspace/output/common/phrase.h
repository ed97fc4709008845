/* SPDX-License-Identifier: GPL-2.0 */
/* Names rings, tasks, jobs and fences in a sentence. The caller must escape the result. */
#ifndef OUTPUT_PHRASE_H
#define OUTPUT_PHRASE_H

#include <stdio.h>

#include "analysis/filter.h"
#include "analysis/why/path.h"
#include "util/base.h"

/* This is returned by value, like struct short_text. Very long names are truncated. */
struct phrase {
	char text[1024];
};

__printf(1, 2) struct phrase phrase(const char *fmt, ...);
/* Is empty unless @wanted. Only then are the other arguments evaluated. */
#define phrase_if(wanted, ...)	((wanted) ? phrase(__VA_ARGS__) : (struct phrase){ "" })

/* Returns @word as a shell would need it. */
struct phrase phrase_quoted(const char *word);
/* Returns the arguments that give another command @filter and @path, each after a space. */
struct phrase phrase_arguments(const char *path, const struct filter *filter);

/* Each function takes an index or NONE. The comments show an example of the result. */

/* "card0 gfx" */
struct phrase phrase_ring(const struct model *model, u32 ring);
/* Only its name tells the recorder from other tasks, since a trace does not hold its pid. */
bool task_is_recorder(const struct model *model, u32 task);
/* "blender (pid 2210)". For an answer, the second also has "gpuline's recorder (pid 77)". */
struct phrase phrase_task_name(const struct model *model, u32 task);
struct phrase phrase_task(const struct model *model, u32 task);
/* " of blender (pid 2210)" and " on card0 gfx", or "" if unknown. @job must not be NONE. */
struct phrase phrase_job_owner(const struct model *model, u32 job);
struct phrase phrase_job_ring(const struct model *model, u32 job);
/* "job 57:13 of blender (pid 2210) on card0 gfx"; unknown parts are omitted */
struct phrase phrase_job(const struct model *model, u32 job);
/* "fence 9:1 (vgem)", or phrase_job() if the fence belongs to a job */
struct phrase phrase_fence(const struct model *model, u32 index);
/* " in io_schedule", or "" if the name @function is unknown */
struct phrase phrase_in(const struct model *model, u32 function);
/* "held by blender (pid 2210) in ttm_bo_evict", and what that rests on, or NULL */
struct phrase phrase_holder(const struct model *model, const struct lock_turn *turn);
extern const char *const evidence_names[];
/* "dma_resv in drm_exec_lock_obj, held by ...", as it was just before @time */
struct phrase phrase_lock(const struct model *model, const struct lock_wait *wait, s64 time,
			  bool mostly);
/* "depends on job ...", for any kind but BLOCKER_NONE */
struct phrase phrase_link(const struct model *model, const struct blocker *blocker);
/* phrase_link() for an unfinished job, or its state, such as "is on the hardware" */
struct phrase phrase_blocker(const struct model *model, u32 index);

/*
 * Writes text from a trace safely. Invalid UTF-8, and characters that could move the cursor or
 * reorder a line, are escaped as \xNN for each byte.
 */

void text_put(FILE *out, const char *text);
/* Also escapes @special: '"' by doubling it, as CSV requires, and any other as \xNN. */
void text_put_escaping(FILE *out, const char *text, char special);
/* Writes exactly @width columns: pads the text, or cuts it and ends it with '~'. */
void text_put_padded(FILE *out, const char *text, int width);
/* Escapes the formatted string, except for a newline at the end of @fmt. */
__printf(2, 3) void text_printf(FILE *out, const char *fmt, ...);
/* Returns what text_put() would write. The caller frees it. */
char *text_escape(const char *text);
/* Returns the number of terminal columns that text_put() would use. */
int text_width(const char *text);
/* Decodes the UTF-8 character at @text. Returns its length in bytes, or 0 if it is not valid. */
int text_char(const char *text, u32 *code);
/* Matches control characters, line separators and bidirectional formatting marks. */
bool text_is_control(u32 code);

/* If only @limit of @count items were listed, says so, with a @hint on how to see the rest. */
void text_put_more(FILE *out, u32 count, u32 limit, const char *hint);
#define SEE_ALL		"--all shows them"
#define SEE_JSON	"--json has them"

#endif
