/* SPDX-License-Identifier: GPL-2.0 */
/* The DRM scheduler's code: whether it is there, can be trusted, and where it lies. */
#ifndef _GPULINE_SCHEDULER_H
#define _GPULINE_SCHEDULER_H

#include <linux/sysfs.h>

#include "compat.h"

/*
 * The functions by which the scheduler's fences and timeouts are recognised.
 * They are only compared, and are 0 while there is no scheduler that we trust.
 */
struct gpuline_sched_code {
	unsigned long release_scheduled;
	unsigned long release_finished;
	unsigned long timedout;
};

extern struct gpuline_sched_code gpuline_sched_code;
extern const struct attribute_group gpuline_sched_group;

enum gpuline_fence_kind {
	GPULINE_FENCE_FOREIGN,
	GPULINE_FENCE_SCHEDULED,
	GPULINE_FENCE_FINISHED,
};

/* @release is the release() in the fence's ops. */
static inline enum gpuline_fence_kind gpuline_fence_kind(unsigned long release)
{
	if (!release)
		return GPULINE_FENCE_FOREIGN;
	if (release == READ_ONCE(gpuline_sched_code.release_finished))
		return GPULINE_FENCE_FINISHED;
	if (release == READ_ONCE(gpuline_sched_code.release_scheduled))
		return GPULINE_FENCE_SCHEDULED;
	return GPULINE_FENCE_FOREIGN;
}

int gpuline_sched_init(void);
void gpuline_sched_exit(void);

#endif /* _GPULINE_SCHEDULER_H */
