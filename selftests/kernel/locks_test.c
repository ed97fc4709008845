// SPDX-License-Identifier: GPL-2.0
/* lock_wait, lock_pending and the stack helper, against waits planted by gpuline_locks.ko. */
#include <linux/gpuline.h>
#include <regex.h>
#include <sched.h>
#include <signal.h>
#include <sys/utsname.h>

#include "kselftest_harness.h"
#include "locks_rig.h"
#include "util/os.h"

#define SPIN	GPULINE_LOCK_SPIN
#define READ	GPULINE_LOCK_READ
#define WRITE	GPULINE_LOCK_WRITE
#define RT	GPULINE_LOCK_RT
#define PERCPU	GPULINE_LOCK_PERCPU
#define MUTEX	GPULINE_LOCK_MUTEX
#define SLEPT	GPULINE_LOCK_SLEPT
#define NESTED	GPULINE_LOCK_NESTED
#define NOBODY	GPULINE_LOCK_NO_OWNER
#define IRQ	GPULINE_LOCK_IRQ
#define KIND	0xffU
/* The scene cannot be played on such a kernel. */
#define ILLEGAL	~0U

#define ROUNDS		2
#define HOLD_US		200
#define TIMEOUT_S	300

/* Written apart from the helper's own list, as a check on it. */
#define LOCKING_FRAMES \
	"traceiter|trace_contention|lock_slowpath|^_*(do_)?raw_|^_*(ww_|rt_)?mutex_|^_*rwsem_|" \
	"^_*(percpu_)?(down|up)(_|$)|^rt_(spin|read|write)_|^rtlock_|^rwbase_|^_*schedule$|^0x"

struct planted {
	const char *scene, *context;
	unsigned int flags, rt_flags;
	int ret;
	/* Whether such a waiter sleeps is up to the scheduler. */
	bool may_spin_on_rt;
	/* Another wait that each round makes inside that one. */
	const char *inner_caller;
	unsigned int inner_flags;
};

static const struct planted planted[] = {
	{ "raw_spinlock", "task", SPIN | NOBODY, SPIN | NOBODY },
	{ "raw_spinlock", "softirq", SPIN | NOBODY | IRQ, SPIN | NOBODY | IRQ },
	{ "raw_spinlock", "hardirq", SPIN | NOBODY | IRQ, SPIN | NOBODY | IRQ },
#ifdef __x86_64__
	{ "arch_spinlock", "nmi", SPIN | NOBODY | IRQ, SPIN | NOBODY | IRQ },
#endif
	{ "spinlock", "task", SPIN | NOBODY, RT, 0, true },
	{ "spinlock", "softirq", SPIN | NOBODY | IRQ, RT | IRQ, 0, true },
	{ "rwlock_read", "task", SPIN | READ | NOBODY, RT | READ, 0, true },
	{ "rwlock_write", "task", SPIN | WRITE | NOBODY, RT, 0, true },
	{ "rwlock_write", "softirq", SPIN | WRITE | NOBODY | IRQ, RT | IRQ, 0, true },
	{ "rwlock_write", "hardirq", SPIN | WRITE | NOBODY | IRQ, ILLEGAL },
	{ "crowded_rwlock", "task", SPIN | WRITE | NOBODY, ILLEGAL,
	  .inner_caller = "take_crowded_rwlock", .inner_flags = SPIN | NOBODY | NESTED },
	{ "interrupted_spinlock", "task", SPIN | NOBODY, SPIN | NOBODY,
	  .inner_caller = "take_raw_spinlock", .inner_flags = SPIN | NOBODY | NESTED | IRQ },
	{ "mutex", "task", MUTEX | SLEPT, RT | SLEPT },
	{ "mutex_interrupted", "task", MUTEX, RT, -EINTR },
	{ "ww_mutex", "task", MUTEX | SLEPT, RT | SLEPT },
	{ "ww_backoff", "task", MUTEX, RT, -EDEADLK },
	{ "rtmutex", "task", RT | SLEPT, RT | SLEPT },
	{ "rwsem_read", "task", READ | SLEPT, RT | READ | SLEPT },
	{ "rwsem_write", "task", WRITE | SLEPT, RT | SLEPT },
	{ "rwsem_from_reader", "task", WRITE | SLEPT | NOBODY, RT | WRITE | SLEPT | NOBODY },
	{ "percpu_read", "task", PERCPU | READ | SLEPT | NOBODY, PERCPU | READ | SLEPT | NOBODY },
	{ "percpu_write", "task", PERCPU | WRITE | SLEPT | NOBODY,
	  PERCPU | WRITE | SLEPT | NOBODY },
	{ "semaphore", "task", SLEPT | NOBODY, SLEPT | NOBODY },
	{ "semaphore_timeout", "task", NOBODY, NOBODY, -ETIME },
};

static bool is_rt(void)
{
	struct utsname system;

	return !uname(&system) && strstr(system.version, "PREEMPT_RT");
}

static bool called_by(const struct lock_event *event, const char *scene)
{
	return !strncmp(event->caller, "take_", 5) && !strcmp(event->caller + 5, scene);
}

static u32 count_waits(const struct lock_rig *rig, enum lock_event_type type, const char *scene)
{
	u32 count = 0;

	vec_for_each(event, &rig->events)
		count += event->type == type && called_by(event, scene);
	return count;
}

/* Those on the lock of @like, and if @same_task by its task. */
static u32 count_like(const struct lock_rig *rig, enum lock_event_type type,
		      const struct lock_event *like, bool same_task)
{
	u32 count = 0;

	vec_for_each(event, &rig->events)
		count += event->type == type && !strcmp(event->lock, like->lock) &&
			 (!same_task || event->pid == like->pid);
	return count;
}

static void check_planted_wait(struct __test_metadata *_metadata, const struct planted *plant,
			       const struct lock_event *event, unsigned int flags)
{
	unsigned int optional = plant->may_spin_on_rt && is_rt() ? SLEPT : 0;

	EXPECT_EQ(flags, event->flags & ~optional)
		TH_LOG("%s in %s", plant->scene, plant->context);
	EXPECT_EQ(flags & NOBODY ? 0 : getpid(), event->owner_pid)
		TH_LOG("%s in %s", plant->scene, plant->context);
	EXPECT_EQ(plant->ret, event->ret);
	EXPECT_EQ(event->wait_ns, event->weight_ns);
}

static void play(struct __test_metadata *_metadata, struct lock_rig *rig,
		 const struct planted *plant)
{
	unsigned int flags = is_rt() ? plant->rt_flags : plant->flags;
	u32 first = rig->events.len, outer = 0, inner = 0;
	int err = lock_file_write(LOCKS_FILE("run"), "%s %s %d %d", plant->scene, plant->context,
				  ROUNDS, HOLD_US);

	if (err == -EOPNOTSUPP && (flags == ILLEGAL || !strcmp(plant->context, "nmi"))) {
		TH_LOG("this kernel has no %s in %s", plant->scene, plant->context);
		return;
	}
	ASSERT_EQ(0, err)
		TH_LOG("%s in %s", plant->scene, plant->context);
	ASSERT_EQ(0, lock_rig_collect(rig));

	for (u32 i = first; i < rig->events.len; i++) {
		const struct lock_event *event = &rig->events.at[i];

		if (plant->inner_caller && !strcmp(event->caller, plant->inner_caller))
			inner += event->flags == plant->inner_flags;
		if (!called_by(event, plant->scene))
			continue;
		/* The lock's inner locks may be contended too, and name no stranger either. */
		EXPECT_TRUE((event->flags & NOBODY) || event->owner_pid == getpid());
		if ((event->flags & KIND) != (flags & KIND))
			continue;
		check_planted_wait(_metadata, plant, event, flags);
		outer++;
	}
	EXPECT_EQ(ROUNDS, outer)
		TH_LOG("%s in %s", plant->scene, plant->context);
	EXPECT_EQ(plant->inner_caller ? ROUNDS : 0, inner)
		TH_LOG("inside %s", plant->scene);
}

/* Also looks at whatever else in the kernel happened to wait. */
static void play_all(struct __test_metadata *_metadata, struct lock_rig *rig)
{
	regex_t locking_frames;

	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	for (size_t i = 0; i < ARRAY_SIZE(planted); i++)
		play(_metadata, rig, &planted[i]);

	ASSERT_EQ(0, regcomp(&locking_frames, LOCKING_FRAMES, REG_EXTENDED | REG_NOSUB));
	vec_for_each(event, &rig->events) {
		EXPECT_NE(0, regexec(&locking_frames, event->caller, 0, NULL, 0))
			TH_LOG("the caller is %s", event->caller);
	}
	regfree(&locking_frames);
	EXPECT_EQ(0, rig->addresses);
}

FIXTURE(locks) {
	struct lock_rig rig;
	pid_t holder;
};

static void stop_holder(pid_t *holder)
{
	if (*holder > 0) {
		kill(*holder, SIGKILL);
		waitpid(*holder, NULL, 0);
	}
	*holder = 0;
}

FIXTURE_SETUP(locks)
{
	if (sysconf(_SC_NPROCESSORS_ONLN) < 3)
		SKIP(return, "a holder, a waiter and the test need a CPU each");
	ASSERT_EQ(0, lock_rig_open(&self->rig));
}

FIXTURE_TEARDOWN(locks)
{
	stop_holder(&self->holder);
	if (self->rig.instance)
		lock_rig_close(&self->rig);
}

TEST_F_TIMEOUT(locks, callers_and_owners, TIMEOUT_S)
{
	char status[128];

	ASSERT_EQ(0, lock_file_read(GPULINE_FILE("stack_helper"), status, sizeof(status)));
	EXPECT_STREQ("ok\n", status);
	play_all(_metadata, &self->rig);
}

/* The kernel's own events are the second probe, and the truth to count against. */
TEST_F_TIMEOUT(locks, beside_the_kernels_events, TIMEOUT_S)
{
	struct lock_rig *rig = &self->rig;

	ASSERT_EQ(0, lock_rig_enable(rig, "lock", "contention_begin", true));
	ASSERT_EQ(0, lock_rig_enable(rig, "lock", "contention_end", true));
	play_all(_metadata, rig);

	vec_for_each(event, &rig->events) {
		if (event->type != LOCK_EVENT_WAIT)
			continue;
		EXPECT_LE(count_like(rig, LOCK_EVENT_WAIT, event, true),
			  count_like(rig, LOCK_EVENT_KERNEL_END, event, true))
			TH_LOG("the kernel saw no such wait in %s", event->caller);
		/* A waiter in a lock's code can meet a run queue's lock, which is not a test's. */
		if (strncmp(event->caller, "take_", 5) ||
		    (event->flags & (KIND | NESTED)) == (SPIN | NESTED))
			continue;
		EXPECT_EQ(count_like(rig, LOCK_EVENT_KERNEL_END, event, false),
			  count_like(rig, LOCK_EVENT_WAIT, event, false))
			TH_LOG("the lock of %s", event->caller);
	}
}

TEST_F_TIMEOUT(locks, sampled_total, TIMEOUT_S)
{
	const unsigned long long threshold = 250000;
	const u32 rounds = 1000;
	struct lock_rig *rig = &self->rig;
	unsigned long long exact, estimate = 0;
	u32 waits = 0, sampled = 0;
	char text[128], caller[64];

	ASSERT_EQ(0, lock_file_write(PARAMETER_FILE("lock_threshold_ns"), "%llu", threshold));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	ASSERT_EQ(0, lock_file_write(LOCKS_FILE("stretch"), "300"));
	for (; count_waits(rig, LOCK_EVENT_WAIT, "semaphore_timeout") < 2500; waits += rounds) {
		ASSERT_LT(waits, 20 * rounds);
		ASSERT_EQ(0, lock_file_write(LOCKS_FILE("run"), "semaphore_timeout task %u 0",
					     rounds));
		ASSERT_EQ(0, lock_rig_collect(rig));
	}

	vec_for_each(event, &rig->events) {
		if (!called_by(event, "semaphore_timeout"))
			continue;
		ASSERT_EQ(max(event->wait_ns, threshold), event->weight_ns);
		ASSERT_EQ(event->wait_ns < threshold, !!(event->flags & GPULINE_LOCK_SAMPLED));
		sampled += event->wait_ns < threshold;
		/* Cut as the truth is, or one stall of the guest could outweigh the rest. */
		estimate += min(event->weight_ns, 1000000ULL);
	}

	ASSERT_EQ(0, lock_file_read(LOCKS_FILE("stretch"), text, sizeof(text)));
	ASSERT_EQ(2, sscanf(text, "%llu %63s", &exact, caller));
	TH_LOG("%u waits took %llu ns; %u samples and the long ones give %llu", waits, exact,
	       sampled, estimate);
	EXPECT_GT(sampled, 0);
	EXPECT_LT(count_waits(rig, LOCK_EVENT_WAIT, "semaphore_timeout"), waits);
	EXPECT_GE(estimate, exact - exact / 10);
	EXPECT_LE(estimate, exact + exact / 10);
	/* What the exported helper told the test module's own probe. */
	EXPECT_STREQ("take_semaphore_timeout", caller);
}

/* What the test module measured in its convoys. */
struct convoy_truth {
	unsigned long long waits;
	unsigned long long wait_ns[2];	/* in take_convoy_many() and take_convoy_few() */
};

static int run_convoy(struct convoy_truth *truth, int threads, int passes)
{
	int err = lock_file_write(LOCKS_FILE("convoy"), "%d %d", threads, passes);
	char text[128], *at;

	if (!err)
		err = lock_file_read(LOCKS_FILE("convoy"), text, sizeof(text));
	if (err)
		return err;

	at = text + strcspn(text, " ");
	for (int few = 0; few < 2; few++) {
		truth->waits += strtoull(at, &at, 10);
		truth->wait_ns[few] += strtoull(at, &at, 10);
	}
	return 0;
}

/*
 * Every wait in this convoy reaches the threshold, and recording them all would slow it down.
 * With 1,000 samples, the margins are about five standard deviations.
 */
TEST_F_TIMEOUT(locks, convoy_is_throttled, TIMEOUT_S)
{
	const unsigned long long threshold = 1000;
	unsigned long long estimate[2] = {};
	struct lock_rig *rig = &self->rig;
	struct convoy_truth truth = {};
	u32 events = 0, samples = 0;

	ASSERT_EQ(0, lock_file_write(PARAMETER_FILE("lock_threshold_ns"), "%llu", threshold));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	while (samples < 1000) {
		ASSERT_LT(events, 50000);
		ASSERT_EQ(0, run_convoy(&truth, 16, 4000));
		rig->events.len = 0;
		ASSERT_EQ(0, lock_rig_collect(rig));

		vec_for_each(event, &rig->events) {
			bool few = called_by(event, "convoy_few");

			if ((!few && !called_by(event, "convoy_many")) || (event->flags & KIND))
				continue;
			ASSERT_EQ(event->wait_ns < event->weight_ns,
				  !!(event->flags & GPULINE_LOCK_SAMPLED));
			ASSERT_TRUE((event->flags & GPULINE_LOCK_THROTTLED) ||
				    event->weight_ns == max(event->wait_ns, threshold));
			estimate[few] += event->weight_ns;
			samples += event->weight_ns > max(event->wait_ns, threshold);
			events++;
		}
	}

	EXPECT_LT(events, truth.waits);
	for (int few = 0; few < 2; few++) {
		int percent = (int)(100 * estimate[few] / truth.wait_ns[few]);

		TH_LOG("%u events for %llu waits give %d%% of a caller's time", events, truth.waits,
		       percent);
		EXPECT_LE(abs(percent - 100), few ? 35 : 20);
	}
}

/* Long holds pay the debt off, and the lock has its usual threshold again. */
TEST_F_TIMEOUT(locks, throttling_ends, TIMEOUT_S)
{
	struct lock_rig *rig = &self->rig;
	struct convoy_truth truth = {};
	u32 throttled = 0;

	ASSERT_EQ(0, lock_file_write(PARAMETER_FILE("lock_threshold_ns"), "1000"));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	ASSERT_EQ(0, run_convoy(&truth, 16, 1000));
	ASSERT_EQ(0, lock_rig_collect(rig));
	vec_for_each(event, &rig->events)
		throttled += !!(event->flags & GPULINE_LOCK_THROTTLED);
	ASSERT_GT(throttled, 0);

	/* The highest debt, at the highest cost that is believed, takes 10 s to pay. */
	for (int seconds = 0; throttled; seconds++) {
		ASSERT_LE(seconds, 10);
		ASSERT_EQ(0, lock_file_write(LOCKS_FILE("run"), "semaphore task 1 1000000"));
		rig->events.len = 0;
		ASSERT_EQ(0, lock_rig_collect(rig));
		vec_for_each(event, &rig->events)
			if (called_by(event, "semaphore") && (event->flags & SLEPT))
				throttled = event->flags & GPULINE_LOCK_THROTTLED;
	}
}

static void pin(int cpu)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(cpu, &set);
	sched_setaffinity(0, sizeof(set), &set);
}

/* Makes a wait that lasts until stop_holder(). Returns the waiter, or -1. */
static int start_holder(pid_t *holder, const char *scene)
{
	long long waiter;

	/* The holder and its waiter may spin, on the first two CPUs. */
	pin(2);
	*holder = fork();
	if (!*holder) {
		pin(0);
		_exit(!!lock_file_write(LOCKS_FILE("run"), "%s task 1 15000000", scene));
	}
	while (!(waiter = lock_file_number(LOCKS_FILE("blocked")))) {
		if (*holder < 0 || waitpid(*holder, NULL, WNOHANG)) {
			*holder = 0;
			return -1;
		}
		usleep(1000);
	}
	return (int)waiter;
}

/* The outermost open wait of @waiter, or NULL. */
static const struct lock_event *find_pending(const struct lock_rig *rig, int waiter)
{
	vec_for_each(event, &rig->events)
		if (event->type == LOCK_EVENT_PENDING && event->pid == waiter &&
		    !(event->flags & NESTED))
			return event;
	return NULL;
}

TEST_F_TIMEOUT(locks, pending, TIMEOUT_S)
{
	static const struct planted open_waits[] = {
		{ "mutex", "task", MUTEX | SLEPT, RT | SLEPT },
		{ "rtmutex", "task", RT | SLEPT, RT | SLEPT },
		{ "rwsem_read", "task", READ | SLEPT, RT | READ | SLEPT },
		{ "percpu_read", "task", PERCPU | READ | SLEPT | NOBODY,
		  PERCPU | READ | SLEPT | NOBODY },
		{ "semaphore", "task", SLEPT | NOBODY, SLEPT | NOBODY },
		{ "outer_spinlock", "task", SPIN | NOBODY | GPULINE_LOCK_NO_STACK,
		  SPIN | NOBODY | GPULINE_LOCK_NO_STACK },
	};
	struct lock_rig *rig = &self->rig;

	EXPECT_EQ(-ENODEV, lock_file_write(GPULINE_FILE("lock_pending"), "1"));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_pending", true));
	EXPECT_EQ(-EINVAL, lock_file_write(GPULINE_FILE("lock_pending"), "yes"));

	for (const struct planted *plant = open_waits;
	     plant < open_waits + ARRAY_SIZE(open_waits); plant++) {
		unsigned long long before = os_now(), least, most;
		int waiter = start_holder(&self->holder, plant->scene), holder = self->holder;
		unsigned long long blocked = os_now();
		const struct lock_event *event;

		ASSERT_GT(waiter, 0);
		usleep(1000);
		least = os_now() - blocked;
		ASSERT_EQ(0, lock_file_write(GPULINE_FILE("lock_pending"), "1"));
		most = os_now() - before;
		stop_holder(&self->holder);
		ASSERT_EQ(0, lock_rig_collect(rig));

		event = find_pending(rig, waiter);
		ASSERT_NE(NULL, event)
			TH_LOG("%s", plant->scene);
		EXPECT_EQ(is_rt() ? plant->rt_flags : plant->flags, event->flags)
			TH_LOG("%s", plant->scene);
		EXPECT_EQ(event->flags & NOBODY ? 0 : holder, event->owner_pid);
		EXPECT_GE(event->wait_ns, least);
		EXPECT_LE(event->wait_ns, most);
		EXPECT_EQ(event->wait_ns, event->weight_ns);
		EXPECT_TRUE((event->flags & SPIN) || called_by(event, plant->scene))
			TH_LOG("%s waits in %s", plant->scene, event->caller);

		/* It has ended now. */
		rig->events.len = 0;
		ASSERT_EQ(0, lock_file_write(GPULINE_FILE("lock_pending"), "1"));
		ASSERT_EQ(0, lock_rig_collect(rig));
		EXPECT_EQ(NULL, find_pending(rig, waiter));
	}
}

/* Half a wait is no wait, and leaves nothing behind. */
TEST_F_TIMEOUT(locks, switched_in_mid_wait, TIMEOUT_S)
{
	struct lock_rig *rig = &self->rig;
	int waiter;

	ASSERT_GT(start_holder(&self->holder, "semaphore"), 0);
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	stop_holder(&self->holder);

	waiter = start_holder(&self->holder, "semaphore");
	ASSERT_GT(waiter, 0);
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", false));
	stop_holder(&self->holder);

	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_pending", true));
	ASSERT_EQ(0, lock_file_write(GPULINE_FILE("lock_pending"), "1"));
	ASSERT_EQ(0, lock_rig_collect(rig));
	EXPECT_EQ(NULL, find_pending(rig, waiter));
	EXPECT_EQ(0, count_waits(rig, LOCK_EVENT_WAIT, "semaphore"));
}

/* The owners of these mutexes cannot be read, and trying must not fault either. */
TEST_F_TIMEOUT(locks, drops_are_counted, TIMEOUT_S)
{
	const int faked = 40;
	struct lock_rig *rig = &self->rig;
	long long dropped = lock_file_number(GPULINE_FILE("lock_dropped"));
	int recorded = 0, nested = 0, spun = 0;

	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_pending", true));
	ASSERT_EQ(0, lock_file_write(LOCKS_FILE("nest"), "%d", faked));
	dropped = lock_file_number(GPULINE_FILE("lock_dropped")) - dropped;
	ASSERT_EQ(0, lock_file_write(GPULINE_FILE("lock_pending"), "1"));
	ASSERT_EQ(0, lock_rig_collect(rig));

	vec_for_each(event, &rig->events) {
		spun += !strcmp(event->caller, "locks_fire_irq_tail");
		if (strcmp(event->caller, "locks_fire_nested"))
			continue;
		EXPECT_EQ(MUTEX | NOBODY, event->flags & ~NESTED);
		nested += !!(event->flags & NESTED);
		recorded++;
	}
	EXPECT_GT(dropped, 0);
	EXPECT_EQ(faked, recorded + dropped);
	EXPECT_EQ(recorded - 1, nested);
	/* In a task and in a softirq, the end of an interrupt has a slot of its own. */
	EXPECT_EQ(4, spun);
	/* The mutex that began twice was one wait. */
	EXPECT_EQ(NULL, find_pending(rig, getpid()));
}

/*
 * Taking the stacks of inner waits must not lengthen the wait around them. If it did, that could
 * never be shorter than the time from their first event to their last.
 */
TEST_F_TIMEOUT(locks, unwinding_is_not_waiting, TIMEOUT_S)
{
	const int rounds = 30;
	struct lock_rig *rig = &self->rig;
	double first = 0, last = 0;
	int outer = 0, shorter = 0;

	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	for (int i = 0; i < rounds; i++) {
		ASSERT_EQ(0, lock_file_write(LOCKS_FILE("nest"), "12"));
		ASSERT_EQ(0, lock_rig_collect(rig));
	}

	vec_for_each(event, &rig->events) {
		if (strcmp(event->caller, "locks_fire_nested"))
			continue;
		if (event->flags & NESTED) {
			last = event->seconds;
			first = first ?: last;
			continue;
		}
		/* Timestamps are printed to the microsecond. */
		shorter += event->wait_ns + 1000 < (last - first) * 1e9;
		outer++;
		first = 0;
	}
	TH_LOG("%d of %d were shorter", shorter, outer);
	EXPECT_EQ(rounds, outer);
	EXPECT_GT(shorter, 0);
}

TEST_F_TIMEOUT(locks, depth_limits_the_stack, TIMEOUT_S)
{
	ASSERT_EQ(0, lock_file_write(PARAMETER_FILE("lock_stack_depth"), "3"));
	ASSERT_EQ(0, lock_rig_enable(&self->rig, "gpuline", "lock_wait", true));
	ASSERT_EQ(0, lock_file_write(LOCKS_FILE("run"), "semaphore_timeout deep 1 0"));
	EXPECT_EQ(3, lock_rig_deepest_stack(&self->rig));
}

TEST_F_TIMEOUT(locks, depth_zero_unwinds_nothing, TIMEOUT_S)
{
	struct lock_rig *rig = &self->rig;
	int found = 0;

	EXPECT_EQ(-EINVAL, lock_file_write(PARAMETER_FILE("lock_stack_depth"), "33"));
	ASSERT_EQ(0, lock_file_write(PARAMETER_FILE("lock_stack_depth"), "0"));
	ASSERT_EQ(0, lock_rig_enable(rig, "gpuline", "lock_wait", true));
	ASSERT_EQ(0, lock_file_write(LOCKS_FILE("run"), "semaphore_timeout task 1 0"));
	ASSERT_EQ(0, lock_rig_collect(rig));

	vec_for_each(event, &rig->events) {
		EXPECT_TRUE(event->flags & GPULINE_LOCK_NO_STACK);
		EXPECT_STREQ("0x0", event->caller);
		found += event->ret == -ETIME;
	}
	EXPECT_EQ(1, found);
}

TEST_HARNESS_MAIN
