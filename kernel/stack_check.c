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

/* This says why the helper cannot be trusted, or is NULL. */
const char *gpuline_stack_fault __ro_after_init;

#define TEST_FRAMES 2

struct self_test {
	struct semaphore semaphore;
	unsigned long frames[TEST_FRAMES];
	unsigned int count;
};

static notrace void test_probe(void *data, void *lock, int ret)
{
	const struct gpuline_stack_origin origin = GPULINE_STACK_ORIGIN();
	struct self_test *test = data;

	/* The semaphore's own spinlock has the same address, but nobody else takes it. */
	if (lock == &test->semaphore)
		test->count = gpuline_stack_save(test->frames, TEST_FRAMES, &origin);
}

static notrace void empty_probe(void *data, void *lock, int ret)
{
}

/* The first frame must be this function. It is if the second is this function's caller. */
static noinline notrace bool test_run(struct self_test *test)
{
	test->count = 0;
	return down_timeout(&test->semaphore, 0) == -ETIME &&
	       test->count == TEST_FRAMES && test->frames[1] == _RET_IP_;
}

/* The kernel calls a single probe directly, and two through an iterator, so test both. */
static const char *__init run_self_test(struct tracepoint *tracepoint)
{
	const char *fault = NULL;
	struct self_test test;

	/* The semaphore is never released, so down_timeout() waits and fails at once. */
	sema_init(&test.semaphore, 1);
	down(&test.semaphore);
	if (tracepoint_probe_register(tracepoint, test_probe, &test))
		return "cannot attach to contention_end";

	if (!test_run(&test)) {
		fault = "the unwinder did not find a known caller";
	} else if (tracepoint_probe_register(tracepoint, empty_probe, NULL)) {
		fault = "cannot attach to contention_end";
	} else {
		if (!test_run(&test))
			fault = "the unwinder did not find a known caller past a second probe";
		tracepoint_probe_unregister(tracepoint, empty_probe, NULL);
	}

	tracepoint_probe_unregister(tracepoint, test_probe, &test);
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
		gpuline_stack_fault = run_self_test(tracepoint);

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
