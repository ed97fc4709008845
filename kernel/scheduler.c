// SPDX-License-Identifier: GPL-2.0
/*
 * Follows the DRM scheduler as it is loaded and unloaded, without pinning it.
 *
 * The state here changes only in the tracepoint module notifier, which the
 * kernel serialises, or while the notifier is not registered.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kobject.h>
#include <linux/notifier.h>

#include "attach.h"
#include "compat.h"
#include "job.h"
#include "layout.h"
#include "sched_code.h"
#include "scheduler.h"
#include "work.h"

static bool watching;
/* NULL for a scheduler that is built into the kernel. */
static const struct module *watched_module;
static unsigned int refused_count;

/* Return: the tracepoint that makes @mod a scheduler, or NULL if it is none. */
static struct tracepoint *sched_tracepoint(const struct module *mod)
{
	static const struct gpuline_probe queue = { COMPAT_SCHED_QUEUE };

	return gpuline_probe_find(&queue, mod);
}

static bool watch(const struct module *mod)
{
	unsigned long anchor = (unsigned long)sched_tracepoint(mod)->iterator;

	if (!gpuline_layout_matches(mod, GPULINE_SCHED_CRC))
		return false;

	if (watching) {
		pr_err("only one DRM scheduler can be traced at a time\n");
		return false;
	}

	if (!gpuline_sched_code_find(mod, anchor) || gpuline_job_hooks_add(mod)) {
		gpuline_sched_code_forget();
		return false;
	}
	gpuline_work_watch(GPULINE_WORK_TIMEOUT, gpuline_sched_code.timedout);
	watched_module = mod;
	WRITE_ONCE(watching, true);
	return true;
}

static void unwatch(void)
{
	gpuline_work_unwatch(GPULINE_WORK_TIMEOUT);
	gpuline_job_hooks_remove();
	gpuline_sched_code_forget();
	watched_module = NULL;
	WRITE_ONCE(watching, false);
}

static void sched_coming(const struct module *mod)
{
	if (watch(mod))
		return;

	pr_err("refusing %s: its jobs will not be traced\n",
	       mod ? mod->name : "the built-in DRM scheduler");
	WRITE_ONCE(refused_count, refused_count + 1);
}

static void sched_going(const struct module *mod)
{
	if (watching && mod == watched_module)
		unwatch();
	else
		WRITE_ONCE(refused_count, refused_count - 1);
}

static int module_notify(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *mod = ((struct tp_module *)data)->mod;

	if (!sched_tracepoint(mod))
		return NOTIFY_DONE;

	if (state == MODULE_STATE_COMING)
		sched_coming(mod);
	else if (state == MODULE_STATE_GOING)
		sched_going(mod);
	return NOTIFY_OK;
}

/* Registering and unregistering this replay COMING and GOING for the loaded modules. */
static struct notifier_block module_notifier = {
	.notifier_call = module_notify,
};

static ssize_t scheduler_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	if (READ_ONCE(refused_count))
		return sysfs_emit(buf, "refused\n");
	return sysfs_emit(buf, "%s\n", READ_ONCE(watching) ? "ready" : "absent");
}

static struct kobj_attribute scheduler_attr = __ATTR_RO(scheduler);

static struct attribute *sched_attrs[] = {
	&scheduler_attr.attr,
	NULL
};

const struct attribute_group gpuline_sched_group = {
	.attrs = sched_attrs,
};

int __init gpuline_sched_init(void)
{
	int err;

	if (sched_tracepoint(NULL)) {
		sched_coming(NULL);
	} else if (IS_BUILTIN(CONFIG_DRM_SCHED)) {
		pr_err("the kernel lacks the tracepoint drm_sched_job_queue\n");
		return -ENOENT;
	} else if (!IS_ENABLED(CONFIG_DRM_SCHED)) {
		pr_notice("the kernel lacks CONFIG_DRM_SCHED: only drivers that call gpuline will have job events\n");
	}

	err = register_tracepoint_module_notifier(&module_notifier);
	if (err && watching)
		unwatch();
	return err;
}

void gpuline_sched_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	if (watching)
		unwatch();
}
