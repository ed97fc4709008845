// SPDX-License-Identifier: GPL-2.0
/* Captures a stack without its tracing and locking frames; stack_rule.h has the rule. */
#include <linux/export.h>
#include <linux/minmax.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86
#include <asm/unwind.h>
#endif

#include "stack.h"
#include "stack_rule.h"

/* The frames that may come ahead of the probe's return address. */
#define MAX_PROBE_FRAMES	12

/* Takes frames one at a time, innermost first, and keeps those from the caller on. */
struct sieve {
	unsigned long *store;
	unsigned int size;
	unsigned int count;
	unsigned long anchor;	/* drop all before this address; 0 once it is found */
	unsigned int patience;	/* frames left to find the anchor in */
	unsigned int reach;	/* frames left to find the locking code in */
};

/* Returns whether it wants another frame. */
static bool sieve_take(struct sieve *sieve, unsigned long ip)
{
	if (sieve->anchor) {
		if (ip != sieve->anchor)
			return --sieve->patience;
		sieve->anchor = 0;
	}

	if (sieve->reach) {
		sieve->reach--;
		if (gpuline_text_in_lock_section(ip)) {
			sieve->reach = 0;
			sieve->count = 0;
		}
	}

	if (!sieve->count && gpuline_text_is_plumbing(ip))
		return true;
	if (sieve->count < sieve->size)
		sieve->store[sieve->count++] = ip;
	return sieve->count < sieve->size || sieve->reach;
}

#ifdef CONFIG_X86
/*
 * An ORC frame costs over a thousand instructions, paid with the lock held.
 * Driving the unwinder here saves the two frames of stack_trace_save() and stops
 * at the last frame that is wanted. For the same reason this is inlined.
 */
static __always_inline void sieve_fill(struct sieve *sieve, struct task_struct *task)
{
	struct unwind_state state;
	unsigned long ip;

	for (unwind_start(&state, task, NULL, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		ip = unwind_get_return_address(&state);
		if (!ip || !sieve_take(sieve, ip))
			break;
	}
}
#else
/* Room for the frames that are dropped. A longer run of them shortens the result. */
#define SPARE_FRAMES		(MAX_PROBE_FRAMES + 8)

static unsigned int save_other_task(struct task_struct *task, unsigned long *frames,
				    unsigned int size)
{
	/* Older kernels do not export it. */
	typeof(stack_trace_save_tsk) *save = symbol_get(stack_trace_save_tsk);

	if (!save)
		return 0;
	size = save(task, frames, size, 0);
	symbol_put(stack_trace_save_tsk);
	return size;
}

static __always_inline void sieve_fill(struct sieve *sieve, struct task_struct *task)
{
	unsigned long frames[GPULINE_STACK_MAX + SPARE_FRAMES];
	unsigned int i, count = sieve->size + SPARE_FRAMES;

	if (task == current)
		count = stack_trace_save(frames, count, 0);
	else
		count = save_other_task(task, frames, count);

	for (i = 0; i < count && sieve_take(sieve, frames[i]); i++)
		;
}
#endif

bool gpuline_stack_trusted(void)
{
	return !gpuline_stack_fault;
}
EXPORT_SYMBOL_GPL(gpuline_stack_trusted);

noinline unsigned int gpuline_stack_save(unsigned long *store, unsigned int size,
					 unsigned long probe_return)
{
	struct sieve sieve = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
		.anchor = probe_return,
		.patience = MAX_PROBE_FRAMES,
		.reach = STACK_RULE_REACH,
	};

	if (size && probe_return && gpuline_stack_trusted())
		sieve_fill(&sieve, current);
	return sieve.count;
}
EXPORT_SYMBOL_GPL(gpuline_stack_save);

/*
 * The same for a task that is asleep in a lock. It may wake at any moment: the
 * unwinders survive that, and the caller must discard the result.
 *
 * Context: a task, under rcu_read_lock(), since when @task has been seen alive.
 * A stack is freed only after a grace period.
 */
unsigned int gpuline_stack_save_sleeper(struct task_struct *task, unsigned long *store,
					unsigned int size)
{
	struct sieve sieve = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
	};

	if (size && gpuline_stack_trusted())
		sieve_fill(&sieve, task);
	return sieve.count;
}
