/* SPDX-License-Identifier: GPL-2.0 */
/* What other modules may call in gpuline.ko. */
#ifndef _LINUX_GPULINE_H
#define _LINUX_GPULINE_H

#include <linux/gpuline_stack.h>
#include <uapi/linux/gpuline.h>

struct device;
struct dma_fence;

/* For drivers that do not use the DRM scheduler. */
void gpuline_job_queue(const struct device *dev, const char *ring, struct dma_fence *fence);
void gpuline_job_dep(struct dma_fence *fence, struct dma_fence *dep);
void gpuline_job_blocked(struct dma_fence *fence, struct dma_fence *dep);
void gpuline_job_run(const struct device *dev, const char *ring, struct dma_fence *fence);
void gpuline_job_done(const struct device *dev, const char *ring, struct dma_fence *fence);
void gpuline_ring_timeout(const struct device *dev, const char *ring);
void gpuline_ring_timeout_end(const struct device *dev, const char *ring);

#endif /* _LINUX_GPULINE_H */
