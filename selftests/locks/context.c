// SPDX-License-Identifier: GPL-2.0
/* Calls a function on this CPU, in any context. */
#include <linux/interrupt.h>
#include <linux/irq_work.h>
#ifdef CONFIG_X86
#include <asm/cpufeature.h>
#include <asm/nmi.h>
#endif

#include "locks.h"

#define DEEP_CALLS 3

static void (*callback)(void);

static void in_tasklet(struct tasklet_struct *unused)
{
	callback();
}

static void in_irq_work(struct irq_work *unused)
{
	callback();
}

static DECLARE_TASKLET(tasklet, in_tasklet);
static struct irq_work irq_work = IRQ_WORK_INIT_HARD(in_irq_work);

static noinline void call_from_depth(unsigned int calls)
{
	if (calls > 1)
		call_from_depth(calls - 1);
	else
		callback();
	/* Not a tail call. */
	barrier();
}

#ifdef CONFIG_X86
static DEFINE_PER_CPU(bool, nmi_wanted);

static int in_nmi_handler(unsigned int type, struct pt_regs *regs)
{
	if (!this_cpu_xchg(nmi_wanted, false))
		return NMI_DONE;
	callback();
	return NMI_HANDLED;
}

static void call_in_nmi(void)
{
	preempt_disable();
	this_cpu_write(nmi_wanted, true);
	asm volatile("int $2" ::: "memory");
	preempt_enable();
}

static bool has_nmi(void)
{
#ifdef X86_FEATURE_FRED
	/* FRED tells a software interrupt from an NMI. */
	if (cpu_feature_enabled(X86_FEATURE_FRED))
		return false;
#endif
	return true;
}

int locks_context_init(void)
{
	return register_nmi_handler(NMI_LOCAL, in_nmi_handler, 0, KBUILD_MODNAME);
}

void locks_context_exit(void)
{
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
}
#else
static void call_in_nmi(void)
{
}

static bool has_nmi(void)
{
	return false;
}

int locks_context_init(void)
{
	return 0;
}

void locks_context_exit(void)
{
}
#endif

bool locks_context_exists(enum context context)
{
	return context != IN_NMI || has_nmi();
}

/* Context: a thread that is bound to its CPU. Returns when @function has. */
void locks_context_call(enum context context, void (*function)(void))
{
	callback = function;
	switch (context) {
	case IN_DEEP_TASK:
		call_from_depth(DEEP_CALLS);
		break;
	case IN_SOFTIRQ:
		local_bh_disable();
		tasklet_schedule(&tasklet);
		local_bh_enable();
		tasklet_kill(&tasklet);
		break;
	case IN_HARDIRQ:
		irq_work_queue(&irq_work);
		irq_work_sync(&irq_work);
		break;
	case IN_NMI:
		call_in_nmi();
		break;
	default:
		function();
	}
}
