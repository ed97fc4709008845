// SPDX-License-Identifier: GPL-2.0
#include <string.h>

#include "trace/drivers.h"

const struct gpu_driver gpu_drivers[] = {
	{ { "amdgpu" }, .uses_scheduler = true, .dialect = "amdgpu" },
	{ { "amdxdna", "amdxdna_accel_driver" }, .uses_scheduler = true, .firmware = true },
	{ { "asahi" }, .uses_scheduler = true, .firmware = true },
	{ { "ethosu" }, .uses_scheduler = true },
	{ { "etnaviv" }, .uses_scheduler = true },
	{ { "i915" }, .advice = "on a GPU that xe supports, use that driver" },
	{ { "lima" }, .uses_scheduler = true },
	{ { "msm", "adreno" }, .uses_scheduler = true },
	{ { "nouveau" }, .uses_scheduler = true, .firmware = true },
	{ { "panfrost" }, .uses_scheduler = true },
	{ { "panthor" }, .uses_scheduler = true, .firmware = true },
	{ { "powervr", "pvr" }, .uses_scheduler = true, .firmware = true },
	{ { "rocket" }, .uses_scheduler = true },
	{ { "v3d" }, .uses_scheduler = true },
	{ { "xe" }, .uses_scheduler = true, .firmware = true },
	{}
};

const struct gpu_driver *gpu_driver_find(const char *name)
{
	const struct gpu_driver *driver;

	for (driver = gpu_drivers; driver->names[0]; driver++)
		for (u32 i = 0; name && i < DRIVER_NAMES && driver->names[i]; i++)
			if (!strcmp(name, driver->names[i]))
				return driver;
	return driver;
}
