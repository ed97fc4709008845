// SPDX-License-Identifier: GPL-2.0
/*
 * Turns the kernel's contention_begin and contention_end into one event for a wait.
 *
 * The probes run in any context, NMI included, and inside the locking code. They
 * take no lock and allocate nothing. Most waits are short and are not recorded,
 * so work is put off until a wait is known to be recorded.
 */
#include <linux/kobject.h>
#include <linux/pid_namespace.h>
#include <linux/sched.h>
#include <linux/sysfs.h>
#include <linux/timekeeping.h>
#include <trace/events/lock.h>
#include <uapi/linux/gpuline.h>

#include "lock_budget.h"
#include "lock_table.h"
#include "stack.h"

#include "create_events.h"
#include <trace/events/gpuline_lock.h>

/* Our flags are uAPI. If the kernel's values ever change, probe_begin() must translate them. */
static_assert(LCB_F_SPIN == GPULINE_LOCK_SPIN && LCB_F_READ == GPULINE_LOCK_READ &&
	      LCB_F_WRITE == GPULINE_LOCK_WRITE && LCB_F_RT == GPULINE_LOCK_RT &&
	      LCB_F_PERCPU == GPULINE_LOCK_PERCPU && LCB_F_MUTEX == GPULINE_LOCK_MUTEX);

static void probe_begin(void *data, void *lock, unsigned int kernel_flags)
{
	/* A mutex fires this with LCB_F_SPIN first, and again without it before it sleeps. */
	if (kernel_flags == LCB_F_MUTEX)
		return;
	if (kernel_flags & LCB_F_MUTEX)
		gpuline_wait_open_sleeping(lock, GPULINE_LOCK_MUTEX);
	else if (kernel_flags & LCB_F_SPIN)
		gpuline_wait_open_spinning(lock, kernel_flags & GPULINE_LOCK_KIND_BITS);
	else
		gpuline_wait_open_sleeping(lock, kernel_flags & GPULINE_LOCK_KIND_BITS);
}

/* The NMI-safe clock can step back a little while it is being adjusted. */
static u64 waited_until(const struct open_wait *wait, u64 now)
{
	return max_t(s64, now - wait->start - wait->excluded_ns, 0);
}

static void describe(struct gpuline_lock_report *report, const struct open_wait *wait, int cpu)
{
	report->lock = wait->lock;
	report->owner_pid = wait->owner_pid;
	report->flags |= wait->flags;
	if (!report->depth)
		report->flags |= GPULINE_LOCK_NO_STACK;
	if (gpuline_wait_is_nested(wait, cpu))
		report->flags |= GPULINE_LOCK_NESTED;
}

/*
 * A waiter that backs off holds other locks, and a busy lock can make very many do so. Signals
 * and timeouts set their own pace. A threshold of 0 asks for every wait.
 */
static bool has_budget(int ret, u32 threshold)
{
	return (!ret || ret == -EDEADLK) && threshold;
}

/*
 * Emits the event for a wait that ended at @end, and closes @slot. @raised is the lock's own
 * threshold. It is not inlined, so that waits which are not recorded do not pay for its buffers.
 */
static noinline void record(struct open_wait *slot, u64 end, int ret, u32 threshold, u32 raised,
			    struct gpuline_stack_origin origin)
{
	const struct open_wait wait = *slot;
	unsigned long stack[GPULINE_STACK_MAX];
	struct gpuline_lock_report report = {
		.wait_ns = waited_until(&wait, end),
		.ret = ret,
		.stack = stack,
	};
	u64 cost_ns;

	/* Close the slot first, since a consumer of the event may wait for a lock too. */
	gpuline_wait_close(slot);

	report.weight_ns = max_t(u64, report.wait_ns, raised);
	if (report.wait_ns < raised)
		report.flags |= GPULINE_LOCK_SAMPLED;
	if (raised > threshold)
		report.flags |= GPULINE_LOCK_THROTTLED;
	if (current->nvcsw != wait.switches)
		report.flags |= GPULINE_LOCK_SLEPT;
	report.depth = gpuline_stack_save(stack, READ_ONCE(gpuline_lock_stack_depth), &origin);
	/* The CPU matters only to a spinning waiter, which cannot have left it. */
	describe(&report, &wait, raw_smp_processor_id());
	trace_lock_wait(&report, gpuline_lock_class(wait.lock, wait.flags));

	cost_ns = max_t(s64, ktime_get_mono_fast_ns() - end, 0);
	/* While releases are recorded too, the waits leave them half of the lock's budget. */
	if (has_budget(ret, threshold))
		gpuline_budget_charge(wait.lock,
				      trace_lock_holder_enabled() ? 2 * cost_ns : cost_ns);
	if (report.flags & GPULINE_LOCK_NESTED)
		gpuline_waits_exclude(cost_ns);
}

static notrace void probe_end(void *data, void *lock, int ret)
{
	struct open_wait *wait = gpuline_wait_find(lock);
	u32 threshold, raised;
	u64 now, wait_ns;

	/* The wait began before the probes were attached, or was dropped. */
	if (!wait)
		return;

	now = ktime_get_mono_fast_ns();
	wait_ns = waited_until(wait, now);
	threshold = READ_ONCE(gpuline_lock_threshold_ns);
	if (!trace_lock_wait_enabled() || !gpuline_lock_sample(wait_ns, threshold))
		goto skip;

	raised = threshold;
	if (has_budget(ret, threshold)) {
		raised = gpuline_budget_sample(lock, threshold, wait_ns, now);
		if (!raised)
			goto skip;
	}

	record(wait, now, ret, threshold, raised,
	       (struct gpuline_stack_origin)GPULINE_STACK_ORIGIN());
	return;
skip:
	gpuline_wait_close(wait);
}

/* Adds what only the task can tell: whether it has slept, and where it is sleeping. */
static void inspect_waiter(struct gpuline_lock_report *report, const struct open_wait *wait,
			   unsigned long *stack)
{
	struct task_struct *task;

	rcu_read_lock();
	/* wait->task holds no reference, so use it only if its pid still leads to it. */
	task = pid_task(find_pid_ns(wait->pid, &init_pid_ns), PIDTYPE_PID);
	if (task == wait->task) {
		if (READ_ONCE(task->nvcsw) != wait->switches)
			report->flags |= GPULINE_LOCK_SLEPT;
		report->depth = gpuline_stack_save_sleeper(task, stack,
							   READ_ONCE(gpuline_lock_stack_depth));
	}
	rcu_read_unlock();
}

static void report_pending(const struct open_wait *wait, struct open_wait *slot, int cpu)
{
	unsigned long stack[GPULINE_STACK_MAX];
	struct gpuline_lock_report report = { .stack = stack };

	if (!(wait->flags & GPULINE_LOCK_SPIN))
		inspect_waiter(&report, wait, stack);
	describe(&report, wait, cpu);
	report.wait_ns = waited_until(wait, ktime_get_mono_fast_ns());
	report.weight_ns = report.wait_ns;

	if (gpuline_wait_still_open(wait, slot))
		trace_lock_pending(&report, wait->pid);
}

static ssize_t lock_pending_store(struct kobject *kobj, struct kobj_attribute *attr,
				  const char *buf, size_t count)
{
	if (!sysfs_streq(buf, "1"))
		return -EINVAL;
	/* Success with no events would be taken to mean that nobody is waiting. */
	if (!trace_lock_pending_enabled())
		return -ENODEV;

	gpuline_waits_for_each(report_pending);
	return count;
}

static ssize_t lock_dropped_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%lu\n", gpuline_waits_dropped());
}

static struct kobj_attribute lock_pending_attr = __ATTR_WO(lock_pending);
static struct kobj_attribute lock_dropped_attr = __ATTR_RO(lock_dropped);

static struct attribute *lock_attrs[] = {
	&lock_pending_attr.attr,
	&lock_dropped_attr.attr,
	NULL
};

const struct attribute_group gpuline_lock_group = {
	.attrs = lock_attrs,
};

static struct gpuline_hook lock_hook = {
	.events = {
		GPULINE_EVENT(lock_wait), GPULINE_EVENT(lock_pending), GPULINE_EVENT(lock_holder),
	},
	.detached = gpuline_waits_clear,
	/* The end is attached first, so that every wait which is opened is also closed. */
	.probes = {
		{ .name = "contention_end", .func = probe_end },
		{ .name = "contention_begin", .func = probe_begin },
	},
};

int __init gpuline_lock_init(void)
{
	int err;

	check_trace_callback_type_contention_begin(probe_begin);
	check_trace_callback_type_contention_end(probe_end);

	/* Hooks are detached in this order, and the slots are cleared once nothing uses them. */
	err = gpuline_holder_init();
	if (err)
		return err;

	err = gpuline_hook_add(&lock_hook, NULL);
	if (err)
		gpuline_holder_exit();
	return err;
}

void gpuline_lock_exit(void)
{
	gpuline_holder_exit();
	gpuline_hook_remove(&lock_hook);
}
