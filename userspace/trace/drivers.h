/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What gpuline knows about each GPU driver. To add a driver, add one entry in drivers.c, and a row
 * in Documentation/drivers.rst. A list of rings is glob patterns with spaces between them.
 */
#ifndef TRACE_DRIVERS_H
#define TRACE_DRIVERS_H

#include "util/base.h"

#define DRIVER_NAMES	5
#define DRIVER_ENGINES	5

struct gpu_driver {
	/* The name of the DRM driver, and those of its bus drivers where they differ. */
	const char *names[DRIVER_NAMES];
	/* No other driver has these rings, so they identify it in a trace that lacks its name. */
	const char *rings;
	/* Each element lists the rings that compete for one engine. */
	const char *engines[DRIVER_ENGINES];
	/* Several schedulers go by each of these names. */
	const char *shared_names;
	/* The key of the dialect that describes its own job tracepoints; or NULL. */
	const char *dialect;
	/* Its tracepoint for the start of a job, if a kernel can lack that; and how to get it. */
	const char *start_event, *advice;
	/* Names its kernel jobs, whose client ids are -1, -2 and so on. It ends with NULL. */
	const char *const *kernel_jobs;
	/* A timeout handler that starts sooner after the job did was started for another reason. */
	u32 min_timeout_ms;
	/*
	 * If not 0, the handler also cancels the jobs of a closed queue, and this is the default
	 * timeout. A handler that starts sooner may have done either.
	 */
	u32 cancels_within_ms;
	/* Its jobs bypass the DRM scheduler. */
	bool no_scheduler;
	/* It has one scheduler for each queue, and the firmware decides which queue runs. */
	bool firmware;
	/* Recovery from a hang always stops every ring of the device. */
	bool resets_device;
	/* It gives the client id 0 to the kernel's jobs, and to no others. */
	bool client_zero_is_kernel;
};

/* The table ends with an entry that has no name, which describes an unknown driver. */
extern const struct gpu_driver gpu_drivers[];

/* These never return NULL: they fall back on the last entry, also for a NULL name. */
const struct gpu_driver *gpu_driver_find(const char *name);
const struct gpu_driver *gpu_driver_of_ring(const char *ring);

static inline bool gpu_driver_known(const struct gpu_driver *driver)
{
	return driver->names[0];
}

/* Either argument may be NULL. */
bool ring_is_listed(const char *list, const char *ring);
/* Returns the index in @driver->engines of the list that has @ring, or NONE. */
u32 gpu_driver_engine(const struct gpu_driver *driver, const char *ring);

#endif
