// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the work functions of nonblocking commits, and follows their modules as
 * they are loaded and unloaded, without pinning them.
 *
 * The functions are static, so they are looked up by name. That is done ahead of
 * time, because a probe must recognise the very first commit and cannot search.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/kobject.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/notifier.h>
#include <drm/drm_atomic_helper.h>

#include "display.h"
#include "layout.h"
#include "symbol.h"
#include "work.h"

enum committer_state {
	COMMITTER_ABSENT,
	COMMITTER_READY,
	COMMITTER_REFUSED,
};

/* Every atomic driver that is not listed here commits through the helper. */
static const struct {
	const char *module;
	const char *function;
	bool builtin;
	/* The module can be built without its display code. */
	bool optional;
} committers[GPULINE_WORK_COMMIT_KINDS] = {
	[GPULINE_WORK_HELPER_COMMIT] = {
		"drm_kms_helper", "commit_work", IS_BUILTIN(CONFIG_DRM_KMS_HELPER),
	},
	[GPULINE_WORK_I915_COMMIT] = {
		"i915", "intel_atomic_commit_work", IS_BUILTIN(CONFIG_DRM_I915),
	},
	[GPULINE_WORK_XE_COMMIT] = {
		"xe", "intel_atomic_commit_work",
		IS_BUILTIN(CONFIG_DRM_XE) && IS_ENABLED(CONFIG_DRM_XE_DISPLAY),
		.optional = !IS_ENABLED(CONFIG_DRM_XE_DISPLAY),
	},
	[GPULINE_WORK_NOUVEAU_COMMIT] = {
		"nouveau", "nv50_disp_atomic_commit_work", IS_BUILTIN(CONFIG_DRM_NOUVEAU),
	},
};

/* Protects the two below, and nests inside the module notifier's lock. */
static DEFINE_MUTEX(display_lock);
static enum committer_state states[GPULINE_WORK_COMMIT_KINDS];
static bool exiting;

/*
 * Finds a loaded module through /sys/module, since find_module() is not exported.
 * The reference to its kobject keeps its memory, and does not make rmmod fail.
 * Return: the module, for module_release(), or NULL.
 */
static struct module *module_lookup(const char *name)
{
	struct kobject *kobj = kset_find_obj(THIS_MODULE->mkobj.kobj.kset, name);
	struct module *mod = kobj ? container_of(kobj, struct module_kobject, kobj)->mod : NULL;

	/* Built-in code has a directory too, if it has parameters. */
	if (!mod)
		kobject_put(kobj);
	return mod;
}

static void module_release(struct module *mod)
{
	kobject_put(&mod->mkobj.kobj);
}

/* A driver shares the atomic state with the DRM core, so the core's layout is the driver's. */
static bool drm_layout_matches(void)
{
	struct module *drm;
	bool matches;

	if (IS_BUILTIN(CONFIG_DRM))
		return true;

	drm = module_lookup("drm");
	if (!drm) {
		pr_err("the module drm is not loaded\n");
		return false;
	}
	matches = gpuline_layout_matches(drm, GPULINE_ATOMIC_CRC) &&
		  gpuline_layout_matches(drm, GPULINE_VBLANK_CRC);
	module_release(drm);
	return matches;
}

/* @func is the address of the committer's work function, or 0 if it was not found. */
static void watch(enum gpuline_work_kind kind, unsigned long func)
{
	const char *name = committers[kind].module;

	lockdep_assert_held(&display_lock);

	if (!func && committers[kind].optional)
		return;

	if (func && drm_layout_matches()) {
		gpuline_work_watch(kind, func);
		states[kind] = COMMITTER_READY;
		return;
	}

	if (!func)
		pr_err("%s lacks the function %s()\n", name, committers[kind].function);
	pr_err("refusing %s: its flips will not be traced\n", name);
	states[kind] = COMMITTER_REFUSED;
}

static void watch_module(enum gpuline_work_kind kind, const struct module *mod)
{
	if (states[kind] == COMMITTER_ABSENT && !exiting)
		watch(kind, gpuline_module_function(mod, committers[kind].function));
}

static void unwatch(enum gpuline_work_kind kind)
{
	if (states[kind] == COMMITTER_READY)
		gpuline_work_unwatch(kind);
	states[kind] = COMMITTER_ABSENT;
}

/*
 * A module enters sysfs some time after MODULE_STATE_COMING. If gpuline is loaded in
 * between, it first learns of that module from MODULE_STATE_LIVE.
 */
static int module_notify(struct notifier_block *nb, unsigned long state, void *data)
{
	const struct module *mod = data;
	unsigned int i;

	mutex_lock(&display_lock);
	for (i = 0; i < ARRAY_SIZE(committers); i++) {
		if (committers[i].builtin || strcmp(mod->name, committers[i].module))
			continue;
		if (state == MODULE_STATE_GOING)
			unwatch(i);
		else
			watch_module(i, mod);
	}
	mutex_unlock(&display_lock);
	return NOTIFY_DONE;
}

static struct notifier_block module_notifier = {
	.notifier_call = module_notify,
};

/* A built-in driver selects the helper, and is linked after it. */
static unsigned long __init find_builtin(enum gpuline_work_kind kind)
{
	struct gpuline_function function = { committers[kind].function };
	unsigned long anchor;

	if (!IS_BUILTIN(CONFIG_DRM_KMS_HELPER))
		return 0;

	anchor = (unsigned long)drm_atomic_helper_commit;
	if (kind != GPULINE_WORK_HELPER_COMMIT)
		return gpuline_function_after(anchor, function.name);

	gpuline_symbols_near(NULL, anchor, &function, 1);
	return function.addr;
}

static void __init watch_if_loaded(enum gpuline_work_kind kind)
{
	struct module *mod = module_lookup(committers[kind].module);

	if (!mod)
		return;

	/* If it is not going yet, its MODULE_STATE_GOING will wait for display_lock. */
	if (module_is_live(mod))
		watch_module(kind, mod);
	module_release(mod);
}

static ssize_t display_show(struct kobject *kobj, struct kobj_attribute *attr, char *buf)
{
	static const char *const names[] = {
		[COMMITTER_ABSENT] = "absent",
		[COMMITTER_READY] = "ready",
		[COMMITTER_REFUSED] = "refused",
	};
	enum committer_state state = COMMITTER_ABSENT;
	unsigned int i;

	mutex_lock(&display_lock);
	for (i = 0; i < ARRAY_SIZE(states); i++)
		state = max(state, states[i]);
	mutex_unlock(&display_lock);
	return sysfs_emit(buf, "%s\n", names[state]);
}

static struct kobj_attribute display_attr = __ATTR_RO(display);

static struct attribute *display_attrs[] = {
	&display_attr.attr,
	NULL
};

const struct attribute_group gpuline_display_group = {
	.attrs = display_attrs,
};

int __init gpuline_display_init(void)
{
	unsigned int i;
	int err;

	err = register_module_notifier(&module_notifier);
	if (err)
		return err;

	mutex_lock(&display_lock);
	for (i = 0; i < ARRAY_SIZE(committers); i++) {
		if (committers[i].builtin)
			watch(i, find_builtin(i));
		else
			watch_if_loaded(i);
	}
	mutex_unlock(&display_lock);
	return 0;
}

void gpuline_display_exit(void)
{
	unsigned int i;

	/* Forget the addresses first: without the notifier, they can become stale. */
	mutex_lock(&display_lock);
	exiting = true;
	for (i = 0; i < ARRAY_SIZE(committers); i++)
		unwatch(i);
	mutex_unlock(&display_lock);

	unregister_module_notifier(&module_notifier);
}
