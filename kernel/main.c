// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading, and /sys/kernel/gpuline. */
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/sysfs.h>
#include <linux/tracepoint.h>

#include "display.h"
#include "event.h"
#include "lock.h"
#include "scheduler.h"
#include "stack.h"
#include "work.h"

static struct kobject *gpuline_kobj;

static ssize_t abi_version_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", GPULINE_ABI_VERSION);
}

static struct kobj_attribute abi_version_attr = __ATTR_RO(abi_version);

static struct attribute *main_attrs[] = {
	&abi_version_attr.attr,
	NULL
};

static const struct attribute_group main_group = {
	.attrs = main_attrs,
};

static const struct attribute_group *gpuline_groups[] = {
	&main_group,
	&gpuline_sched_group,
	&gpuline_display_group,
	&gpuline_lock_group,
	&gpuline_stack_group,
	NULL
};

static int __init sysfs_add(void)
{
	int err;

	gpuline_kobj = kobject_create_and_add("gpuline", kernel_kobj);
	if (!gpuline_kobj)
		return -ENOMEM;

	err = sysfs_create_groups(gpuline_kobj, gpuline_groups);
	if (err)
		kobject_put(gpuline_kobj);
	return err;
}

static void sysfs_remove(void)
{
	/* Releasing the kobject would remove them too, but that can be deferred. */
	sysfs_remove_groups(gpuline_kobj, gpuline_groups);
	kobject_del(gpuline_kobj);
	kobject_put(gpuline_kobj);
}

static int __init gpuline_init(void)
{
	int err;

	gpuline_event_init();

	err = gpuline_stack_init();
	if (err)
		return err;

	err = gpuline_work_init();
	if (err)
		goto exit_stack;

	err = gpuline_sched_init();
	if (err)
		goto exit_work;

	err = gpuline_display_init();
	if (err)
		goto exit_sched;

	err = gpuline_lock_init();
	if (err)
		goto exit_display;

	err = sysfs_add();
	if (err)
		goto exit_lock;
	return 0;

exit_lock:
	gpuline_lock_exit();
exit_display:
	gpuline_display_exit();
exit_sched:
	gpuline_sched_exit();
exit_work:
	gpuline_work_exit();
exit_stack:
	tracepoint_synchronize_unregister();
	gpuline_stack_exit();
	return err;
}
module_init(gpuline_init);

static void __exit gpuline_exit(void)
{
	sysfs_remove();
	gpuline_lock_exit();
	gpuline_display_exit();
	gpuline_sched_exit();
	gpuline_work_exit();

	/* Wait for running probes before their code and data are freed. */
	tracepoint_synchronize_unregister();
	gpuline_stack_exit();
}
module_exit(gpuline_exit);

MODULE_DESCRIPTION("Stable trace events for GPU jobs, page flips and lock waits");
MODULE_LICENSE("GPL");
