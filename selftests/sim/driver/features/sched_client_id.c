// SPDX-License-Identifier: GPL-2.0
/* drm_sched_job_init() takes a client id. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_sched_fence, drm_client_id);
