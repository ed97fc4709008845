// SPDX-License-Identifier: GPL-2.0
/* drm_sched_start() takes an error code. */
#include <drm/gpu_scheduler.h>

static_assert(__same_type(drm_sched_start, void(struct drm_gpu_scheduler *, int)));
