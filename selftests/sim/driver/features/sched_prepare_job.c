// SPDX-License-Identifier: GPL-2.0
/* The callback for a driver's own dependencies is named prepare_job. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_sched_backend_ops, prepare_job);
