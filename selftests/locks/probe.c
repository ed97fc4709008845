// SPDX-License-Identifier: GPL-2.0
/*
 * Probes of our own on the kernel's tracepoints. They give the waits of the scene
 * semaphore_timeout known lengths, use the stack helper as any module would, and
 * mislead it.
 */
#include <linux/gpuline_stack.h>
#include <linux/mm.h>
#include <linux/module.h>
#include <linux/poison.h>
#include <linux/random.h>
#include <linux/sched/signal.h>
#include <linux/semaphore.h>
#include <linux/timekeeping.h>
#include <linux/tracepoint.h>
#include <trace/events/lock.h>

#include "locks.h"

static struct tracepoint *begin_point, *end_point;
/* Each calls the probes of its tracepoint. Nothing may attach or detach meanwhile. */
static int (*fire_begin)(void *data, void *lock, unsigned int flags);
static int (*fire_end)(void *data, void *lock, int ret);
static unsigned int (*stack_save)(unsigned long *store, unsigned int size,
				  const struct gpuline_stack_origin *origin);
static unsigned int max_stretch_us;
static u64 began;

/* The sum of the waits since the probes were attached, each cut to a millisecond. */
u64 locks_stretched_ns;
/* The helper's answer for the first of them. */
unsigned long locks_helper_caller;

/* udelay() can be far off in an emulator. The bound is for a clock that needs interrupts. */
static void spin_until(u64 end)
{
	unsigned int spins = 1000000;

	while (ktime_get_mono_fast_ns() < end && --spins)
		;
}

static notrace void begin_probe(void *data, void *lock, unsigned int flags)
{
	const struct gpuline_stack_origin origin = GPULINE_STACK_ORIGIN();

	if (lock != &locks_empty_semaphore)
		return;

	began = ktime_get_mono_fast_ns();
	if (!locks_helper_caller)
		stack_save(&locks_helper_caller, 1, &origin);
	spin_until(began + get_random_u32() % (max_stretch_us * NSEC_PER_USEC));
}

static notrace void end_probe(void *data, void *lock, int ret)
{
	if (lock == &locks_empty_semaphore)
		locks_stretched_ns += min_t(u64, ktime_get_mono_fast_ns() - began, NSEC_PER_MSEC);
}

void locks_probe_detach(void)
{
	if (!stack_save)
		return;

	tracepoint_probe_unregister(begin_point, begin_probe, NULL);
	tracepoint_probe_unregister(end_point, end_probe, NULL);
	tracepoint_synchronize_unregister();
	symbol_put(gpuline_stack_save);
	stack_save = NULL;
}

int locks_probe_attach(unsigned int stretch_us)
{
	int err;

	if (stack_save)
		return -EBUSY;
	/* Not linked, so that gpuline can come and go while this module stays. */
	stack_save = symbol_get(gpuline_stack_save);
	if (!stack_save)
		return -ENOENT;

	max_stretch_us = stretch_us;
	locks_stretched_ns = 0;
	locks_helper_caller = 0;

	/* The priorities put both between gpuline's. */
	err = tracepoint_probe_register_prio(begin_point, begin_probe, NULL,
					     TRACEPOINT_DEFAULT_PRIO - 1);
	if (err)
		goto put;
	err = tracepoint_probe_register_prio(end_point, end_probe, NULL,
					     TRACEPOINT_DEFAULT_PRIO + 1);
	if (!err)
		return 0;

	tracepoint_probe_unregister(begin_point, begin_probe, NULL);
	tracepoint_synchronize_unregister();
put:
	symbol_put(gpuline_stack_save);
	stack_save = NULL;
	return err;
}

/* Return: an unmapped part of the linear map, if the guest has one, and otherwise NULL's page. */
static unsigned long linear_hole(void)
{
	char *at, byte;

	for (at = (char *)PAGE_OFFSET; at < (char *)high_memory; at += SZ_2M)
		if (copy_from_kernel_nofault(&byte, at, 1))
			return (unsigned long)at;
	return sizeof(long long);
}

/* Fakes @count waits, one inside another, on mutexes whose owners cannot be read. */
void locks_fire_nested(unsigned int count)
{
	const unsigned long owners[] = { PAGE_SIZE, (unsigned long)LIST_POISON1, linear_hole() };
	static unsigned long mutexes[MAX_NESTING];
	unsigned int i;

	preempt_disable();
	for (i = 0; i < count; i++) {
		mutexes[i] = owners[i % ARRAY_SIZE(owners)];
		fire_begin(NULL, &mutexes[i], LCB_F_MUTEX | LCB_F_SPIN);
		/* The first one wakes up and spins again. */
		if (!i)
			fire_begin(NULL, &mutexes[i], LCB_F_MUTEX | LCB_F_SPIN);
	}
	while (i--)
		fire_end(NULL, &mutexes[i], 0);
	preempt_enable();
}

/* Fakes a spinlock wait, and inside it one at the end of an interrupt, which has its level. */
void locks_fire_irq_tail(void)
{
	static unsigned long outer, inner;

	preempt_disable();
	fire_begin(NULL, &outer, LCB_F_SPIN);
	local_irq_disable();
	fire_begin(NULL, &inner, LCB_F_SPIN);
	fire_end(NULL, &inner, 0);
	local_irq_enable();
	fire_end(NULL, &outer, 0);
	preempt_enable();
}

/* Fakes a wait for this task's siglock, which cannot be held for long with interrupts on. */
void locks_fire_siglock(void)
{
	void *lock = &rcu_access_pointer(current->sighand)->siglock;

	preempt_disable();
	fire_begin(NULL, lock, LCB_F_SPIN);
	spin_until(ktime_get_mono_fast_ns() + NSEC_PER_MSEC);
	fire_end(NULL, lock, 0);
	preempt_enable();
}

/* The lock's code ends up too far from the probes for the stack helper to find it. */
static noinline void fire_end_from_depth(void *lock, unsigned int calls)
{
	if (calls)
		fire_end_from_depth(lock, calls - 1);
	else
		fire_end(NULL, lock, 0);
	/* Not a tail call. */
	barrier();
}

static void misleading_probe(void *data, void *lock, int ret)
{
	if (ret == -ETIME)
		fire_end_from_depth(lock, 4);
}

/* While @on, a wait that timed out ends a second time, after the other probes have seen it. */
int locks_mislead(bool on)
{
	static bool attached;
	int err;

	if (on == attached)
		return 0;

	if (on)
		err = tracepoint_probe_register_prio(end_point, misleading_probe, NULL,
						     TRACEPOINT_DEFAULT_PRIO - 1);
	else
		err = tracepoint_probe_unregister(end_point, misleading_probe, NULL);
	tracepoint_synchronize_unregister();
	if (!err)
		attached = on;
	return err;
}

static void __init consider(struct tracepoint *point, void *unused)
{
	if (!strcmp(point->name, "contention_begin"))
		begin_point = point;
	else if (!strcmp(point->name, "contention_end"))
		end_point = point;
}

int __init locks_probe_init(void)
{
	for_each_kernel_tracepoint(consider, NULL);
	if (!begin_point || !end_point)
		return -ENODEV;

	fire_begin = begin_point->iterator;
	fire_end = end_point->iterator;
	return 0;
}
