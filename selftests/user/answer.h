/* SPDX-License-Identifier: GPL-2.0 */
/* Asks why of a story that has ended. Aborts without memory. */
#ifndef SELFTESTS_ANSWER_H
#define SELFTESTS_ANSWER_H

#include "output/why/why.h"
#include "story.h"

#define MS(n)	((s64)((n) * NSEC_PER_MSEC))

/* The harness keeps a pointer to the text, so that must outlive the expression. */
#define EXPECT_PHRASE(expected, seen) do {	\
	struct phrase seen_ = (seen);		\
	EXPECT_STREQ(expected, seen_.text);	\
} while (0)

/* Both replace @why, and abort unless its path covers its time exactly. */
void answer_job(struct why *why, const struct story *story, struct fence_id job);
/* The worst of the frames that @which names, as for frames_select(). */
void answer_frame(struct why *why, const struct story *story, const char *which);

bool path_is_exact(const struct path *path);
/* Each segment's cause, fence or pid, and milliseconds: "fence 9:1 4, execution 2:1 1.5". */
struct phrase answer_path(const struct why *why);
/* What the terminal gets, for the caller to free. */
char *answer_text(const struct why *why);

/* A job that is queued and run at once. */
void story_submit(struct story *story, s64 time, struct fence_id job);
void story_slice_begin(struct story *story, s64 time, const char *name);
void story_slice_end(struct story *story, s64 time);
void story_vblank(struct story *story, s64 time, u32 seq);

#endif
