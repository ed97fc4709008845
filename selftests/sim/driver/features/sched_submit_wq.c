// SPDX-License-Identifier: GPL-2.0
/* A scheduler runs on a workqueue instead of a thread. */
#include <drm/gpu_scheduler.h>

const size_t feature = offsetof(struct drm_gpu_scheduler, submit_wq);
