// SPDX-License-Identifier: GPL-2.0
/* A job records the DRM client that submitted it. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_sched_fence, drm_client_id);
