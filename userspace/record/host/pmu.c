// SPDX-License-Identifier: GPL-2.0
/*
 * A generic hardware event that names no PMU goes to whichever one the kernel tries first, and then
 * counts only while the task is on that kind of core. So every event here names one PMU, and an
 * event that cannot do so is not opened.
 */
#include <stdio.h>
#include <sys/syscall.h>

#include "record/host/machine.h"
#include "util/os.h"

#define PMU_DIR		"%s/bus/event_source/devices/%s"

static const struct quantity {
	const char *name;
	u64 generic;
	const char *aliases[3];		/* in a PMU's events directory */
} quantities[] = {
	{ "cycles", PERF_COUNT_HW_CPU_CYCLES, { "cpu-cycles", "cpu_cycles", "cycles" } },
	{ "instructions", PERF_COUNT_HW_INSTRUCTIONS, { "instructions", "inst_retired" } },
};

struct pmu_counter {
	struct perf_event_attr attr;	/* as the kernel accepted it */
	VEC(int) fds;			/* one for each thread */
	char failure[192];
};

struct pmu_counters {
	const struct pmu_host *host;
	bool on_exec;
	struct core_pmu pmus[MAX_CORE_PMUS];
	u32 count;
	struct pmu_counter counter[MAX_CORE_PMUS][ARRAY_SIZE(quantities)];
};

struct reading {
	u64 value, enabled, running;
};

static const char no_pmu[] =
	"this machine shows no CPU counters; if it is virtual, have the host pass its PMU through";

static int open_event(const struct perf_event_attr *attr, s32 pid)
{
	int fd = syscall(SYS_perf_event_open, attr, pid, -1, -1, PERF_FLAG_FD_CLOEXEC);

	return fd < 0 ? -errno : fd;
}

const struct pmu_host pmu_this_host = { SYSFS, open_event };

/* Spreads @value over the bits that a format such as "config:0-7,32-35" names. */
static bool apply_format(struct perf_event_attr *attr, char *format, u64 value)
{
	const char *word = strsep(&format, ":");
	__u64 *config;

	if (!strcmp(word, "config"))
		config = &attr->config;
	else if (!strcmp(word, "config1"))
		config = &attr->config1;
	else if (!strcmp(word, "config2"))
		config = &attr->config2;
	else
		return false;

	for (char *range; (range = strsep(&format, ","));) {
		u64 first = strtoull(range, &range, 10);
		u64 last = *range == '-' ? strtoull(range + 1, NULL, 10) : first;

		for (u64 bit = first; bit <= last && bit < 64; bit++, value >>= 1)
			*config |= (value & 1) << bit;
	}
	return !value;
}

/* Sets @attr to the PMU's own type and its sysfs encoding, such as "event=0x3c,umask=0". */
static bool use_sysfs_event(struct perf_event_attr *attr, const char *sysfs,
			    const struct core_pmu *pmu, const struct quantity *quantity)
{
	char line[256] = "", format[128], *terms = line;

	for (u32 i = 0; !*line && i < ARRAY_SIZE(quantity->aliases) && quantity->aliases[i]; i++)
		os_line(line, sizeof(line), AT_FDCWD, PMU_DIR "/events/%s", sysfs, pmu->name,
			quantity->aliases[i]);
	if (!*line)
		return false;
	attr->type = pmu->type;
	attr->config = 0;
	for (char *value; (value = strsep(&terms, ","));) {
		const char *term = strsep(&value, "=");

		if (os_line(format, sizeof(format), AT_FDCWD, PMU_DIR "/format/%s", sysfs,
			    pmu->name, term) ||
		    !apply_format(attr, format, value ? strtoull(value, NULL, 0) : 1))
			return false;
	}
	return true;
}

/* Retries with the exclude_* bits that a PMU or the paranoia level may require. */
static int open_with_fallbacks(const struct pmu_host *host, struct perf_event_attr *attr, s32 pid)
{
	for (;;) {
		int fd = host->open(attr, pid);

		if ((fd == -EOPNOTSUPP || fd == -EINVAL) && !attr->exclude_guest) {
			attr->exclude_guest = 1;
		} else if ((fd == -EACCES || fd == -EPERM) && !attr->exclude_kernel) {
			attr->exclude_kernel = 1;
			attr->exclude_hv = 1;
		} else {
			return fd;
		}
	}
}

static int open_first(struct pmu_counters *counters, const struct core_pmu *pmu,
		      const struct quantity *quantity, struct perf_event_attr *attr, s32 pid)
{
	const struct perf_event_attr extended = {
		.size = sizeof(extended),
		.type = PERF_TYPE_HARDWARE,
		.config = (u64)pmu->type << PERF_PMU_TYPE_SHIFT | quantity->generic,
		.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING,
		.inherit = 1,
		.disabled = counters->on_exec,
		.enable_on_exec = counters->on_exec,
	};
	int fd;

	*attr = extended;
	/* An extended type of 0 would mean any PMU. */
	fd = pmu->type ? open_with_fallbacks(counters->host, attr, pid) : -ENOENT;
	if (fd != -ENOENT && fd != -EINVAL && fd != -EOPNOTSUPP)
		return fd;
	*attr = extended;
	if (!pmu->type || !use_sysfs_event(attr, counters->host->sysfs, pmu, quantity))
		return fd;
	return open_with_fallbacks(counters->host, attr, pid);
}

static void explain(struct pmu_counter *counter, const struct core_pmu *pmu, int err)
{
	const char *hint = "";

	if (err == -EACCES || err == -EPERM)
		hint = "; run as root, or lower the sysctl kernel.perf_event_paranoid";
	else if (err == -EBUSY)
		hint = "; stop the program that has the PMU to itself";
	snprintf(counter->failure, sizeof(counter->failure), "%s refused it: %s%s", pmu->name,
		 err == -ENOENT ? "it has no such event" : strerror(-err), hint);
}

static void add_thread(struct pmu_counters *counters, s32 pid)
{
	for (u32 i = 0; i < counters->count; i++) {
		for (u32 j = 0; j < ARRAY_SIZE(quantities); j++) {
			struct pmu_counter *counter = &counters->counter[i][j];
			const struct core_pmu *pmu = &counters->pmus[i];
			int fd;

			if (*counter->failure)
				continue;
			fd = counter->fds.len ? counters->host->open(&counter->attr, pid) :
			     open_first(counters, pmu, &quantities[j], &counter->attr, pid);
			if (fd >= 0)
				vec_push(&counter->fds, fd);
			else if (fd != -ESRCH)
				explain(counter, pmu, fd);
		}
	}
}

struct pmu_counters *pmu_counters_open(const struct pmu_host *host, s32 pid, bool on_exec)
{
	struct pmu_counters *counters = xcalloc(1, sizeof(*counters));

	counters->host = host;
	counters->on_exec = on_exec;
	counters->count = machine_pmus(host->sysfs, counters->pmus);
	os_for_each(thread, AT_FDCWD, "/proc/%d/task", pid)
		add_thread(counters, strtol(thread, NULL, 10));
	return counters;
}

const char *pmu_counters_failure(const struct pmu_counters *counters)
{
	for (u32 i = 0; i < counters->count; i++)
		for (u32 j = 0; j < ARRAY_SIZE(quantities); j++)
			if (*counters->counter[i][j].failure)
				return counters->counter[i][j].failure;
	return counters->count ? NULL : no_pmu;
}

/* Returns the kind of core that all the PMU's CPUs share, or else the PMU's name. */
static u32 kind_of(const struct core_pmu *pmu, struct meta *meta)
{
	u32 kind = NAME_UNKNOWN;

	for (u32 cpu = 0; cpu < meta->cpus.len; cpu++) {
		if (!cpu_list_has(&pmu->cpus, cpu))
			continue;
		if (kind != NAME_UNKNOWN && kind != meta->cpus.at[cpu].kind)
			return meta_name(meta, pmu->name);
		kind = meta->cpus.at[cpu].kind;
	}
	return kind ?: meta_name(meta, pmu->name);
}

/* Returns NULL, or the reason why there is no value. */
static const char *read_counter(const struct pmu_counter *counter, struct reading *total)
{
	*total = (struct reading){};
	if (*counter->failure)
		return counter->failure;
	vec_for_each(fd, &counter->fds) {
		struct reading one;

		if (read(*fd, &one, sizeof(one)) != sizeof(one))
			return "it could not be read";
		total->value += one.value;
		total->enabled += one.enabled;
		total->running += one.running;
	}
	if (!total->running)
		return "it never ran: these cores were not used, or had no counter free";
	return NULL;
}

static void add_result(struct meta *meta, const char *name, u32 kind, u64 value,
		       const char *failure)
{
	vec_push(&meta->counters, (struct trace_counter){
		meta_name(meta, name), kind, failure ? 0 : value, meta_name(meta, failure)
	});
}

/*
 * Each counter runs only while the program is on its kind of core, so scaling one up to the time it
 * was enabled would be wrong. Together they should cover that time.
 */
static void read_quantity(const struct pmu_counters *counters, u32 index, struct meta *meta)
{
	u64 enabled = UINT64_MAX, running = 0;

	if (!counters->count)
		add_result(meta, quantities[index].name, NAME_UNKNOWN, 0, no_pmu);
	for (u32 i = 0; i < counters->count; i++) {
		const struct pmu_counter *counter = &counters->counter[i][index];
		struct reading total;
		const char *failure = read_counter(counter, &total);
		char name[32];

		snprintf(name, sizeof(name), "%s%s", quantities[index].name,
			 !failure && counter->attr.exclude_kernel ? ":u" : "");
		add_result(meta, name, kind_of(&counters->pmus[i], meta), total.value, failure);
		enabled = min(enabled, total.enabled);
		running += total.running;
	}
	if (running && running < enabled - enabled / 20)
		meta_note(meta,
			  "the CPU counters were shared with another program, so their counts are too low; stop it and record again");
}

void pmu_counters_read(const struct pmu_counters *counters, struct meta *meta)
{
	meta->counters.len = 0;
	for (u32 i = 0; i < ARRAY_SIZE(quantities); i++)
		read_quantity(counters, i, meta);
}

void pmu_counters_close(struct pmu_counters *counters)
{
	for (u32 i = 0; counters && i < counters->count; i++) {
		for (u32 j = 0; j < ARRAY_SIZE(quantities); j++) {
			vec_for_each(fd, &counters->counter[i][j].fds)
				close(*fd);
			vec_free(&counters->counter[i][j].fds);
		}
	}
	free(counters);
}
