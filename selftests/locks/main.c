// SPDX-License-Identifier: GPL-2.0
/*
 * Contends locks from known functions, for tests. In /sys/kernel/gpuline_locks:
 *
 * scenes	each scene's name, one a line
 * run		write "SCENE CONTEXT ROUNDS HOLD_US"; the writer is the lock's holder.
 *		EOPNOTSUPP if the scene cannot be played in that context here.
 *		Reads as the time that the waiter took, in nanoseconds.
 * convoy	write "THREADS PASSES" to have threads pass the lock of the scene semaphore
 *		round, or with " rtmutex" after that, the lock of that scene. Reads as
 *		the nanoseconds that this took, and then the number and total time
 *		of the waits in take_convoy_many() and take_convoy_few().
 * queue	write "NAME HOLD_US" to play one of the queues in queue.c, or "signal" or
 *		"backoff", in which a waiter is woken by a task that does not unlock
 * wake_up	reads as the least nanoseconds that a wake-up takes which is for no lock
 * blocked	the pid of the waiter while it waits, else 0
 * stretch	write N to make each wait of semaphore_timeout last up to N us, and 0
 *		to stop. Reads as their total in nanoseconds, with none counted
 *		for over 1 ms, and the caller that the stack helper gave this module.
 * nest		write N to fake two spinlock waits in a task, two in a softirq and
 *		then N mutex waits. In each group, a wait is inside the one before it.
 * siglock	write anything to fake a wait for the writer's siglock
 * mislead	write 1 to give waits that time out a false caller, and 0 to stop
 */
#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/sched.h>
#include <linux/semaphore.h>
#include <linux/sysfs.h>
#include <linux/timekeeping.h>

#include "locks.h"

#define MAX_STRETCH_US	1000

static const char * const context_names[CONTEXTS] = {
	[IN_TASK] = "task",
	[IN_DEEP_TASK] = "deep",
	[IN_SOFTIRQ] = "softirq",
	[IN_HARDIRQ] = "hardirq",
	[IN_NMI] = "nmi",
};

static const struct scene * const scene_lists[] = { spinning_scenes, sleeping_scenes };

/* One writer at a time. Not a mutex, so that lockdep sees only the locks under test. */
static struct semaphore turn = __SEMAPHORE_INITIALIZER(turn, 1);
static struct kobject *directory;

static const struct scene *find_scene(const char *name)
{
	const struct scene *scene;
	int i;

	for (i = 0; i < ARRAY_SIZE(scene_lists); i++)
		for (scene = scene_lists[i]; scene->name; scene++)
			if (!strcmp(scene->name, name))
				return scene;
	return NULL;
}

static ssize_t scenes_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct scene *scene;
	int i, length = 0;

	for (i = 0; i < ARRAY_SIZE(scene_lists); i++)
		for (scene = scene_lists[i]; scene->name; scene++)
			length += sysfs_emit_at(buf, length, "%s\n", scene->name);
	return length;
}

static ssize_t run_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu\n", locks_run_ns);
}

static ssize_t run_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			 size_t count)
{
	char scene_name[32], context_name[16];
	unsigned int rounds, hold_us;
	const struct scene *scene;
	int context, err;

	if (sscanf(buf, "%31s %15s %u %u", scene_name, context_name, &rounds, &hold_us) != 4)
		return -EINVAL;
	context = match_string(context_names, CONTEXTS, context_name);
	if (context < 0)
		return context;
	scene = find_scene(scene_name);
	if (!scene)
		return -EOPNOTSUPP;

	if (down_interruptible(&turn))
		return -EINTR;
	err = locks_run(scene, context, rounds, hold_us);
	up(&turn);
	return err ?: count;
}

static ssize_t convoy_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	const struct convoy_result *result = &locks_convoy;

	return sysfs_emit(buf, "%llu %llu %llu %llu %llu\n", result->run_ns, result->many.waits,
			  result->many.wait_ns, result->few.waits, result->few.wait_ns);
}

static ssize_t convoy_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			    size_t count)
{
	unsigned int threads, passes;
	int err;

	if (sscanf(buf, "%u %u", &threads, &passes) != 2 || threads < 2 || threads > MAX_CONVOY)
		return -EINVAL;

	if (down_interruptible(&turn))
		return -EINTR;
	err = locks_convoy_run(threads, passes, strstr(buf, "rtmutex"));
	up(&turn);
	return err ?: count;
}

static ssize_t queue_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			   size_t count)
{
	unsigned int hold_us;
	char name[16];
	int err;

	if (sscanf(buf, "%15s %u", name, &hold_us) != 2)
		return -EINVAL;

	if (down_interruptible(&turn))
		return -EINTR;
	err = locks_queue_run(name, hold_us);
	up(&turn);
	return err ?: count;
}

static ssize_t siglock_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			     size_t count)
{
	locks_fire_siglock();
	return count;
}

/* The task wakes itself, so that no scheduling is counted. */
static ssize_t wake_up_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	u64 least = U64_MAX, start;
	int i;

	for (i = 0; i < 100; i++) {
		start = ktime_get_ns();
		set_current_state(TASK_UNINTERRUPTIBLE);
		wake_up_process(current);
		least = min(least, ktime_get_ns() - start);
	}
	return sysfs_emit(buf, "%llu\n", least);
}

static ssize_t blocked_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%d\n", READ_ONCE(locks_blocked_pid));
}

static ssize_t stretch_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	return sysfs_emit(buf, "%llu %ps\n", locks_stretched_ns, (void *)locks_helper_caller);
}

static ssize_t stretch_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			     size_t count)
{
	unsigned int us;
	int err = 0;

	if (kstrtouint(buf, 0, &us) || us > MAX_STRETCH_US)
		return -EINVAL;

	if (down_interruptible(&turn))
		return -EINTR;
	if (us)
		err = locks_probe_attach(us);
	else
		locks_probe_detach();
	up(&turn);
	return err ?: count;
}

static ssize_t nest_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			  size_t count)
{
	unsigned int depth;

	if (kstrtouint(buf, 0, &depth) || depth > MAX_NESTING)
		return -EINVAL;

	if (down_interruptible(&turn))
		return -EINTR;
	migrate_disable();
	locks_context_call(IN_TASK, locks_fire_irq_tail);
	locks_context_call(IN_SOFTIRQ, locks_fire_irq_tail);
	migrate_enable();
	locks_fire_nested(depth);
	up(&turn);
	return count;
}

static ssize_t mislead_store(struct kobject *kobj, struct kobj_attribute *attr, const char *buf,
			     size_t count)
{
	bool on;
	int err;

	if (kstrtobool(buf, &on))
		return -EINVAL;

	if (down_interruptible(&turn))
		return -EINTR;
	err = locks_mislead(on);
	up(&turn);
	return err ?: count;
}

static struct kobj_attribute scenes_attr = __ATTR_RO(scenes);
static struct kobj_attribute run_attr = __ATTR_RW(run);
static struct kobj_attribute convoy_attr = __ATTR_RW(convoy);
static struct kobj_attribute queue_attr = __ATTR_WO(queue);
static struct kobj_attribute siglock_attr = __ATTR_WO(siglock);
static struct kobj_attribute wake_up_attr = __ATTR_RO(wake_up);
static struct kobj_attribute blocked_attr = __ATTR_RO(blocked);
static struct kobj_attribute stretch_attr = __ATTR_RW(stretch);
static struct kobj_attribute nest_attr = __ATTR_WO(nest);
static struct kobj_attribute mislead_attr = __ATTR_WO(mislead);

static struct attribute *attrs[] = {
	&scenes_attr.attr,
	&run_attr.attr,
	&convoy_attr.attr,
	&queue_attr.attr,
	&siglock_attr.attr,
	&wake_up_attr.attr,
	&blocked_attr.attr,
	&stretch_attr.attr,
	&nest_attr.attr,
	&mislead_attr.attr,
	NULL
};

static const struct attribute_group group = {
	.attrs = attrs,
};

static int __init locks_init(void)
{
	int err;

	err = locks_probe_init() ?: locks_queue_init();
	if (err)
		return err;
	err = locks_context_init();
	if (err)
		goto exit_queue;

	directory = kobject_create_and_add(KBUILD_MODNAME, kernel_kobj);
	err = directory ? sysfs_create_group(directory, &group) : -ENOMEM;
	if (!err)
		return 0;

	kobject_put(directory);
	locks_context_exit();
exit_queue:
	locks_queue_exit();
	return err;
}
module_init(locks_init);

static void __exit locks_exit(void)
{
	sysfs_remove_group(directory, &group);
	kobject_put(directory);
	locks_probe_detach();
	locks_mislead(false);
	locks_context_exit();
	locks_queue_exit();
}
module_exit(locks_exit);

MODULE_DESCRIPTION("Contends locks from known functions, to test gpuline");
MODULE_LICENSE("GPL");
