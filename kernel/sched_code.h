/* SPDX-License-Identifier: GPL-2.0 */
/* Recognises the DRM scheduler's fences and timeout work by the addresses of its functions. */
#ifndef _GPULINE_SCHED_CODE_H
#define _GPULINE_SCHED_CODE_H

#include <linux/compiler.h>
#include <linux/types.h>

struct module;

/* These addresses are only compared, never called. They are 0 while no scheduler is traced. */
struct gpuline_sched_code {
	unsigned long release_scheduled;
	unsigned long release_finished;
	unsigned long timedout;
};

extern struct gpuline_sched_code gpuline_sched_code;

enum gpuline_fence_kind {
	GPULINE_FENCE_FOREIGN,
	GPULINE_FENCE_SCHEDULED,
	GPULINE_FENCE_FINISHED,
};

/* @release is the address of the fence's &dma_fence_ops.release. */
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

bool gpuline_sched_code_find(const struct module *mod, unsigned long anchor);
void gpuline_sched_code_forget(void);

#endif /* _GPULINE_SCHED_CODE_H */
