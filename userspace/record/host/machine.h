/* SPDX-License-Identifier: GPL-2.0 */
/* Reads the machine's CPUs, PMUs and GPUs from sysfs. @sysfs is SYSFS, or a mock of it. */
#ifndef RECORD_MACHINE_H
#define RECORD_MACHINE_H

#include <linux/perf_event.h>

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

/* Counts a program's cycles and instructions, separately for each kind of core. */

struct pmu_counters;

/* Tests replace this with a mock. */
struct pmu_host {
	const char *sysfs;
	/* This is perf_event_open() for any CPU, but it fails with a negative errno value. */
	int (*open)(const struct perf_event_attr *attr, s32 pid);
};

extern const struct pmu_host pmu_this_host;

/*
 * Counts each thread of @pid and their descendants, from now or, with @on_exec, from its next exec.
 * If a counter cannot be opened, the reason appears in place of its value.
 */
struct pmu_counters *pmu_counters_open(const struct pmu_host *host, s32 pid, bool on_exec);
/* Replaces meta->counters with the counts so far, named after the kinds in meta->cpus. */
void pmu_counters_read(const struct pmu_counters *counters, struct meta *meta);
/* Returns the reason for the first counter that could not be opened, or NULL. */
const char *pmu_counters_failure(const struct pmu_counters *counters);
void pmu_counters_close(struct pmu_counters *counters);

#endif
