/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the machine's CPUs, PMUs and GPUs from sysfs. @sysfs is SYSFS, or a mock of it. */
#ifndef RECORD_MACHINE_H
#define RECORD_MACHINE_H

#include "trace/meta.h"
#include "trace/parse.h"

#define SYSFS	"/sys"

/* The PMU of one kind of core. */
struct core_pmu {
	char name[64];
	u32 type;
	struct cpu_list cpus;
};

#define MAX_CORE_PMUS	8

/* Fills in @pmus, sorted by name, and returns how many there are. */
u32 machine_pmus(const char *sysfs, struct core_pmu pmus[MAX_CORE_PMUS]);
/* Lists the CPUs that are present, online or not. */
void machine_present_cpus(const char *sysfs, struct cpu_list *cpus);

/* Adds each GPU and NPU to meta->devices. */
void machine_devices(const char *sysfs, struct meta *meta);
/* Fills in meta->cpus. */
void machine_cpus(const char *sysfs, struct meta *meta);

#endif
