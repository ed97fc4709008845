// SPDX-License-Identifier: GPL-2.0
/* Captures a stack without its tracing and locking frames; stack_rule.h has the rule. */
#include <linux/export.h>
#include <linux/minmax.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/spinlock.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86_64
#include <asm/unwind.h>
#endif

#include "stack.h"
#include "stack_rule.h"

/* Room for the frames that are dropped. If there are more, the result is shorter. */
#define SPARE_FRAMES 20

/* How many frames from sched_waking on are searched for an unlock; a percpu-rwsem's is the 9th. */
#define UNLOCK_REACH 10

/* Is given frames one at a time, innermost first, and keeps those from the caller on. */
struct stack_filter {
	unsigned long *store;
	unsigned int size;
	unsigned int count;
	unsigned int reach;	/* how many more frames are searched for a lock section */
	bool of_release;	/* then @reach is for an unlock function */
	bool unlocking;		/* the outermost locking frame so far is such a function */
};

/*
 * The frames of the wake-up come first, then those of the lock. The last of these must be an
 * unlock function: on PREEMPT_RT, down_read() also unlocks an rtmutex and wakes its waiter.
 */
static bool filter_add_release(struct stack_filter *filter, unsigned long ip)
{
	if (!filter->count && gpuline_text_is_unlock(ip)) {
		filter->unlocking = true;
		filter->reach = 0;
		return true;
	}
	if (filter->reach)
		return --filter->reach;
	if (!filter->count && gpuline_text_is_locking_frame(ip)) {
		filter->unlocking = false;
		return true;
	}

	filter->store[filter->count++] = ip;
	return filter->unlocking && filter->count < filter->size;
}

/* Return: whether the filter needs another frame. */
static bool filter_add(struct stack_filter *filter, unsigned long ip)
{
	if (filter->of_release)
		return filter_add_release(filter, ip);

	if (filter->reach) {
		filter->reach--;
		if (gpuline_text_in_lock_section(ip)) {
			filter->reach = 0;
			filter->count = 0;
		}
	}

	if (!filter->count && gpuline_text_is_locking_frame(ip))
		return true;
	if (filter->count < filter->size)
		filter->store[filter->count++] = ip;
	return filter->count < filter->size || filter->reach;
}

static void filter_add_all(struct stack_filter *filter, const unsigned long *frames,
			   unsigned int count)
{
	while (count-- && filter_add(filter, *frames++))
		;
}

/* The stack of a task that was preempted begins with the interrupt, and is of no use. */
static bool is_asleep(const struct task_struct *task)
{
	if (READ_ONCE(task->on_rq))
		return false;
#ifdef CONFIG_SMP
	/* A task leaves its run queue before its CPU. Pairs with the barriers in __schedule(). */
	smp_rmb();
	if (READ_ONCE(task->on_cpu))
		return false;
#endif
	return true;
}

#ifdef CONFIG_X86_64
/* Return: 0 if the frame is not in the kernel. */
static unsigned long frame_address(struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	/*
	 * Checking the address is a third of the cost of a module's frame. Only a
	 * frame that ORC guessed, or that comes from saved registers, needs the check.
	 */
	if (!state->error && !state->regs)
		return state->ip;
#endif
	return unwind_get_return_address(state);
}

/*
 * Each ORC frame is expensive, and the contended lock is held meanwhile. Unlike
 * stack_trace_save(), this can start past the probe and stop at the last frame needed.
 */
static void unwind(struct stack_filter *filter, struct task_struct *task, struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long ip;

	for (unwind_start(&state, task, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		ip = frame_address(&state);
		if (!ip || !filter_add(filter, ip))
			break;
	}
}

static void unwind_from_probe(struct stack_filter *filter,
			      const struct gpuline_stack_origin *origin)
{
	struct pt_regs regs = { .ip = origin->ip, .sp = origin->sp, .bp = origin->fp };

	/* The unwinder begins with the frame after that of the registers. */
	if (filter_add(filter, origin->ip))
		unwind(filter, current, &regs);
}

/*
 * A module cannot pin a stack itself, since put_task_stack() is not exported. But a
 * sleeping task cannot be woken while its pi_lock is held, so it cannot exit and free
 * its stack. get_wchan() keeps a task asleep in the same way.
 */
static void unwind_kept_asleep(struct stack_filter *filter, struct task_struct *task)
{
	unsigned int state;

	raw_spin_lock_irq(&task->pi_lock);
	state = READ_ONCE(task->__state);
	/* Read on_rq after the state. Pairs with the barrier in __schedule(). */
	smp_rmb();
	/* A task that is already being woken can still be off its run queue. */
	if (state != TASK_RUNNING && state != TASK_WAKING && is_asleep(task)) {
		/* A task sets exit_state before it leaves its CPU for the last time. */
		smp_rmb();
		if (!READ_ONCE(task->exit_state))
			unwind(filter, task, NULL);
	}
	raw_spin_unlock_irq(&task->pi_lock);
}
#else
static void unwind_from_probe(struct stack_filter *filter,
			      const struct gpuline_stack_origin *origin)
{
	unsigned long frames[GPULINE_STACK_MAX + SPARE_FRAMES];
	unsigned int count = stack_trace_save(frames, filter->size + SPARE_FRAMES, 0), first = 0;

	while (first < count && frames[first] != origin->ip)
		first++;
	filter_add_all(filter, frames + first, count - first);
}

/* Other architectures do not export their unwinders. */
static void unwind_kept_asleep(struct stack_filter *filter, struct task_struct *task)
{
}
#endif

static void unwind_sleeper(struct stack_filter *filter, struct task_struct *task)
{
	/* This pins the stack while it reads it. Older kernels do not export it. */
	typeof(stack_trace_save_tsk) *save = symbol_get(stack_trace_save_tsk);
	unsigned long frames[GPULINE_STACK_MAX + SPARE_FRAMES];

	if (!save) {
		unwind_kept_asleep(filter, task);
		return;
	}

	filter_add_all(filter, frames, save(task, frames, filter->size + SPARE_FRAMES, 0));
	symbol_put(stack_trace_save_tsk);
}

bool gpuline_stack_trusted(void)
{
	return !gpuline_stack_fault;
}
EXPORT_SYMBOL_GPL(gpuline_stack_trusted);

unsigned int gpuline_stack_save(unsigned long *store, unsigned int size,
				const struct gpuline_stack_origin *origin)
{
	struct stack_filter filter = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
		.reach = STACK_RULE_REACH,
	};

	if (size && gpuline_stack_trusted())
		unwind_from_probe(&filter, origin);
	return filter.count;
}
EXPORT_SYMBOL_GPL(gpuline_stack_save);

/*
 * Like gpuline_stack_save(), from a probe on sched_waking, for the code that released a lock.
 *
 * Return: the number of frames, or -ENOENT unless the stack shows an unlock.
 */
int gpuline_stack_save_release(unsigned long *store, unsigned int size,
			       const struct gpuline_stack_origin *origin)
{
	struct stack_filter filter = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
		.reach = UNLOCK_REACH,
		.of_release = true,
	};

	if (size && gpuline_stack_trusted())
		unwind_from_probe(&filter, origin);
	return filter.unlocking ? (int)filter.count : -ENOENT;
}

/*
 * Like gpuline_stack_save(), for another task that is asleep in a lock.
 *
 * Context: a task with interrupts on, and @task kept by RCU or a reference.
 * Return: the number of frames, which is 0 unless @task slept throughout.
 */
unsigned int gpuline_stack_save_sleeper(struct task_struct *task, unsigned long *store,
					unsigned int size)
{
	unsigned long switches = READ_ONCE(task->nvcsw);
	struct stack_filter filter = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
	};

	if (!size || !gpuline_stack_trusted() || !is_asleep(task))
		return 0;

	unwind_sleeper(&filter, task);
	/* If it ran meanwhile, it is either still runnable or has gone to sleep again. */
	smp_rmb();
	return is_asleep(task) && READ_ONCE(task->nvcsw) == switches ? filter.count : 0;
}
