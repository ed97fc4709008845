// SPDX-License-Identifier: GPL-2.0
/*
 * Reports the task that wakes a lock's waiter as it unlocks.
 *
 * These probes are a hook of their own, so that lock_wait alone does not pay for them. They
 * use the slots that the probes in lock.c open and close, and run between those two.
 *
 * sched_waking fires for every wake-up, with interrupts off and the woken task's pi_lock
 * held. By then the lock has been released and may be freed, so it is never read.
 */
#include <linux/math64.h>
#include <linux/preempt.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/timekeeping.h>
#include <trace/events/gpuline_lock.h>
#include <trace/events/lock.h>
#include <trace/events/sched.h>
#include <uapi/linux/gpuline.h>

#include "attach.h"
#include "lock.h"
#include "lock_budget.h"
#include "lock_queue.h"
#include "lock_table.h"
#include "stack.h"

/*
 * Releases have their own budget, so that the waits of a long queue do not use up that of
 * the one holder that made it. Each is charged this many times its cost, which keeps both
 * budgets together within the limit.
 */
#define COST_FACTOR	4

/* How many addresses the kernel may trace the waits for one lock under. */
#define ADDRESSES	(IS_ENABLED(CONFIG_PREEMPT_RT) ? 2 : 1)

/* A wake-up of one of a lock's waiters, which may be a release. */
struct wake_up {
	struct open_wait wait;
	const void *locks[ADDRESSES];
	u64 blocked_ns[ADDRESSES];
	u64 total_ns;		/* of blocked_ns[] */
	u32 threshold;
	u32 raised;		/* the lock's own threshold */
};

/*
 * On PREEMPT_RT, a writer waits for the rtmutex inside an rwsem or rwlock, and readers wait
 * for the whole. For any other lock, the second address is that of no lock.
 */
static void find_addresses(struct wake_up *wake_up)
{
	wake_up->locks[0] = wake_up->wait.lock;
#ifdef CONFIG_PREEMPT_RT
	if ((wake_up->wait.flags & GPULINE_LOCK_RT) &&
	    (wake_up->wait.flags & (GPULINE_LOCK_READ | GPULINE_LOCK_WRITE)))
		wake_up->locks[0] += offsetof(struct rwbase_rt, rtmutex);
	wake_up->locks[1] = NULL;
	if (wake_up->wait.flags & GPULINE_LOCK_RT)
		wake_up->locks[1] = wake_up->locks[0] - offsetof(struct rwbase_rt, rtmutex);
#endif
}

/* No lock has an odd address, so this is not the key of any lock's waits. */
static const void *budget_key(const struct wake_up *wake_up)
{
	return wake_up->locks[0] + 1;
}

static void probe_begin(void *data, void *lock, unsigned int kernel_flags)
{
	struct open_wait *wait, outer;

	/* Nobody wakes a waiter that spins, and anyone may up() a semaphore, which has no flag. */
	if (!kernel_flags || (kernel_flags & LCB_F_SPIN))
		return;
	/* A mutex begins again after each wake-up, and on PREEMPT_RT a reader waits twice over. */
	if (gpuline_wait_copy_queued(current, &outer))
		return;

	wait = gpuline_wait_find(lock);
	if (!wait)
		return;
	wait->queued_after_ns = clamp_t(s64, ktime_get_mono_fast_ns() - wait->start, 0, U32_MAX);
	WRITE_ONCE(wait->queue, gpuline_queue_join(lock, wait->start + wait->queued_after_ns));
}

static void probe_end(void *data, void *lock, int ret)
{
	struct open_wait *wait = gpuline_wait_find(lock);

	if (!wait || !wait->queue)
		return;
	gpuline_queue_leave(wait->queue, wait->start + wait->queued_after_ns);
	WRITE_ONCE(wait->queue, 0);
}

/* Return: whether to record @wake_up, if it is a release. This is how waits are sampled too. */
static bool sample(struct wake_up *wake_up, u64 now)
{
	wake_up->threshold = READ_ONCE(gpuline_lock_threshold_ns);
	wake_up->raised = 0;
	if (!wake_up->threshold)
		return true;

	if (gpuline_lock_sample(wake_up->total_ns, wake_up->threshold))
		wake_up->raised = gpuline_budget_sample(budget_key(wake_up), wake_up->threshold,
							wake_up->total_ns, now);
	return wake_up->raised;
}

/* Emits an event for each address that has waiters, and ends the turn. */
static void emit(const struct wake_up *wake_up, const unsigned long *stack, unsigned int depth)
{
	/* If the next turn included the unwinding, each of many readers would get an event. */
	u64 now = ktime_get_mono_fast_ns();
	struct gpuline_lock_report report = {
		.flags = wake_up->wait.flags & GPULINE_LOCK_KIND_BITS,
		.depth = depth,
		.stack = stack,
	};
	int i;

	if (!depth)
		report.flags |= GPULINE_LOCK_NO_STACK;
	if (wake_up->total_ns < wake_up->raised)
		report.flags |= GPULINE_LOCK_SAMPLED;
	if (wake_up->raised > wake_up->threshold)
		report.flags |= GPULINE_LOCK_THROTTLED;

	for (i = 0; i < ADDRESSES; i++) {
		u64 held_ns = gpuline_queue_end_turn(wake_up->locks[i], now);

		if (!wake_up->blocked_ns[i])
			continue;
		report.lock = wake_up->locks[i];
		report.wait_ns = wake_up->blocked_ns[i];
		report.weight_ns = report.wait_ns;
		/* Both factors are below 2^32 here. */
		if (report.flags & GPULINE_LOCK_SAMPLED)
			report.weight_ns = div_u64(report.wait_ns * wake_up->raised,
						   wake_up->total_ns);
		trace_lock_holder(&report, held_ns, wake_up->wait.pid);
	}
}

/* It is not inlined, so that releases which are not recorded do not pay for its buffer. */
static noinline void record(const struct wake_up *wake_up, u64 began,
			    const struct gpuline_stack_origin *origin)
{
	unsigned long stack[GPULINE_STACK_MAX];
	int depth = gpuline_stack_save_release(stack, READ_ONCE(gpuline_lock_stack_depth), origin);
	u64 cost_ns;

	/* Signals, back-offs and other waiters wake waiters too. The turn then goes on. */
	if (depth >= 0)
		emit(wake_up, stack, depth);

	cost_ns = max_t(s64, ktime_get_mono_fast_ns() - began, 0);
	if (wake_up->threshold)
		gpuline_budget_charge(budget_key(wake_up), COST_FACTOR * cost_ns);
}

/* On PREEMPT_RT a softirq runs in a task, and holds locks as that task. */
static bool can_hold_lock(void)
{
	return IS_ENABLED(CONFIG_PREEMPT_RT) ? !in_hardirq() && !in_nmi() : in_task();
}

static noinline void consider(const struct task_struct *task, struct gpuline_stack_origin origin)
{
	struct wake_up wake_up;
	u64 now;
	int i;

	if (!can_hold_lock() || !gpuline_wait_copy_queued(task, &wake_up.wait))
		return;

	now = ktime_get_mono_fast_ns();
	find_addresses(&wake_up);
	wake_up.total_ns = 0;
	for (i = 0; i < ADDRESSES; i++) {
		wake_up.blocked_ns[i] = gpuline_queue_blocked_ns(wake_up.locks[i], now);
		wake_up.total_ns += wake_up.blocked_ns[i];
	}

	if (sample(&wake_up, now)) {
		record(&wake_up, now, &origin);
		return;
	}
	/* Nearly all such wake-ups are releases. Keeping the time would blame the next holder. */
	for (i = 0; i < ADDRESSES; i++)
		gpuline_queue_end_turn(wake_up.locks[i], now);
}

static notrace void probe_waking(void *data, struct task_struct *task)
{
	if (gpuline_wait_is_open(task))
		consider(task, (struct gpuline_stack_origin)GPULINE_STACK_ORIGIN());
}

static void holder_detached(void)
{
	gpuline_waits_unqueue();
	gpuline_queues_clear();
}

static struct gpuline_hook holder_hook = {
	.events = { GPULINE_EVENT(lock_holder) },
	.detached = holder_detached,
	/* The end is attached first, so that every waiter which joins a queue also leaves it. */
	.probes = {
		{ .name = "contention_end", .func = probe_end, .priority = 1 },
		{ .name = "contention_begin", .func = probe_begin, .priority = -1 },
		{ .name = "sched_waking", .func = probe_waking },
	},
};

int __init gpuline_holder_init(void)
{
	check_trace_callback_type_contention_begin(probe_begin);
	check_trace_callback_type_contention_end(probe_end);
	check_trace_callback_type_sched_waking(probe_waking);

	return gpuline_hook_add(&holder_hook, NULL);
}

void gpuline_holder_exit(void)
{
	gpuline_hook_remove(&holder_hook);
}
