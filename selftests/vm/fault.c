// SPDX-License-Identifier: GPL-2.0
/*
 * Commits the bug that its parameter names, to prove that a guest notices.
 * Only selftests/slow/vm.sh builds it.
 */
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/slab.h>
#include <linux/string.h>

static char *bug = "";
module_param(bug, charp, 0);

static DEFINE_MUTEX(first);
static DEFINE_MUTEX(second);

static void lock_both(struct mutex *outer, struct mutex *inner)
{
	mutex_lock(outer);
	mutex_lock(inner);
	mutex_unlock(inner);
	mutex_unlock(outer);
}

static int __init fault_init(void)
{
	int *pointer = NULL;
	int width = 32;

	if (!strcmp(bug, "kasan")) {
		pointer = kzalloc(sizeof(*pointer), GFP_KERNEL);
		kfree(pointer);
	}
	OPTIMIZER_HIDE_VAR(pointer);
	OPTIMIZER_HIDE_VAR(width);

	WARN_ON(!strcmp(bug, "warn"));
	if (!strcmp(bug, "oops") || !strcmp(bug, "kasan"))
		pr_info("%d\n", *pointer);
	if (!strcmp(bug, "ubsan"))
		pr_info("%d\n", 1 << width);
	if (!strcmp(bug, "lockdep")) {
		lock_both(&first, &second);
		lock_both(&second, &first);
	}
	return 0;
}
module_init(fault_init);

MODULE_DESCRIPTION("Deliberate bugs, to test gpuline's guests");
MODULE_LICENSE("GPL");
