// SPDX-License-Identifier: GPL-2.0
/* The scheduler acts on the errors of its fences. */
#include <drm/gpu_scheduler.h>

const void *feature = drm_sched_entity_error;
