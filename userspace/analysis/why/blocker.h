/* SPDX-License-Identifier: GPL-2.0 */
/* What a job that had not ended with the trace was still waiting for. */
#ifndef ANALYSIS_BLOCKER_H
#define ANALYSIS_BLOCKER_H

#include "model/model.h"

enum blocker_kind {
	BLOCKER_NONE,		/* it is on the hardware, or the trace shows nothing in its way */
	BLOCKER_DEPENDENCY,	/* @job is a dependency */
	BLOCKER_CONTEXT,	/* it is earlier in the same context */
	BLOCKER_RING,		/* it is ahead on the hardware */
	BLOCKER_FENCE,		/* there is no job, but @fence */
};

struct blocker {
	enum blocker_kind kind;
	u32 job;
	u32 fence;
};

/* Returns what directly blocks the open job at @index. */
struct blocker blocker_of(const struct model *model, u32 index);
struct fence_id blocker_fence(const struct model *model, const struct blocker *blocker);

#endif
