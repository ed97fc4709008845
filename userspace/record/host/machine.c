// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "record/host/machine.h"
#include "util/os.h"

void machine_present_cpus(const char *sysfs, struct cpu_list *cpus)
{
	char line[4096];

	os_line(line, sizeof(line), AT_FDCWD, "%s/devices/system/cpu/present", sysfs);
	if (cpu_list_parse(cpus, line))
		return;
	snprintf(line, sizeof(line), "0-%ld", sysconf(_SC_NPROCESSORS_CONF) - 1);
	cpu_list_parse(cpus, line);
}

struct pmu_search {
	const char *sysfs;
	struct core_pmu *pmus;
	u32 count;
};

/* A core PMU lists its "cpus", unless it is the only one and is called "cpu". */
static int visit_pmu(void *context, const char *name)
{
	struct pmu_search *search = context;
	struct core_pmu *pmu = &search->pmus[search->count];
	int dir = os_open(AT_FDCWD, O_PATH, "%s/bus/event_source/devices/%s", search->sysfs, name);
	char line[4096];
	bool core;
	u64 type;

	core = !os_line(line, sizeof(line), dir, "cpus") &&
	       (cpu_list_parse(&pmu->cpus, line) || !*line);
	if (!core && !strcmp(name, "cpu")) {
		machine_present_cpus(search->sysfs, &pmu->cpus);
		core = true;
	}
	if (core && strlen(name) < sizeof(pmu->name) && !os_number(&type, dir, "type")) {
		memcpy(pmu->name, name, strlen(name) + 1);
		pmu->type = type;
		search->count++;
	}
	os_close(&dir);
	return search->count == MAX_CORE_PMUS;
}

u32 machine_pmus(const char *sysfs, struct core_pmu pmus[MAX_CORE_PMUS])
{
	struct pmu_search search = { sysfs, pmus };

	os_list(visit_pmu, &search, AT_FDCWD, "%s/bus/event_source/devices", sysfs);
	return search.count;
}

struct device_search {
	const char *sysfs;
	const char *debugfs;	/* the class's directory there */
	int class;
	struct meta *meta;
};

struct driver_search {
	int device;
	char name[256];
};

/* DRM's "name" file begins with the driver. It is filed under the minor or under the device. */
static bool driver_from_debugfs(struct driver_search *driver, const struct device_search *search,
				const char *node, const char *device)
{
	const char *const dirs[] = { node + strcspn(node, "0123456789"), device };

	for (u32 i = 0; i < ARRAY_SIZE(dirs) && !*driver->name; i++)
		os_line(driver->name, sizeof(driver->name), AT_FDCWD, "%s/kernel/debug/%s/%s/name",
			search->sysfs, search->debugfs, dirs[i]);
	driver->name[strcspn(driver->name, " ")] = '\0';
	return *driver->name;
}

static int visit_virtio(void *context, const char *child)
{
	struct driver_search *driver = context;

	if (strncmp(child, "virtio", strlen("virtio")) != 0)
		return 0;
	os_link_name(driver->name, sizeof(driver->name), driver->device, "%s/driver", child);
	return !!*driver->name;
}

/*
 * Only root can read debugfs, and sysfs has only bus drivers. Most go by their DRM driver's name.
 * A virtio transport has the real driver on its child, and a virtual device has no driver but is
 * named after the one that made it.
 */
static void driver_from_sysfs(struct driver_search *driver, const char *device)
{
	char bus[32];

	if (os_list(visit_virtio, driver, driver->device, ".") > 0)
		return;
	os_link_name(bus, sizeof(bus), driver->device, "subsystem");
	os_link_name(driver->name, sizeof(driver->name), driver->device, "driver");
	if (!strcmp(bus, "faux") || (!strcmp(bus, "platform") && !*driver->name))
		snprintf(driver->name, sizeof(driver->name), "%.*s", (int)strcspn(device, "."),
			 device);
}

/* DRM_IOCTL_VERSION would tell, but opening a node can wake the GPU or make us its master. */
static u32 device_driver(const struct device_search *search, const char *node, const char *device)
{
	struct driver_search driver = { os_open(search->class, O_PATH, "%s/device", node) };

	if (!driver_from_debugfs(&driver, search, node, device))
		driver_from_sysfs(&driver, device);
	os_close(&driver.device);
	return meta_name(search->meta, driver.name);
}

/* A device has up to two nodes, and an entry for each connector, such as card0-DP-1. */
static int visit_device(void *context, const char *node)
{
	struct device_search *search = context;
	char name[256];
	u32 number;

	if (strchr(node, '-') || os_link_name(name, sizeof(name), search->class, "%s/device", node))
		return 0;
	number = meta_name(search->meta, name);
	vec_for_each(device, &search->meta->devices)
		if (device->name == number)
			return 0;
	vec_push(&search->meta->devices,
		 (struct trace_device){ number, device_driver(search, node, name) });
	return 0;
}

void machine_devices(const char *sysfs, struct meta *meta)
{
	static const struct {
		const char *name, *debugfs;
	} classes[] = { { "drm", "dri" }, { "accel", "accel" } };

	for (u32 i = 0; i < ARRAY_SIZE(classes); i++) {
		struct device_search search = {
			.sysfs = sysfs,
			.debugfs = classes[i].debugfs,
			.class = os_open(AT_FDCWD, O_PATH, "%s/class/%s", sysfs, classes[i].name),
			.meta = meta,
		};

		os_list(visit_device, &search, search.class, ".");
		os_close(&search.class);
	}
}

/* Names a CPU's kind by the device tree, by its PMU if there are several, or by its MIDR. */
static u32 cpu_kind(struct meta *meta, int dir, u32 cpu, const struct core_pmu *pmus, u32 count)
{
	struct utsname system;
	char name[64];
	u64 midr;

	if (!os_line(name, sizeof(name), dir, "cpu%u/of_node/compatible", cpu) &&
	    strchr(name, ',') && strcmp(name, "arm,armv8") != 0)
		return meta_name(meta, strchr(name, ',') + 1);
	for (u32 i = 0; count > 1 && i < count; i++)
		if (cpu_list_has(&pmus[i].cpus, cpu))
			return meta_name(meta, pmus[i].name);
	if (!os_number(&midr, dir, "cpu%u/regs/identification/midr_el1", cpu)) {
		snprintf(name, sizeof(name), "part-%02x-%03x", (u8)(midr >> 24), (u16)midr >> 4);
		return meta_name(meta, name);
	}
	if (count > 1)
		return NAME_UNKNOWN;
	return meta_name(meta, uname(&system) ? NULL : system.machine);
}

/* Cores of one kind can differ a little in capacity, so kinds are compared by their best. */
static void mark_little(struct meta *meta, const u64 *capacity)
{
	u32 atom = meta_name(meta, "cpu_atom"), low_power = meta_name(meta, "cpu_lowpower");
	u64 top = 0;

	for (u32 cpu = 0; cpu < meta->cpus.len; cpu++)
		top = max(top, capacity[cpu]);
	vec_for_each(cpu, &meta->cpus) {
		u64 best = 0;

		for (u32 other = 0; other < meta->cpus.len; other++)
			if (meta->cpus.at[other].kind == cpu->kind)
				best = max(best, capacity[other]);
		cpu->little = (best && best < top) || cpu->kind == atom || cpu->kind == low_power;
	}
}

void machine_cpus(const char *sysfs, struct meta *meta)
{
	struct core_pmu pmus[MAX_CORE_PMUS];
	u32 count = machine_pmus(sysfs, pmus);
	struct cpu_list present;
	u64 *capacity;
	int dir;

	machine_present_cpus(sysfs, &present);
	vec_reserve(&meta->cpus, present.end);
	capacity = xcalloc(present.end, sizeof(*capacity));
	dir = os_open(AT_FDCWD, O_PATH, "%s/devices/system/cpu", sysfs);
	meta->cpus.len = present.end;
	for (u32 cpu = 0; cpu < present.end; cpu++) {
		meta->cpus.at[cpu].kind = cpu_list_has(&present, cpu) ?
					  cpu_kind(meta, dir, cpu, pmus, count) : NAME_UNKNOWN;
		os_number(&capacity[cpu], dir, "cpu%u/cpu_capacity", cpu);
	}
	mark_little(meta, capacity);
	os_close(&dir);
	free(capacity);
}
