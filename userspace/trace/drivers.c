// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>

#include "trace/drivers.h"
#include "util/span.h"

/* These are the AMDGPU_KERNEL_JOB_ID_* values of amdgpu_job.h, which is not uAPI. */
static const char *const amdgpu_jobs[] = {
	"page table update", "page table update", "page table update", "page table update",
	"buffer mapping", "buffer access", "buffer move", "buffer clear", "buffer clear",
	"buffer clear", "cleaner shader", "TLB flush", NULL
};

/* Where a parameter can shorten the timeout, min_timeout_ms is a tenth of the shortest default. */
const struct gpu_driver gpu_drivers[] = {
	{
		{ "amdgpu" }, .uses_scheduler = true, .dialect = "amdgpu",
		.rings = "gfx_* comp_* sdma[0-9]* page[0-9]* uvd* vce[0-9]* vcn_* jpeg_dec*",
		.engines = { "gfx* comp_*" }, .min_timeout_ms = 200,
		.client_zero_is_kernel = true, .kernel_jobs = amdgpu_jobs,
	}, {
		{ "amdxdna", "amdxdna_accel_driver" }, .uses_scheduler = true, .firmware = true,
		.rings = "amdxdna_js",
	}, {
		{ "asahi" }, .uses_scheduler = true, .firmware = true, .rings = "asahi_sched",
	}, {
		{ "ethosu" }, .uses_scheduler = true, .min_timeout_ms = 500,
	}, {
		{ "etnaviv", "etnaviv-gpu" }, .uses_scheduler = true, .min_timeout_ms = 500,
	}, {
		{ "gpuline_sim" }, .uses_scheduler = true,
	}, {
		{ "i915" }, .dialect = "i915", .engines = { "rcs* ccs*" },
		.start_event = "i915_request_in",
		.advice = "boot a kernel built with CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS",
	}, {
		{ "lima" }, .uses_scheduler = true, .min_timeout_ms = 50,
	}, {
		{ "msm", "adreno", "msm_dpu", "msm_mdp", "mdp4" }, .uses_scheduler = true,
		.dialect = "msm", .rings = "msm-vm-bind", .engines = { "ring[0-9]" },
	}, {
		{ "nouveau" }, .uses_scheduler = true, .firmware = true, .rings = "nouveau_sched",
	}, {
		{ "panfrost" }, .uses_scheduler = true, .rings = "pan_js vertex-tiler compute-only",
		.engines = { "pan_js fragment vertex-tiler compute-only" },
		.min_timeout_ms = 500, .resets_device = true,
	}, {
		{ "panthor" }, .uses_scheduler = true, .firmware = true, .rings = "panthor-*",
		.engines = { "panthor-queue*" },
	}, {
		{ "powervr", "pvr" }, .uses_scheduler = true, .firmware = true,
		.rings = "pvr-queue",
	}, {
		{ "rocket" }, .uses_scheduler = true,
	}, {
		{ "v3d" }, .uses_scheduler = true, .rings = "v3d_*",
		.engines = { "v3d_bin v3d_render v3d_csd" }, .resets_device = true,
	}, {
		{ "virtio_gpu" }, .dialect = "virtio_gpu",
	}, {
		{ "xe" }, .uses_scheduler = true, .firmware = true,
		.rings = "[rcbv]cs[0-9]* vecs[0-9]* gsccs[0-9]*",
		.engines = { "rcs* ccs*", "bcs*", "vcs*", "vecs*" },
		.min_timeout_ms = 500, .cancels_within_ms = 5000, .client_zero_is_kernel = true,
	},
	/* Any ring of an unknown driver may slow any other. */
	{ .engines = { "*" } }
};

const struct gpu_driver *gpu_driver_find(const char *name)
{
	const struct gpu_driver *driver;

	for (driver = gpu_drivers; gpu_driver_known(driver); driver++)
		for (u32 i = 0; name && i < DRIVER_NAMES && driver->names[i]; i++)
			if (!strcmp(name, driver->names[i]))
				return driver;
	return driver;
}

static bool lists_ring(const char *list, const char *ring)
{
	for (struct span rest = span_of(list ?: ""); ring && rest.len;) {
		struct span word = span_split(&rest, ' ');
		char pattern[32];

		snprintf(pattern, sizeof(pattern), "%.*s", (int)word.len, word.at);
		if (!fnmatch(pattern, ring, 0))
			return true;
	}
	return false;
}

const struct gpu_driver *gpu_driver_of_ring(const char *ring)
{
	const struct gpu_driver *driver = gpu_drivers;

	while (gpu_driver_known(driver) && !lists_ring(driver->rings, ring))
		driver++;
	return driver;
}

u32 gpu_driver_engine(const struct gpu_driver *driver, const char *ring)
{
	for (u32 i = 0; i < DRIVER_ENGINES; i++)
		if (lists_ring(driver->engines[i], ring))
			return i;
	return NONE;
}

const char *gpu_driver_kernel_job(const struct gpu_driver *driver, u32 number)
{
	for (u32 i = 0; number && driver->kernel_jobs && driver->kernel_jobs[i]; i++)
		if (i + 1 == number)
			return driver->kernel_jobs[i];
	return NULL;
}
