/* SPDX-License-Identifier: GPL-2.0 */
/* What a part of a critical path was spent on. */
#ifndef ANALYSIS_CAUSE_H
#define ANALYSIS_CAUSE_H

#include "util/base.h"

enum cause {
	CAUSE_UNKNOWN,
	CAUSE_EXECUTION,
	CAUSE_DEVICE,
	CAUSE_SCHEDULER,
	CAUSE_DRIVER,
	CAUSE_FENCE,
	CAUSE_TIMEOUT,
	CAUSE_LOCK,
	CAUSE_CPU,
	CAUSE_SLEEP,
	CAUSE_RUNNING,
	CAUSES
};

/* A finer distinction within a cause. */
enum detail {
	DETAIL_NONE,
	/* Of CAUSE_UNKNOWN. */
	DETAIL_LOST,		/* events are missing, or the trace had not begun */
	DETAIL_NO_DEPS,		/* the trace does not list dependencies */
	DETAIL_DEPS_CUT,	/* it lists only some of the job's */
	DETAIL_DEP_UNNAMED,	/* it shows that the job waited for a dependency, but not which */
	DETAIL_DEP_END,		/* it does not show when a dependency was met */
	DETAIL_NOT_QUEUED,	/* the job waited for had not been queued */
	DETAIL_AMBIGUOUS,	/* it cannot tell devices apart */
	DETAIL_NO_SWITCHES,	/* it does not show what the task did */
	DETAIL_CYCLE,
	DETAIL_COMMIT,		/* a flip was ready for a vblank, but missed it */
	/* Of CAUSE_TIMEOUT. */
	DETAIL_RECOVERY,
	/* Of CAUSE_LOCK. */
	DETAIL_HOLDER_RUNNING,
	DETAIL_HOLDER_ASLEEP,
	/* Of CAUSE_RUNNING. */
	DETAIL_LITTLE_CORE,
	/* Of CAUSE_SLEEP. */
	DETAIL_INTERRUPT,
	DETAIL_VBLANK,
	DETAIL_IDLE,		/* until a process that it was not working with woke it */
	DETAIL_UNINTERRUPTIBLE,
	DETAIL_STOPPED,
	DETAILS
};

/* Where a frame's time went. */
enum side {
	SIDE_UNKNOWN,
	SIDE_GPU,
	SIDE_CPU,
	SIDE_FENCE,
	SIDES
};

/* All that is known of a cause, but for its wording, which is in output/why/words.c. */
extern const struct cause_info {
	const char *name;	/* in JSON */
	enum side side;
} cause_info[];

/* True if the time is that of a job on the GPU. */
static inline bool cause_is_job(enum cause cause)
{
	return cause == CAUSE_EXECUTION || cause == CAUSE_DEVICE || cause == CAUSE_TIMEOUT;
}

/* True if the time is a ring's, on its way to run the segment's job. */
static inline bool cause_is_ring(enum cause cause)
{
	return cause == CAUSE_SCHEDULER || cause == CAUSE_DRIVER;
}

static inline bool cause_is_task(enum cause cause)
{
	return cause_info[cause].side == SIDE_CPU;
}

#endif
