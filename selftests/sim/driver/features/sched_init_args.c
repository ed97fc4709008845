// SPDX-License-Identifier: GPL-2.0
/* drm_sched_init() takes a structure. */
#include <drm/gpu_scheduler.h>

const size_t feature = sizeof(struct drm_sched_init_args);
