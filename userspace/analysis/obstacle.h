/* SPDX-License-Identifier: GPL-2.0 */
/* What a job that had not ended with the trace was still waiting for. */
#ifndef ANALYSIS_OBSTACLE_H
#define ANALYSIS_OBSTACLE_H

#include "model/model.h"

enum obstacle_kind {
	OBSTACLE_NONE,		/* it is on the hardware, or the trace shows nothing in its way */
	OBSTACLE_DEPENDENCY,	/* @job is a dependency */
	OBSTACLE_CONTEXT,	/* it is earlier in the same context */
	OBSTACLE_RING,		/* it is ahead on the hardware */
	OBSTACLE_FENCE,		/* there is no job, but @fence */
};

struct obstacle {
	enum obstacle_kind kind;
	u32 job;
	u32 fence;
};

/* The nearest thing in the way of the open job at @index. */
struct obstacle obstacle_of(const struct model *model, u32 index);
struct fence_id obstacle_fence(const struct model *model, const struct obstacle *obstacle);

#endif
