// SPDX-License-Identifier: GPL-2.0
#include <limits.h>
#include <stdio.h>
#include <sys/utsname.h>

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

/* Returns true for a core PMU. That lists its "cpus", unless it is the only one, called "cpu". */
static bool read_pmu(struct core_pmu *pmu, const char *sysfs, const char *name)
{
	int dir = os_open(AT_FDCWD, O_PATH, "%s/bus/event_source/devices/%s", sysfs, name);
	char line[4096];
	u64 type = 0;
	bool core;

	core = !os_line(line, sizeof(line), dir, "cpus") &&
	       (cpu_list_parse(&pmu->cpus, line) || !*line);
	if (!core && !strcmp(name, "cpu")) {
		machine_present_cpus(sysfs, &pmu->cpus);
		core = true;
	}
	core = core && !os_number(&type, dir, "type");
	pmu->type = type;
	os_close(&dir);
	return core && snprintf(pmu->name, sizeof(pmu->name), "%s", name) < (int)sizeof(pmu->name);
}

u32 machine_pmus(const char *sysfs, struct core_pmu pmus[MAX_CORE_PMUS])
{
	u32 count = 0;

	os_for_each(name, AT_FDCWD, "%s/bus/event_source/devices", sysfs)
		if (count < MAX_CORE_PMUS && read_pmu(&pmus[count], sysfs, name))
			count++;
	return count;
}

/* DRM's "name" file begins with the driver. It is filed under the minor or under the device. */
static bool driver_from_debugfs(char driver[NAME_MAX], const char *sysfs, const char *class,
				const char *node, const char *device)
{
	const char *const dirs[] = { node + strcspn(node, "0123456789"), device };

	for (u32 i = 0; i < ARRAY_SIZE(dirs) && !*driver; i++)
		os_line(driver, NAME_MAX, AT_FDCWD, "%s/kernel/debug/%s/%s/name", sysfs,
			strcmp(class, "drm") ? class : "dri", dirs[i]);
	driver[strcspn(driver, " ")] = '\0';
	return *driver;
}

/*
 * Only root can read debugfs, and sysfs has only bus drivers. Most go by their DRM driver's name.
 * A virtio transport has the real driver on its child, and a virtual device has no driver but is
 * named after the one that made it.
 */
static void driver_from_sysfs(char driver[NAME_MAX], int dir, const char *node, const char *device)
{
	char bus[32];

	os_for_each(child, dir, "%s/device", node)
		if (span_starts(span_of(child), "virtio") &&
		    !os_link_name(driver, NAME_MAX, dir, "%s/device/%s/driver", node, child))
			return;
	os_link_name(bus, sizeof(bus), dir, "%s/device/subsystem", node);
	os_link_name(driver, NAME_MAX, dir, "%s/device/driver", node);
	if (!strcmp(bus, "faux") || (!strcmp(bus, "platform") && !*driver))
		snprintf(driver, NAME_MAX, "%.*s", (int)strcspn(device, "."), device);
}

/*
 * A device has up to two nodes, and an entry for each connector, such as card0-DP-1.
 * DRM_IOCTL_VERSION would name the driver, but opening a node can wake the GPU or make us master.
 */
static void add_devices(const char *sysfs, const char *class, struct meta *meta)
{
	int dir = os_open(AT_FDCWD, O_PATH, "%s/class/%s", sysfs, class);

	os_for_each(node, dir, ".") {
		char name[NAME_MAX], driver[NAME_MAX] = "";
		bool known = false;

		if (strchr(node, '-') || os_link_name(name, sizeof(name), dir, "%s/device", node))
			continue;
		vec_for_each(device, &meta->devices)
			known |= device->name == meta_name(meta, name);
		if (known)
			continue;
		if (!driver_from_debugfs(driver, sysfs, class, node, name))
			driver_from_sysfs(driver, dir, node, name);
		vec_push(&meta->devices,
			 (struct trace_device){ meta_name(meta, name), meta_name(meta, driver) });
	}
	os_close(&dir);
}

void machine_devices(const char *sysfs, struct meta *meta)
{
	add_devices(sysfs, "drm", meta);
	add_devices(sysfs, "accel", meta);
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
