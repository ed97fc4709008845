// SPDX-License-Identifier: GPL-2.0
/* Captures a stack without its tracing and locking frames; stack_rule.h has the rule. */
#include <linux/export.h>
#include <linux/minmax.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/stacktrace.h>
#ifdef CONFIG_X86_64
#include <asm/unwind.h>
#endif

#include "stack.h"
#include "stack_rule.h"

/* Takes frames one at a time, innermost first, and keeps those from the caller on. */
struct sieve {
	unsigned long *store;
	unsigned int size;
	unsigned int count;
	unsigned int reach;	/* frames left to find the locking code in */
};

/* Returns whether it wants another frame. */
static bool sieve_take(struct sieve *sieve, unsigned long ip)
{
	if (sieve->reach) {
		sieve->reach--;
		if (gpuline_text_in_lock_section(ip)) {
			sieve->reach = 0;
			sieve->count = 0;
		}
	}

	if (!sieve->count && gpuline_text_is_locking_frame(ip))
		return true;
	if (sieve->count < sieve->size)
		sieve->store[sieve->count++] = ip;
	return sieve->count < sieve->size || sieve->reach;
}

#ifdef CONFIG_X86_64
/* 0 if the frame is not the kernel's. */
static unsigned long frame_address(struct unwind_state *state)
{
#ifdef CONFIG_UNWINDER_ORC
	/* The check is a third of a module frame's cost; only a guess or an entry needs it. */
	if (!state->error && !state->regs)
		return state->ip;
#endif
	return unwind_get_return_address(state);
}

/*
 * ORC frames are dear, a module's above all, and are paid for with the lock held.
 * Driving the unwinder here lets it start past the probe and stop at the last
 * frame that is wanted. It also works on kernels that keep stack_trace_save_tsk()
 * to themselves.
 */
static void sieve_unwind(struct sieve *sieve, struct task_struct *task, struct pt_regs *regs)
{
	struct unwind_state state;
	unsigned long ip;

	for (unwind_start(&state, task, regs, NULL); !unwind_done(&state);
	     unwind_next_frame(&state)) {
		ip = frame_address(&state);
		if (!ip || !sieve_take(sieve, ip))
			break;
	}
}

static void sieve_fill_from_probe(struct sieve *sieve, const struct gpuline_stack_origin *origin)
{
	struct pt_regs regs = { .ip = origin->ip, .sp = origin->sp, .bp = origin->fp };

	/* The unwinder begins with the frame after that of the registers. */
	if (sieve_take(sieve, origin->ip))
		sieve_unwind(sieve, current, &regs);
}

static void sieve_fill_from_sleeper(struct sieve *sieve, struct task_struct *task)
{
	/*
	 * A module cannot pin a stack. But that of a task which has yet to exit is
	 * unmapped only after a grace period, or after a CPU has gone offline, and
	 * this holds off both.
	 */
	preempt_disable();
	if (!READ_ONCE(task->exit_state))
		sieve_unwind(sieve, task, NULL);
	preempt_enable();
}
#else
/* Room for the frames that are dropped. A longer run of them shortens the result. */
#define SPARE_FRAMES 20

static void sieve_take_all(struct sieve *sieve, const unsigned long *frames, unsigned int count)
{
	while (count-- && sieve_take(sieve, *frames++))
		;
}

static void sieve_fill_from_probe(struct sieve *sieve, const struct gpuline_stack_origin *origin)
{
	unsigned long frames[GPULINE_STACK_MAX + SPARE_FRAMES];
	unsigned int count = stack_trace_save(frames, sieve->size + SPARE_FRAMES, 0), first = 0;

	while (first < count && frames[first] != origin->ip)
		first++;
	sieve_take_all(sieve, frames + first, count - first);
}

static void sieve_fill_from_sleeper(struct sieve *sieve, struct task_struct *task)
{
	/* Older kernels do not export it. */
	typeof(stack_trace_save_tsk) *save = symbol_get(stack_trace_save_tsk);
	unsigned long frames[GPULINE_STACK_MAX + SPARE_FRAMES];

	if (!save)
		return;
	sieve_take_all(sieve, frames, save(task, frames, sieve->size + SPARE_FRAMES, 0));
	symbol_put(stack_trace_save_tsk);
}
#endif

bool gpuline_stack_trusted(void)
{
	return !gpuline_stack_fault;
}
EXPORT_SYMBOL_GPL(gpuline_stack_trusted);

unsigned int gpuline_stack_save(unsigned long *store, unsigned int size,
				const struct gpuline_stack_origin *origin)
{
	struct sieve sieve = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
		.reach = STACK_RULE_REACH,
	};

	if (size && gpuline_stack_trusted())
		sieve_fill_from_probe(&sieve, origin);
	return sieve.count;
}
EXPORT_SYMBOL_GPL(gpuline_stack_save);

/*
 * The same for a task that is asleep in a lock. It may wake at any moment: the
 * unwinders survive that, and the caller must discard the result.
 *
 * Context: a task, with @task kept by RCU or a reference.
 */
unsigned int gpuline_stack_save_sleeper(struct task_struct *task, unsigned long *store,
					unsigned int size)
{
	struct sieve sieve = {
		.store = store,
		.size = min_t(unsigned int, size, GPULINE_STACK_MAX),
	};

	if (size && gpuline_stack_trusted())
		sieve_fill_from_sleeper(&sieve, task);
	return sieve.count;
}
