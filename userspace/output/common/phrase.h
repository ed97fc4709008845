/* SPDX-License-Identifier: GPL-2.0 */
/* How every command names things in a sentence. The caller makes the text safe to show. */
#ifndef OUTPUT_PHRASE_H
#define OUTPUT_PHRASE_H

#include "analysis/why/blocker.h"

/* Returned by value, like struct short_text; very long names are cut. */
struct phrase {
	char text[1024];
};

__printf(1, 2) struct phrase phrase(const char *fmt, ...);

/* Each takes an index or NONE. */

/* "card0 gfx" */
struct phrase phrase_ring(const struct model *model, u32 ring);
/* "blender (pid 2210)" */
struct phrase phrase_task(const struct model *model, u32 task);
/* " of blender (pid 2210)" and " on card0 gfx", or empty if the trace does not say; not for NONE */
struct phrase phrase_job_owner(const struct model *model, u32 job);
struct phrase phrase_job_ring(const struct model *model, u32 job);
/* "job 57:13 of blender (pid 2210) on card0 gfx", less what the trace does not say */
struct phrase phrase_job(const struct model *model, u32 job);
/* "fence 9:1 (vgem)", or phrase_job() if it is a job's */
struct phrase phrase_fence(const struct model *model, u32 index);
/* "a lock in ttm_bo_evict, held by blender (pid 2210)" */
struct phrase phrase_lock(const struct model *model, const struct lock_wait *wait);
/* "depends on job ...", for any kind but BLOCKER_NONE */
struct phrase phrase_link(const struct model *model, const struct blocker *blocker);
/* The same or "is on the hardware", of an open job */
struct phrase phrase_blocker(const struct model *model, u32 index);

#endif
