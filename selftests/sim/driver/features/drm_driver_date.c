// SPDX-License-Identifier: GPL-2.0
/* A driver must state a date. */
#include <drm/drm_drv.h>

const size_t feature = offsetof(struct drm_driver, date);
