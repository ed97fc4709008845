// SPDX-License-Identifier: GPL-2.0
/*
 * Runs work items that are not commits. Writing N to the parameter "batches" runs
 * N thousand of them, and "batch_ns" then holds the least time that a thousand took.
 */
#include <linux/ktime.h>
#include <linux/module.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#define BATCH 1000

static unsigned long batch_ns;
module_param(batch_ns, ulong, 0444);

/* It has the name of the KMS helper's work function, for which gpuline must not take it. */
static void commit_work(struct work_struct *work)
{
}

/* The worker cannot start before all are queued, so each batch does the same work. */
static void run_batch(struct workqueue_struct *wq, struct work_struct *works)
{
	unsigned int i;

	preempt_disable();
	for (i = 0; i < BATCH; i++) {
		INIT_WORK(&works[i], commit_work);
		queue_work(wq, &works[i]);
	}
	preempt_enable();
	flush_workqueue(wq);
}

static int run_batches(const char *text, const struct kernel_param *param)
{
	struct workqueue_struct *wq;
	struct work_struct *works;
	unsigned int count, i;
	u64 start;

	if (kstrtouint(text, 10, &count) || !count)
		return -EINVAL;

	works = kvcalloc(BATCH, sizeof(*works), GFP_KERNEL);
	wq = works ? alloc_ordered_workqueue(KBUILD_MODNAME, 0) : NULL;
	if (!wq) {
		kvfree(works);
		return -ENOMEM;
	}

	batch_ns = ULONG_MAX;
	for (i = 0; i < count; i++) {
		start = ktime_get_ns();
		run_batch(wq, works);
		batch_ns = min_t(u64, batch_ns, ktime_get_ns() - start);
	}

	destroy_workqueue(wq);
	kvfree(works);
	return 0;
}

static const struct kernel_param_ops batches_ops = {
	.set = run_batches,
};
module_param_cb(batches, &batches_ops, NULL, 0200);

MODULE_DESCRIPTION("Work items for gpuline's tests");
MODULE_LICENSE("GPL");
