// SPDX-License-Identifier: GPL-2.0
/* The scheduler limits credits in flight, where it once counted jobs. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_gpu_scheduler, credit_limit);
