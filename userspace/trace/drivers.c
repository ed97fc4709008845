// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>
#include <stdio.h>

#include "trace/drivers.h"
#include "util/span.h"

/* These are the AMDGPU_KERNEL_JOB_ID_* values of amdgpu_job.h, which is not uAPI. */
static const char *const amdgpu_jobs[] = {
	"page table update", "page table update", "page table update", "page table update",
	"buffer mapping", "buffer access", "buffer move", "buffer clear", "buffer clear",
	"buffer clear", "cleaner shader", "TLB flush", "buffer mapping", "ring test", NULL
};

/* min_timeout_ms is at most 500, or a tenth of the shortest default if that can be changed. */
const struct gpu_driver gpu_drivers[] = {
	{
		{ "amdgpu" }, .dialect = "amdgpu",
		.rings = "gfx_* comp_* sdma[0-9]* page[0-9]* uvd* vce[0-9]* vcn_* jpeg_dec* vpe",
		.engines = { "gfx* comp_*" }, .min_timeout_ms = 200,
		.client_zero_is_kernel = true, .kernel_jobs = amdgpu_jobs,
	}, {
		{ "amdxdna", "amdxdna_accel_driver" }, .rings = "amdxdna_js", .firmware = true,
		.min_timeout_ms = 200,
	}, {
		{ "asahi" }, .rings = "asahi_sched", .firmware = true, .min_timeout_ms = 500,
	}, {
		{ "ethosu" }, .min_timeout_ms = 500,
	}, {
		{ "etnaviv", "etnaviv-gpu" }, .min_timeout_ms = 500,
	}, {
		{ "gpuline_sim" },
	}, {
		{ "i915" }, .no_scheduler = true, .dialect = "i915", .engines = { "rcs* ccs*" },
		.start_event = "i915_request_in",
		.advice = "boot a kernel built with CONFIG_DRM_I915_LOW_LEVEL_TRACEPOINTS",
	}, {
		{ "lima" }, .min_timeout_ms = 50,
	}, {
		{ "msm", "adreno", "msm_dpu", "msm_mdp", "mdp4" }, .dialect = "msm",
		.rings = "msm-vm-bind", .engines = { "ring[0-9]" },
	}, {
		{ "nouveau" }, .rings = "nouveau_sched", .firmware = true, .min_timeout_ms = 500,
	}, {
		{ "panfrost" }, .rings = "pan_js vertex-tiler compute-only",
		.engines = { "pan_js fragment vertex-tiler compute-only" },
		.shared_names = "pan_js", .min_timeout_ms = 500, .resets_device = true,
	}, {
		{ "panthor" }, .rings = "panthor-*", .engines = { "panthor-queue*" },
		.firmware = true, .min_timeout_ms = 500,
	}, {
		{ "powervr", "pvr" }, .rings = "pvr-queue", .firmware = true, .min_timeout_ms = 500,
	}, {
		{ "rocket" }, .min_timeout_ms = 500,
	}, {
		{ "v3d" }, .rings = "v3d_*", .engines = { "v3d_bin v3d_render v3d_csd" },
		.min_timeout_ms = 500, .resets_device = true,
	}, {
		{ "virtio_gpu" }, .no_scheduler = true, .dialect = "virtio_gpu",
	}, {
		{ "xe" }, .rings = "[rcbv]cs[0-9]* vecs[0-9]* gsccs[0-9]*", .firmware = true,
		.engines = { "rcs* ccs*", "bcs*", "vcs*", "vecs*", "gsccs*" },
		.min_timeout_ms = 500, .cancels_within_ms = 5000, .client_zero_is_kernel = true,
	},
	/* Any ring of an unknown driver may slow any other, and its timeout may be very short. */
	{ .engines = { "*" }, .cancels_within_ms = 10 }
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

bool ring_is_listed(const char *list, const char *ring)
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

	while (gpu_driver_known(driver) && !ring_is_listed(driver->rings, ring))
		driver++;
	return driver;
}

u32 gpu_driver_engine(const struct gpu_driver *driver, const char *ring)
{
	for (u32 i = 0; i < DRIVER_ENGINES; i++)
		if (ring_is_listed(driver->engines[i], ring))
			return i;
	return NONE;
}
