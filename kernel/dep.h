/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_DEP_H
#define _GPULINE_DEP_H

#include "compat.h"

enum gpuline_dep_event {
	GPULINE_REPORT_DEP,
	GPULINE_REPORT_BLOCKED,
	GPULINE_REPORT_FLIP,
};

void gpuline_dep_report(enum gpuline_dep_event event, const struct dma_fence *job,
			const struct drm_gpu_scheduler *sched, struct dma_fence *dep);
void gpuline_dep_report_all(struct drm_sched_job *job);
void gpuline_dep_report_commit(const struct drm_atomic_commit *state, u64 flip_id);

#endif /* _GPULINE_DEP_H */
