// SPDX-License-Identifier: GPL-2.0
/* A timeout handler can report that nothing hung. */
#include <drm/gpu_scheduler.h>

const int feature = DRM_GPU_SCHED_STAT_NO_HANG;
