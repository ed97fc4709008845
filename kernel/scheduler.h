/* SPDX-License-Identifier: GPL-2.0 */
/* Starts and stops tracing the DRM scheduler as it is loaded and unloaded. */
#ifndef _GPULINE_SCHEDULER_H
#define _GPULINE_SCHEDULER_H

#include <linux/sysfs.h>

extern const struct attribute_group gpuline_sched_group;

int gpuline_sched_init(void);
void gpuline_sched_exit(void);

#endif /* _GPULINE_SCHEDULER_H */
