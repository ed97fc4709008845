// SPDX-License-Identifier: GPL-2.0
/* Who may attach the probes through perf, and that the last user to leave detaches them. */
#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>

#include "locks_rig.h"
#include "rig_harness.h"

#define PARANOID_FILE	"/proc/sys/kernel/perf_event_paranoid"
#define REFCOUNT_FILE	"/sys/module/gpuline/refcnt"
#define BPF_SYSCTL_FILE	"/proc/sys/kernel/unprivileged_bpf_disabled"
#define NOBODY		65534

/* Counts job_done in the calling task. Returns a descriptor, or a negative errno. */
static int open_counter(int event_id)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_TRACEPOINT,
		.size = sizeof(attr),
		.config = event_id,
		.exclude_kernel = 1,
		.inherit = 1,
	};
	long fd = syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);

	return fd < 0 ? -errno : (int)fd;
}

static int fork_once(int unused)
{
	pid_t child = fork();

	(void)unused;
	if (!child)
		_exit(0);
	return child < 0 ? -errno : waitpid(child, NULL, 0);
}

static int job_done_id(void)
{
	long long id;

	RIG_MUST(tracefs_instance_file_read_number(NULL, "events/gpuline/job_done/id", &id));
	return (int)id;
}

/* Returns the errno of @step, or 0, for an ordinary user under upstream's default policy. */
static int unprivileged(int (*step)(int event_id))
{
	long long paranoid = lock_file_number(PARANOID_FILE);
	int event_id = job_done_id(), status;
	pid_t child;

	RIG_MUST(lock_file_write(PARANOID_FILE, "2"));
	child = RIG_MUST(fork());
	if (!child) {
		RIG_MUST(setuid(NOBODY));
		status = step(event_id);
		_exit(status < 0 ? -status : 0);
	}
	RIG_MUST(waitpid(child, &status, 0));
	RIG_MUST(lock_file_write(PARANOID_FILE, "%lld", paranoid));
	return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

RIG_TEST(perf_needs_privilege)
{
	long long references = lock_file_number(REFCOUNT_FILE);
	int counter;

	EXPECT_EQ(EPERM, unprivileged(open_counter));

	/* A second user would keep the probes attached after the first has left. */
	counter = RIG_MUST(open_counter(job_done_id()));
	EXPECT_EQ(EPERM, unprivileged(open_counter));
	EXPECT_EQ(0, unprivileged(fork_once));
	close(counter);
	EXPECT_EQ(references, lock_file_number(REFCOUNT_FILE));
}

static int bpf(enum bpf_cmd command, union bpf_attr *attr)
{
	return (int)syscall(SYS_bpf, command, attr, sizeof(*attr));
}

/* Returns a map that holds one 64-bit counter, or -1. */
static int create_map(void)
{
	static union bpf_attr attr = {
		.map_type = BPF_MAP_TYPE_ARRAY,
		.key_size = sizeof(uint32_t),
		.value_size = sizeof(uint64_t),
		.max_entries = 1,
	};

	return bpf(BPF_MAP_CREATE, &attr);
}

static uint64_t read_map(int map)
{
	static union bpf_attr attr;
	static uint64_t value;
	static uint32_t key;

	attr.map_fd = map;
	attr.key = (uintptr_t)&key;
	attr.value = (uintptr_t)&value;
	RIG_MUST(bpf(BPF_MAP_LOOKUP_ELEM, &attr));
	return value;
}

/* Loads a program that adds one to the counter in @map. */
static int load_program(enum bpf_prog_type type, int map)
{
	const struct bpf_insn code[] = {
		/* NOLINTNEXTLINE(misc-redundant-expression): two of these are 0 */
		{ BPF_LD | BPF_DW | BPF_IMM, BPF_REG_1, BPF_PSEUDO_MAP_VALUE, 0, map }, {},
		{ BPF_ALU64 | BPF_MOV | BPF_K, BPF_REG_0, 0, 0, 1 },
		{ BPF_STX | BPF_DW | BPF_ATOMIC, BPF_REG_1, BPF_REG_0, 0, BPF_ADD },
		{ BPF_JMP | BPF_EXIT, 0, 0, 0, 0 },
	};
	static union bpf_attr attr;

	attr.prog_type = type;
	attr.insns = (uintptr_t)code;
	attr.insn_cnt = ARRAY_SIZE(code);
	attr.license = (uintptr_t)"GPL";
	return RIG_MUST(bpf(BPF_PROG_LOAD, &attr));
}

static int attach_raw(int map)
{
	static union bpf_attr attr;

	attr.raw_tracepoint.name = (uintptr_t)"job_done";
	attr.raw_tracepoint.prog_fd = load_program(BPF_PROG_TYPE_RAW_TRACEPOINT, map);
	return RIG_MUST(bpf(BPF_RAW_TRACEPOINT_OPEN, &attr));
}

/* Runs a job, and returns how often a program counted its job_done in @map. */
static uint64_t count_job(int map)
{
	struct sim_queue queue = rig_queue(0, SIM_RING_GFX);
	uint64_t before = read_map(map);
	struct sim_job job = rig_submit(&queue);

	RIG_MUST(sim_job_wait(&job, SIM_STAGE_FREED));
	return read_map(map) - before;
}

/* A raw tracepoint attaches nothing itself, so it sees the event only if something else has. */
static bool probe_is_attached(int map)
{
	int raw = attach_raw(map);
	bool attached = count_job(map);

	close(raw);
	return attached;
}

RIG_TEST(raw_bpf_leaves_last)
{
	int map = create_map(), raw;

	if (access(BPF_SYSCTL_FILE, F_OK))
		SKIP(return, "the kernel lacks CONFIG_BPF_SYSCALL");

	raw = attach_raw(map);
	EXPECT_EQ(1U, count_job(map));
	rig_trace_enable(&rig, 0);
	close(raw);
	EXPECT_FALSE(probe_is_attached(map));
}

/* This is how bpftrace attaches to "tracepoint:gpuline:job_done". */
RIG_TEST(bpf_through_perf_leaves_last)
{
	int map = create_map(), counter;

	if (access(BPF_SYSCTL_FILE, F_OK))
		SKIP(return, "the kernel lacks CONFIG_BPF_SYSCALL");

	counter = RIG_MUST(open_counter(job_done_id()));
	RIG_MUST(ioctl(counter, PERF_EVENT_IOC_SET_BPF,
		       load_program(BPF_PROG_TYPE_TRACEPOINT, map)));
	rig_trace_enable(&rig, 0);
	EXPECT_EQ(1U, count_job(map));
	close(counter);
	EXPECT_FALSE(probe_is_attached(map));
}

TEST_HARNESS_MAIN
