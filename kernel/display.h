/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops tracing atomic commits as display drivers are loaded and unloaded. */
#ifndef _GPULINE_DISPLAY_H
#define _GPULINE_DISPLAY_H

#include <linux/sysfs.h>

extern const struct attribute_group gpuline_display_group;

int gpuline_display_init(void);
void gpuline_display_exit(void);

#endif /* _GPULINE_DISPLAY_H */
