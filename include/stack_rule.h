/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The rule that separates tracing and locking frames from their caller. The module
 * applies it as it unwinds, and the decoder to the stacks of the kernel's own events.
 *
 * Start at the probe's return address. If one of the next few frames is in
 * .sched.text or .spinlock.text, skip to it. Then drop frames for as long as they
 * are in those sections or in a function that is named below.
 */
#ifndef GPULINE_STACK_RULE_H
#define GPULINE_STACK_RULE_H

#ifdef __KERNEL__
#include <linux/string.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <string.h>
#endif

/* How many frames, from the probe's return address on, are searched for those sections. */
#define STACK_RULE_REACH 4

/* @name is that of a function in vmlinux, with any suffix that the compiler gave it. */
static inline bool stack_rule_skips(const char *name)
{
	/* Leading underscores are ignored. A final star matches any ending. */
	static const char * const patterns[] = {
		/* What is left of a tracepoint when it is not inlined. */
		"traceiter_*", "trace_contention_*", "do_trace_contention_*",
		/* Spinlocks and rwlocks; raw_spin_rq_lock_nested() is among the first. */
		"raw_spin_*", "raw_read_*", "raw_write_*", "do_raw_*", "queued_spin_*",
		"queued_read_*", "queued_write_*", "native_queued_spin_*", "pv_queued_spin_*",
		"resilient_queued_spin_*", "atomic_dec_and_*", "refcount_dec_and_*",
		/* Mutexes, and all that is built on the rtmutex. */
		"mutex_*", "ww_mutex_*", "rt_mutex_*", "rtmutex_*", "rtlock_*", "rt_spin_*",
		"rt_read_*", "rt_write_*", "rwbase_*", "ww_rt_mutex_*", "task_blocks_on_rt_mutex",
		"try_to_take_rt_mutex", "mark_wakeup_next_waiter", "remove_waiter",
		/* Semaphores of all kinds. */
		"rwsem_*", "percpu_rwsem_*", "percpu_down_*", "percpu_up_*", "down", "down_*",
		"downgrade_write", "up", "up_read*", "up_write",
		/* The part of .sched.text that may be linked ahead of schedule(). */
		"schedule", "schedule_idle", "schedule_preempt_disabled", "schedule_rtlock",
		"schedule_timeout*", "io_schedule*", "preempt_schedule*", "cond_resched",
		"yield", "yield_to",
		NULL
	};
	const char * const *pattern;
	size_t length;

	while (*name == '_')
		name++;
	length = strcspn(name, ".");

	for (pattern = patterns; *pattern; pattern++) {
		size_t stem;

		if (**pattern != *name)
			continue;
		stem = strcspn(*pattern, "*");
		if (((*pattern)[stem] || length == stem) && !strncmp(name, *pattern, stem))
			return true;
	}
	return false;
}

#endif /* GPULINE_STACK_RULE_H */
