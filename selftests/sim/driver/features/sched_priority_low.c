// SPDX-License-Identifier: GPL-2.0
/* The lowest priority is named LOW. */
#include <drm/gpu_scheduler.h>

const int feature = DRM_SCHED_PRIORITY_LOW;
