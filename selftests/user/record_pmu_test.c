// SPDX-License-Identifier: GPL-2.0
/* Counters and CPU kinds, against the sysfs layouts and refusals of machines with mixed cores. */
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include "record/host/machine.h"
#include "util/os.h"

#include "kselftest_harness.h"

struct mock_pmu {
	const char *name;
	u32 type;
	const char *cpus;
	const char *cycles_alias, *instructions_alias;
	u64 cycles_event, instructions_event;
	int refusal;		/* of every event */
	u64 running;		/* of 1000 ns enabled */
};

/* The kernel that perf_event_open() is mocked for. */
static struct {
	struct mock_pmu pmus[2];
	int extended_type_error;
	bool needs_exclude_guest;
	bool paranoid;
	u32 without_pmu;		/* events that were asked for without a PMU */
	u32 by_own_event;
} kernel;

static char sysfs[64];

/* A counter reads as its PMU's type, times 1000 for cycles and 100 for instructions. */
static int mock_counter(const struct mock_pmu *pmu, bool cycles)
{
	u64 reading[] = { pmu->running ? pmu->type * (cycles ? 1000 : 100) : 0, 1000,
			  pmu->running };
	int fd = memfd_create("counter", 0);

	return os_write_at(fd, reading, sizeof(reading), 0) ?: fd;
}

static int mock_open(const struct perf_event_attr *attr, s32 pid)
{
	bool generic = attr->type == PERF_TYPE_HARDWARE;
	u32 type = generic ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;
	const struct mock_pmu *pmu = &kernel.pmus[type == kernel.pmus[1].type];

	if (type != pmu->type) {
		kernel.without_pmu++;
		return mock_counter(pmu, true);
	}
	if (kernel.paranoid && !attr->exclude_kernel)
		return -EACCES;
	if (generic && kernel.extended_type_error)
		return kernel.extended_type_error;
	if (pmu->refusal)
		return pmu->refusal;
	if (kernel.needs_exclude_guest && !attr->exclude_guest)
		return -EOPNOTSUPP;
	if (!attr->inherit || !attr->enable_on_exec || !attr->disabled)
		return -EDOM;
	if (generic)
		return mock_counter(pmu, (u32)attr->config == PERF_COUNT_HW_CPU_CYCLES);
	if (attr->config != pmu->cycles_event && attr->config != pmu->instructions_event)
		return -EINVAL;
	kernel.by_own_event++;
	return mock_counter(pmu, attr->config == pmu->cycles_event);
}

static char *make_parents(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", sysfs, name);
	for (char *slash = path + 1; (slash = strchr(slash, '/')); *slash++ = '/') {
		*slash = '\0';
		mkdir(path, 0700);
	}
	return path;
}

/* @line is "PATH CONTENTS". */
__printf(1, 2) static void put(const char *fmt, ...)
{
	char line[256], *contents = line;
	va_list args;
	FILE *file;

	va_start(args, fmt);
	vsnprintf(line, sizeof(line), fmt, args);
	va_end(args);
	file = fopen(make_parents(strsep(&contents, " ")), "w");
	if (!file || fprintf(file, "%s\n", contents) < 0 || fclose(file))
		abort();
}

#define PMUS	"bus/event_source/devices/"
#define CPUS	"devices/system/cpu/"

static void put_pmus(void)
{
	for (const struct mock_pmu *pmu = kernel.pmus; pmu < kernel.pmus + 2; pmu++) {
		put(PMUS "%s/type %u", pmu->name, pmu->type);
		put(PMUS "%s/cpus %s", pmu->name, pmu->cpus);
		put(PMUS "%s/format/event config:0-7", pmu->name);
		put(PMUS "%s/events/%s event=0x%02x", pmu->name, pmu->cycles_alias,
		    (u8)pmu->cycles_event);
		put(PMUS "%s/events/%s event=0x%02x", pmu->name, pmu->instructions_alias,
		    (u8)pmu->instructions_event);
	}
	put(PMUS "software/type 1");
	put(PMUS "uncore_imc/type 20");
	put(PMUS "uncore_imc/cpumask 0");
	put(CPUS "present 0-7");
}

static void apple_m1(void)
{
	kernel.pmus[0] = (struct mock_pmu){ "apple_firestorm_pmu", 7, "4-7", "cycles",
					    "instructions",
					    0x02, 0x8c, .running = 700 };
	kernel.pmus[1] = (struct mock_pmu){ "apple_icestorm_pmu", 6, "0-3", "cycles",
					    "instructions",
					    0x02, 0x8c, .running = 300 };
	kernel.needs_exclude_guest = true;
	put_pmus();
	for (int cpu = 0; cpu < 8; cpu++) {
		put(CPUS "cpu%d/of_node/compatible apple,%s", cpu,
		    cpu < 4 ? "icestorm" : "firestorm");
		put(CPUS "cpu%d/cpu_capacity %d", cpu, cpu < 4 ? 459 : 1024);
	}
}

static void intel_hybrid(void)
{
	kernel.pmus[0] = (struct mock_pmu){ "cpu_atom", 10, "4-7", "cpu-cycles", "instructions",
					    0x3c, 0xc0, .running = 400 };
	kernel.pmus[1] = (struct mock_pmu){ "cpu_core", 4, "0-3", "cpu-cycles", "instructions",
					    0x3c, 0xc0, .running = 600 };
	put_pmus();
}

FIXTURE(pmu) {
	struct meta meta;
	struct bytebuf text;
};

FIXTURE_SETUP(pmu)
{
	snprintf(sysfs, sizeof(sysfs), "/tmp/gpuline-sysfs.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(sysfs));
	meta_init(&self->meta, names_new());
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
	return remove(path);
}

FIXTURE_TEARDOWN(pmu)
{
	nftw(sysfs, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	meta_free(&self->meta);
	names_free(self->meta.names);
	vec_free(&self->text);
	EXPECT_EQ(0U, kernel.without_pmu);
}

/* "NAME@KIND=VALUE" for each counter, with the reason up to its first ':' in place of a value. */
static const char *count(FIXTURE_DATA(pmu) * self)
{
	const struct pmu_host host = { sysfs, mock_open };
	struct meta *meta = &self->meta;
	struct pmu_counters *counters;

	machine_cpus(sysfs, meta);
	counters = pmu_counters_open(&host, getpid(), true);
	pmu_counters_read(counters, meta);
	pmu_counters_close(counters);
	vec_for_each(counter, &meta->counters) {
		const char *failure = names_get(meta->names, counter->failure);

		bytebuf_printf(&self->text, "%s@%s=", names_get(meta->names, counter->name),
			       names_get(meta->names, counter->kind) ?: "?");
		if (failure)
			bytebuf_printf(&self->text, "%.*s ", (int)strcspn(failure, ":;"), failure);
		else
			bytebuf_printf(&self->text, "%" PRIu64 " ", counter->value);
	}
	return self->text.at;
}

/* Each CPU's kind, and then - if it is little or + if not. */
static const char *kinds(FIXTURE_DATA(pmu) * self)
{
	machine_cpus(sysfs, &self->meta);
	vec_for_each(cpu, &self->meta.cpus)
		bytebuf_printf(&self->text, "%s%c", names_get(self->meta.names, cpu->kind) ?: "?",
			       cpu->little ? '-' : '+');
	return self->text.at;
}

#define M1_COUNTS \
	"cycles@firestorm=7000 cycles@icestorm=6000 instructions@firestorm=700 instructions@icestorm=600 "
#define HYBRID_COUNTS \
	"cycles@cpu_atom=10000 cycles@cpu_core=4000 instructions@cpu_atom=1000 instructions@cpu_core=400 "

TEST_F(pmu, m1_is_retried_with_exclude_guest)
{
	apple_m1();
	EXPECT_STREQ(M1_COUNTS, count(self));
	EXPECT_EQ(0U, kernel.by_own_event);
	EXPECT_EQ(0U, self->meta.notes.len);
}

TEST_F(pmu, m1_without_the_extended_type)
{
	apple_m1();
	kernel.extended_type_error = -ENOENT;
	EXPECT_STREQ(M1_COUNTS, count(self));
	EXPECT_EQ(4U, kernel.by_own_event);
}

TEST_F(pmu, m1_with_no_way_to_aim)
{
	apple_m1();
	kernel.extended_type_error = -ENOENT;
	remove(make_parents(PMUS "apple_icestorm_pmu/format/event"));
	remove(make_parents(PMUS "apple_firestorm_pmu/events/instructions"));
	EXPECT_STREQ(count(self),
		     "cycles@firestorm=7000 cycles@icestorm=apple_icestorm_pmu refused it instructions@firestorm=apple_firestorm_pmu refused it instructions@icestorm=apple_icestorm_pmu refused it ");
}

TEST_F(pmu, hybrid_by_the_extended_type)
{
	intel_hybrid();
	EXPECT_STREQ(HYBRID_COUNTS, count(self));
	EXPECT_EQ(0U, kernel.by_own_event);
}

TEST_F(pmu, hybrid_by_an_event_of_several_terms)
{
	intel_hybrid();
	kernel.extended_type_error = -EINVAL;
	kernel.pmus[1].cycles_event = UINT64_C(0x10004023c);
	put(PMUS "cpu_core/events/cpu-cycles event=0x13c,umask=0x02,edge");
	put(PMUS "cpu_core/format/event config:0-7,32-35");
	put(PMUS "cpu_core/format/umask config:8-15");
	put(PMUS "cpu_core/format/edge config:18");
	EXPECT_STREQ(HYBRID_COUNTS, count(self));
}

TEST_F(pmu, one_refusal_leaves_the_other_kind)
{
	intel_hybrid();
	kernel.pmus[0].refusal = -EBUSY;
	EXPECT_STREQ(count(self),
		     "cycles@cpu_atom=cpu_atom refused it cycles@cpu_core=4000 instructions@cpu_atom=cpu_atom refused it instructions@cpu_core=400 ");
	EXPECT_EQ(0U, self->meta.notes.len);
}

TEST_F(pmu, never_ran_is_not_zero)
{
	intel_hybrid();
	kernel.pmus[0].running = 0;
	kernel.pmus[1].running = 1000;
	EXPECT_STREQ(count(self),
		     "cycles@cpu_atom=it never ran cycles@cpu_core=4000 instructions@cpu_atom=it never ran instructions@cpu_core=400 ");
	EXPECT_EQ(0U, self->meta.notes.len);
}

TEST_F(pmu, multiplexing_is_noted_and_not_scaled)
{
	intel_hybrid();
	kernel.pmus[1].running = 100;
	EXPECT_STREQ(HYBRID_COUNTS, count(self));
	EXPECT_EQ(1U, self->meta.notes.len);
}

TEST_F(pmu, user_mode_only_is_labelled)
{
	apple_m1();
	kernel.paranoid = true;
	EXPECT_STREQ(count(self),
		     "cycles:u@firestorm=7000 cycles:u@icestorm=6000 instructions:u@firestorm=700 instructions:u@icestorm=600 ");
}

TEST_F(pmu, no_pmu)
{
	put(CPUS "present 0");
	put(PMUS "software/type 1");
	EXPECT_STREQ(count(self),
		     "cycles@?=this machine shows no CPU counters instructions@?=this machine shows no CPU counters ");
}

TEST_F(pmu, kinds_of_m1)
{
	apple_m1();
	EXPECT_STREQ(kinds(self),
		     "icestorm-icestorm-icestorm-icestorm-firestorm+firestorm+firestorm+firestorm+");
}

TEST_F(pmu, kinds_of_hybrid_with_a_favoured_core)
{
	intel_hybrid();
	for (int cpu = 0; cpu < 8; cpu++)
		put(CPUS "cpu%d/cpu_capacity %d", cpu, cpu >= 4 ? 600 : cpu ? 1000 : 1024);
	EXPECT_STREQ("cpu_core+cpu_core+cpu_core+cpu_core+cpu_atom-cpu_atom-cpu_atom-cpu_atom-",
		     kinds(self));
}

TEST_F(pmu, kinds_of_big_little_without_a_device_tree)
{
	put(CPUS "present 0-1");
	put(CPUS "cpu0/regs/identification/midr_el1 0x00000000410fd034");
	put(CPUS "cpu1/regs/identification/midr_el1 0x00000000410fd082");
	put(CPUS "cpu0/cpu_capacity 381");
	put(CPUS "cpu1/cpu_capacity 1024");
	EXPECT_STREQ("part-41-d03-part-41-d08+", kinds(self));
}

static void put_link(const char *name, const char *target)
{
	if (symlink(target, make_parents(name)))
		abort();
}

static const char *devices(struct meta *meta, struct bytebuf *text)
{
	machine_devices(sysfs, meta);
	vec_for_each(device, &meta->devices)
		bytebuf_printf(text, "%s=%s ", names_get(meta->names, device->name),
			       names_get(meta->names, device->driver) ?: "?");
	return text->at;
}

TEST_F(pmu, devices_are_listed_once)
{
	put_link("class/drm/card0/device", "../../../devices/0000:03:00.0");
	put_link("class/drm/card0-DP-1/device", "../card0");
	put_link("class/drm/renderD128/device", "../../../devices/0000:03:00.0");
	put_link("class/accel/accel0/device", "../../../devices/npu");
	put_link("devices/0000:03:00.0/driver", "../../bus/pci/drivers/amdgpu");
	put("class/drm/version drm");
	EXPECT_STREQ("0000:03:00.0=amdgpu npu=? ", devices(&self->meta, &self->text));
}

TEST_F(pmu, devices_go_by_their_drm_driver)
{
	put_link("class/drm/card1/device", "../../../devices/ae01000.display");
	put_link("devices/ae01000.display/driver", "../../bus/platform/drivers/msm_dpu");
	put("kernel/debug/dri/1/name msm dev=ae01000.display unique=ae01000.display");
	put_link("class/accel/accel1/device", "../../../devices/npu");
	put_link("devices/npu/driver", "../../bus/platform/drivers/rknpu");
	put("kernel/debug/accel/npu/name rocket dev=npu unique=npu");
	EXPECT_STREQ("ae01000.display=msm npu=rocket ", devices(&self->meta, &self->text));
}

TEST_F(pmu, virtual_devices_without_debugfs)
{
	put_link("class/drm/card0/device", "../../../devices/0000:00:02.0");
	put_link("devices/0000:00:02.0/driver", "../../bus/pci/drivers/virtio-pci");
	put_link("devices/0000:00:02.0/virtio3/driver", "../../../bus/virtio/drivers/virtio_gpu");
	put_link("class/drm/card1/device", "../../../devices/vkms");
	put_link("devices/vkms/driver", "../../bus/faux/drivers/faux_driver");
	put_link("devices/vkms/subsystem", "../../bus/faux");
	put_link("class/drm/card2/device", "../../../devices/vgem");
	put_link("devices/vgem/subsystem", "../../bus/platform");
	EXPECT_STREQ("0000:00:02.0=virtio_gpu vkms=vkms vgem=vgem ",
		     devices(&self->meta, &self->text));
}

TEST_HARNESS_MAIN
