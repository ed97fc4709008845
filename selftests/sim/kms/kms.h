/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SIM_KMS_DRIVER_H
#define SIM_KMS_DRIVER_H

struct drm_device;

int kms_output_add(struct drm_device *drm, unsigned int index);

#endif
