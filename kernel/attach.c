// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps each hook attached exactly while one of its events has a user.
 *
 * Tracepoints are found by name, because most are not exported and because
 * using a symbol of another module would pin it.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/module.h>
#include <linux/mutex.h>
#include <linux/perf_event.h>
#include <linux/slab.h>
#include <linux/string.h>

#include "attach.h"

/*
 * A tracefs instance, or perf as a whole, that has an event on. The event's static
 * key cannot stand in for this list: a BPF raw tracepoint turns the key on and off
 * without calling gpuline_event_reg(), so nobody would detach after it.
 */
struct event_user {
	const struct tracepoint *event;
	struct list_head node;
};

/* Protects both lists. It nests inside event_mutex and the tracepoint module notifier's lock. */
static DEFINE_MUTEX(hooks_lock);
static LIST_HEAD(hooks);
static LIST_HEAD(users);

struct tracepoint_search {
	const char *name;
	struct tracepoint *found;
};

static void match_tracepoint(struct tracepoint *tp, void *data)
{
	struct tracepoint_search *search = data;

	if (!strcmp(tp->name, search->name))
		search->found = tp;
}

/* Return: the tracepoint @name of @mod, or of the kernel itself if that is NULL; or NULL. */
struct tracepoint *gpuline_find_tracepoint(const struct module *mod, const char *name)
{
	struct tracepoint_search search = { .name = name };
	unsigned int i;

	if (!mod)
		for_each_kernel_tracepoint(match_tracepoint, &search);
	for (i = 0; mod && i < mod->num_tracepoints; i++)
		match_tracepoint(tracepoint_ptr_deref(&mod->tracepoints_ptrs[i]), &search);
	return search.found;
}

/* Like gpuline_find_tracepoint(), under either of the names in @probe. */
struct tracepoint *gpuline_probe_find(const struct gpuline_probe *probe, const struct module *mod)
{
	struct tracepoint *tp = gpuline_find_tracepoint(mod, probe->name);

	if (!tp && probe->old_name)
		tp = gpuline_find_tracepoint(mod, probe->old_name);
	return tp;
}

static unsigned int hook_size(const struct gpuline_hook *hook)
{
	unsigned int count = 0;

	while (count < ARRAY_SIZE(hook->probes) && hook->probes[count].func)
		count++;
	return count;
}

/* Detaches the first @count probes. */
static void hook_detach(struct gpuline_hook *hook, unsigned int count)
{
	while (count--)
		tracepoint_probe_unregister(hook->probes[count].tp, hook->probes[count].func, NULL);
	WRITE_ONCE(hook->attached, false);

	if (hook->detached) {
		tracepoint_synchronize_unregister();
		hook->detached();
	}
}

static int hook_attach(struct gpuline_hook *hook)
{
	unsigned int i;
	int err;

	for (i = 0; i < hook_size(hook); i++) {
		struct gpuline_probe *probe = &hook->probes[i];

		err = tracepoint_probe_register_prio(probe->tp, probe->func, NULL,
						     TRACEPOINT_DEFAULT_PRIO + probe->priority);
		if (err) {
			pr_err("cannot attach to the tracepoint %s: %pe\n", probe->tp->name,
			       ERR_PTR(err));
			hook_detach(hook, i);
			return err;
		}
	}
	WRITE_ONCE(hook->attached, true);
	return 0;
}

static struct event_user *find_event_user(const struct tracepoint *event)
{
	struct event_user *user;

	lockdep_assert_held(&hooks_lock);

	list_for_each_entry(user, &users, node)
		if (user->event == event)
			return user;
	return NULL;
}

static bool hook_wanted(const struct gpuline_hook *hook)
{
	unsigned int i;

	for (i = 0; i < ARRAY_SIZE(hook->events); i++)
		if (find_event_user(hook->events[i]))
			return true;
	return false;
}

static int hook_update(struct gpuline_hook *hook)
{
	bool wanted = hook_wanted(hook);

	if (wanted && !hook->attached)
		return hook_attach(hook);
	if (!wanted && hook->attached)
		hook_detach(hook, hook_size(hook));
	return 0;
}

static int hooks_update(void)
{
	struct gpuline_hook *hook;
	int err = 0;

	list_for_each_entry(hook, &hooks, node)
		err = hook_update(hook) ?: err;
	return err;
}

/**
 * gpuline_hook_add() - from now on, attach a hook whenever one of its events is in use
 * @hook: The hook.
 * @mod: The module that has its tracepoints, or NULL for the kernel itself. The
 *	hook must be removed before that module goes.
 *
 * Return: 0, or a negative error after a message that names the tracepoint.
 */
int gpuline_hook_add(struct gpuline_hook *hook, const struct module *mod)
{
	unsigned int i;
	int err;

	for (i = 0; i < hook_size(hook); i++) {
		struct gpuline_probe *probe = &hook->probes[i];

		probe->tp = gpuline_probe_find(probe, mod);
		if (!probe->tp) {
			pr_err("%s lacks the tracepoint %s\n", mod ? mod->name : "the kernel",
			       probe->name);
			return -ENOENT;
		}
	}

	mutex_lock(&hooks_lock);
	err = hook_update(hook);
	if (!err)
		list_add_tail(&hook->node, &hooks);
	mutex_unlock(&hooks_lock);
	return err;
}

/**
 * gpuline_hook_remove() - detach a hook for good
 * @hook: A hook that was added.
 *
 * Its probes can be running until tracepoint_synchronize_unregister() returns.
 */
void gpuline_hook_remove(struct gpuline_hook *hook)
{
	mutex_lock(&hooks_lock);
	list_del(&hook->node);
	if (hook->attached)
		hook_detach(hook, hook_size(hook));
	mutex_unlock(&hooks_lock);
}

static int event_stop(struct trace_event_call *call, enum trace_reg stop, void *data)
{
	int err = trace_event_reg(call, stop, data);
	struct event_user *user;

	mutex_lock(&hooks_lock);
	user = find_event_user(call->tp);
	if (!WARN_ON_ONCE(!user)) {
		list_del(&user->node);
		kfree(user);
	}
	hooks_update();
	mutex_unlock(&hooks_lock);
	return err;
}

static int event_start(struct trace_event_call *call, enum trace_reg start, enum trace_reg stop,
		       void *data)
{
	struct event_user *user = kmalloc(sizeof(*user), GFP_KERNEL);
	int err = user ? trace_event_reg(call, start, data) : -ENOMEM;

	if (err) {
		kfree(user);
		return err;
	}

	user->event = call->tp;
	mutex_lock(&hooks_lock);
	list_add(&user->node, &users);
	err = hooks_update();
	mutex_unlock(&hooks_lock);

	if (err)
		event_stop(call, stop, data);
	return err;
}

/*
 * The tracing core calls this for each user of one of our events, also before
 * module_init() and after module_exit(), when there are no hooks. perf's other
 * requests come from the context switch, and must not take the mutex.
 *
 * perf lets anyone count a tracepoint in a task of their own. Our events attach
 * probes for the whole machine and pin the module, so they need CAP_PERFMON.
 */
int gpuline_event_reg(struct trace_event_call *call, enum trace_reg type, void *data)
{
	switch (type) {
	case TRACE_REG_REGISTER:
		return event_start(call, type, TRACE_REG_UNREGISTER, data);
	case TRACE_REG_UNREGISTER:
		return event_stop(call, type, data);
#ifdef CONFIG_PERF_EVENTS
	case TRACE_REG_PERF_REGISTER:
		/* Only the first perf event registers, and it does so before it is opened. */
		if (!perfmon_capable())
			return -EPERM;
		return event_start(call, type, TRACE_REG_PERF_UNREGISTER, data);
	case TRACE_REG_PERF_UNREGISTER:
		return event_stop(call, type, data);
	case TRACE_REG_PERF_OPEN:
		/* An event that fork() inherits was checked when its parent was opened. */
		if (!((struct perf_event *)data)->parent && !perfmon_capable())
			return -EPERM;
		return trace_event_reg(call, type, data);
#endif
	default:
		return trace_event_reg(call, type, data);
	}
}
