/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _GPULINE_DEP_H
#define _GPULINE_DEP_H

struct dma_fence;
struct drm_gpu_scheduler;
struct drm_sched_job;

enum gpuline_dep_event {
	GPULINE_REPORT_DEP,
	GPULINE_REPORT_BLOCKED,
};

void gpuline_dep_report(enum gpuline_dep_event event, const struct dma_fence *job,
			const struct drm_gpu_scheduler *sched, struct dma_fence *dep);
void gpuline_dep_report_all(struct drm_sched_job *job);

#endif /* _GPULINE_DEP_H */
