// SPDX-License-Identifier: GPL-2.0
/* A timeout handler reports a recovery as RESET. */
#include <drm/gpu_scheduler.h>

const int feature = DRM_GPU_SCHED_STAT_RESET;
