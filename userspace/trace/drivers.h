/* SPDX-License-Identifier: GPL-2.0 */
/* What gpuline knows about each GPU driver. To add a driver, add one entry in drivers.c. */
#ifndef TRACE_DRIVERS_H
#define TRACE_DRIVERS_H

#include "util/base.h"

#define DRIVER_NAMES	3

struct gpu_driver {
	/* The name of the DRM driver, and those of its bus drivers where they differ. */
	const char *names[DRIVER_NAMES];
	/* Its jobs go through the DRM scheduler. */
	bool uses_scheduler;
	/* It has one scheduler for each queue, and the firmware decides which queue runs. */
	bool firmware;
	/* What 'gpuline doctor' suggests if its jobs cannot be traced; or NULL. */
	const char *advice;
	/* The key of the dialect that describes its own job tracepoints; or NULL. */
	const char *dialect;
};

/* The table ends with an entry that has no name. */
extern const struct gpu_driver gpu_drivers[];

/* Never returns NULL: for a driver that is not in the table, or for NULL, every member is zero. */
const struct gpu_driver *gpu_driver_find(const char *name);

#endif
