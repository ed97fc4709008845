// SPDX-License-Identifier: GPL-2.0
/* At load, makes a wait with a known caller and checks that the stack helper names it. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kobject.h>
#include <linux/printk.h>
#include <linux/semaphore.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>

#include "attach.h"
#include "stack.h"

/* Why the helper cannot be trusted, or NULL. */
const char *gpuline_stack_fault __ro_after_init;

#define TRIAL_FRAMES 2

struct trial {
	struct semaphore semaphore;
	unsigned long frames[TRIAL_FRAMES];
	unsigned int count;
};

static notrace void trial_probe(void *data, void *lock, int ret)
{
	const struct gpuline_stack_origin origin = GPULINE_STACK_ORIGIN();
	struct trial *trial = data;

	/* The semaphore's own spinlock has the same address, but nobody else takes it. */
	if (lock == &trial->semaphore)
		trial->count = gpuline_stack_save(trial->frames, TRIAL_FRAMES, &origin);
}

static notrace void idle_probe(void *data, void *lock, int ret)
{
}

/* If the second frame is where this returns to, the first is this function. */
static noinline notrace bool trial_run(struct trial *trial)
{
	trial->count = 0;
	return down_timeout(&trial->semaphore, 0) == -ETIME &&
	       trial->count == TRIAL_FRAMES && trial->frames[1] == _RET_IP_;
}

/* One probe is called from the lock's code directly, and two through an iterator. */
static const char *__init try_probes(struct tracepoint *tracepoint)
{
	const char *fault = NULL;
	struct trial trial;

	/* Taken for good, so that asking for it is a wait that fails at once. */
	sema_init(&trial.semaphore, 1);
	down(&trial.semaphore);
	if (tracepoint_probe_register(tracepoint, trial_probe, &trial))
		return "cannot attach to contention_end";

	if (!trial_run(&trial)) {
		fault = "the unwinder did not find a known caller";
	} else if (tracepoint_probe_register(tracepoint, idle_probe, NULL)) {
		fault = "cannot attach to contention_end";
	} else {
		if (!trial_run(&trial))
			fault = "the unwinder did not find a known caller past a second probe";
		tracepoint_probe_unregister(tracepoint, idle_probe, NULL);
	}

	tracepoint_probe_unregister(tracepoint, trial_probe, &trial);
	tracepoint_synchronize_unregister();
	return fault;
}

/* A helper that fails its self-test is no error: the events then have no stacks. */
int __init gpuline_stack_init(void)
{
	struct tracepoint *tracepoint = gpuline_find_tracepoint(NULL, "contention_end");
	int err = gpuline_text_init();

	if (err == -ENOMEM) {
		gpuline_text_exit();
		return err;
	}

	if (!tracepoint)
		gpuline_stack_fault = "the kernel has no contention_end tracepoint";
	else if (err)
		gpuline_stack_fault = "cannot find .sched.text";
	else
		gpuline_stack_fault = try_probes(tracepoint);

	if (gpuline_stack_fault)
		pr_warn("lock waits will have no caller or stack: %s\n", gpuline_stack_fault);
	return 0;
}

/* No probe that uses the helper may be running. */
void gpuline_stack_exit(void)
{
	gpuline_text_exit();
}

static ssize_t stack_helper_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	if (gpuline_stack_fault)
		return sysfs_emit(buf, "untrusted: %s\n", gpuline_stack_fault);
	return sysfs_emit(buf, "ok\n");
}

static struct kobj_attribute stack_helper_attr = __ATTR_RO(stack_helper);

static struct attribute *stack_attrs[] = {
	&stack_helper_attr.attr,
	NULL
};

const struct attribute_group gpuline_stack_group = {
	.attrs = stack_attrs,
};
