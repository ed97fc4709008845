// SPDX-License-Identifier: GPL-2.0
/* struct drm_atomic_state has been renamed. */
#include <drm/drm_atomic.h>

const size_t feature = sizeof(struct drm_atomic_commit);
