// SPDX-License-Identifier: GPL-2.0
/* Finds each ring's entry in the table of drivers, and applies what that says. */
#include <stdio.h>

#include "model/internal.h"

static const struct gpu_driver *ring_identify(const struct model *model, struct ring *ring)
{
	const char *dev = model_name(model, ring->dev) ?: "";
	const struct gpu_driver *driver;
	char name[32];

	vec_for_each(device, &model->info->devices)
		if (!ring->driver && ring->dev && device->name == ring->dev)
			ring->driver = device->driver;
	if (ring->driver || ring->fence_driver)
		return gpu_driver_find(model_name(model, ring->driver ?: ring->fence_driver));
	driver = gpu_driver_of_ring(model_name(model, ring->name));
	/* A platform device can be called DRIVER.NUMBER. */
	snprintf(name, sizeof(name), "%.*s", (int)strcspn(dev, "."), dev);
	return gpu_driver_known(driver) ? driver : gpu_driver_find(name);
}

void rings_identify(struct model *model)
{
	struct map identified = {};

	vec_for_each(ring, &model->rings) {
		ring->gpu = ring_identify(model, ring);
		if (gpu_driver_known(ring->gpu))
			map_set(&identified, ring->dev, 0, ring - model->rings.at);
	}
	vec_for_each(ring, &model->rings) {
		const char *name = model_name(model, ring->name);
		u32 other = map_get(&identified, ring->dev, 0);

		/* Rings without a device may be on different GPUs, so the name must fit too. */
		if (!ring->driver && !gpu_driver_known(ring->gpu) && other != NONE &&
		    (ring->dev || gpu_driver_engine(model->rings.at[other].gpu, name) != NONE))
			ring->gpu = model->rings.at[other].gpu;
		if (ring_is_listed(ring->gpu->shared_names, name))
			ring->mode = max(ring->mode, (enum ring_mode)RING_SHARED);
		if (ring->gpu->firmware)
			ring->mode = max(ring->mode, (enum ring_mode)RING_FIRMWARE);
	}
	map_free(&identified);
}

/* If a driver lists no engines, those of its rings that have device time are taken to share one. */
void rings_find_engines(struct model *model)
{
	struct map first = {};

	vec_for_each(ring, &model->rings) {
		u32 index = ring - model->rings.at;
		u32 engine = gpu_driver_engine(ring->gpu, model_name(model, ring->name));
		u64 key;

		if (!ring->gpu->engines[0] && ring->mode != RING_IN_ORDER)
			engine = 0;
		key = (u64)(ring->gpu - gpu_drivers) << 32 | engine;
		ring->engine = engine == NONE ? NONE : map_get(&first, ring->dev, key);
		ring->shares_engine = ring->engine != NONE;
		if (ring->shares_engine) {
			model->rings.at[ring->engine].shares_engine = true;
		} else {
			ring->engine = index;
			map_set(&first, ring->dev, key, index);
		}
	}
	map_free(&first);
}

const struct gpu_driver *job_driver(const struct model *model, const struct job *job)
{
	u32 ring = job_ring(model, job);

	return ring == NONE ? gpu_driver_find(NULL) : model->rings.at[ring].gpu;
}

/* Some drivers give every job the client id 0, which then says nothing. */
void job_resolve_client_zero(const struct model *model, struct job *job)
{
	if (job_driver(model, job)->client_zero_is_kernel)
		job->flags |= JOB_KERNEL;
	else
		job->flags &= ~(JOB_KERNEL | JOB_HAS_CLIENT);
}

const char *job_kernel_kind(const struct model *model, const struct job *job)
{
	const char *const *kinds = job_driver(model, job)->kernel_jobs;

	for (u32 i = 0; kinds && kinds[i]; i++)
		if (i + 1 == job->kernel_id)
			return kinds[i];
	return NULL;
}
