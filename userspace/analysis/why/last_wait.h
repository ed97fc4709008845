/* SPDX-License-Identifier: GPL-2.0 */
/* The last thing that a job waited for before it was ready. */
#ifndef ANALYSIS_LAST_WAIT_H
#define ANALYSIS_LAST_WAIT_H

#include "analysis/why/cause.h"
#include "model/model.h"

enum last_wait_kind {
	WAITED_NONE,		/* it was ready when it was queued */
	WAITED_JOB_DONE,		/* @on is a job */
	WAITED_JOB_RUN,		/* @on is a job, which only had to run */
	WAITED_FENCE,		/* @on is in model.fences */
	WAITED_UNKNOWN,		/* @on is the fence with no known end, or NONE */
};

struct last_wait {
	s64 until;		/* always known, and no later than job_released() */
	u32 on;
	u8 kind;
	u8 detail;		/* enum detail, for WAITED_UNKNOWN */
	bool perhaps_longer;	/* the trace does not list all its dependencies */
};

struct last_wait last_wait_of(const struct model *model, const struct job *job);

/* Returns when the job left the scheduler's queue, or else when it was last seen. */
static inline s64 job_released(const struct model *model, const struct job *job)
{
	return time_known(job->run) ? job->run : job_last_seen(model, job);
}

#endif
