// SPDX-License-Identifier: GPL-2.0
/* A driver chooses the number of run queues. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_gpu_scheduler, num_rqs);
