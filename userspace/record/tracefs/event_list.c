// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "record/host/check.h"
#include "record/tracefs/tracer.h"
#include "trace/dialect.h"
#include "trace/drivers.h"
#include "util/os.h"

struct list_builder {
	struct event_list *list;
	int tracefs;
	struct meta *meta;
	struct diag *diag;
	bool module_has_jobs;	/* gpuline.ko reports those of a loaded DRM scheduler */
};

static bool kernel_has(const struct list_builder *builder, const char *system, const char *name)
{
	return os_exists(builder->tracefs, "events/%s/%s/enable", system, name);
}

/* Returns false if the kernel lacks the event. An event that is already listed keeps its buffer. */
static bool add_event(struct list_builder *builder, struct enabled_event event)
{
	struct meta *meta = builder->meta;

	if (!kernel_has(builder, event.system, event.name))
		return false;
	event.system = names_get(meta->names, meta_name(meta, event.system));
	event.name = names_get(meta->names, meta_name(meta, event.name));
	vec_for_each(listed, &builder->list->events)
		if (listed->name == event.name && listed->system == event.system)
			return true;
	vec_push(&builder->list->events, event);
	return true;
}

/* Returns true if the DRM scheduler has the events of Linux 6.17 and later. */
static bool has_stable_events(const struct list_builder *builder)
{
	const struct tracepoint *point = dialect_sched.tracepoints;

	return kernel_has(builder, point->system, point->name);
}

static bool wants_tracepoint(const struct list_builder *builder, const struct dialect *dialect,
			     const struct tracepoint *point)
{
	switch (point->enable) {
	case ENABLE_FROM_6_17:
		return has_stable_events(builder);
	case ENABLE_AS_FALLBACK:
		return !builder->module_has_jobs;
	case ENABLE_WITH_FIRST:
		return kernel_has(builder, dialect->tracepoints->system,
				  dialect->tracepoints->name);
	default:
		return point->enable != ENABLE_NEVER;
	}
}

/* Adds the tracepoints of @dialect that are in one RECORD_* group. Returns false if none exists. */
static bool add_dialect(struct list_builder *builder, const struct dialect *dialect, u32 group)
{
	enum record_buffer buffer = group == RECORD_LOCKS ? BUFFER_LOCKS :
				    group == RECORD_SCHED ? BUFFER_SCHED : BUFFER_JOBS;
	bool found = false;

	for (const struct tracepoint *point = dialect->tracepoints; point->name; point++) {
		if (!(BIT(point->type) & recording_types(group)) ||
		    !wants_tracepoint(builder, dialect, point))
			continue;
		found |= add_event(builder, (struct enabled_event){
			point->system, point->name, buffer, point->enable == ENABLE_WITH_STACK,
		});
	}
	if (found)
		builder->list->groups[buffer] |= group;
	return found;
}

/* Returns true if any driver has job events of its own. */
static bool add_drivers_jobs(struct list_builder *builder)
{
	bool found = false;

	for (const struct gpu_driver *driver = gpu_drivers; gpu_driver_known(driver); driver++)
		for (u32 i = 0; driver->dialect && dialects[i]; i++)
			if (!strcmp(driver->dialect, dialects[i]->key))
				found |= add_dialect(builder, dialects[i], RECORD_JOBS);
	return found;
}

static int add_jobs(struct list_builder *builder, const struct check *module)
{
	bool refused = scheduler_is_refused();
	bool ours = !refused && add_dialect(builder, &dialect_gpuline, RECORD_JOBS);
	bool stock = !ours && (add_dialect(builder, &dialect_sched, RECORD_JOBS) ||
			       add_dialect(builder, &dialect_sched_old, RECORD_JOBS));
	struct check scheduler;
	bool own;

	builder->module_has_jobs = check_scheduler(&scheduler) && ours;
	own = add_drivers_jobs(builder);
	if (ours) {
		if (module->verdict != CHECK_OK)
			diag_warn(builder->diag, "%s", module->message);
		if (!own && scheduler.verdict != CHECK_OK)
			diag_warn(builder->diag, "%s", scheduler.message);
	} else if (stock) {
		meta_note(builder->meta,
			  "recorded with the kernel's own job events, which lack %serrors, killed jobs, hangs and priorities: %s",
			  has_stable_events(builder) ? "" : "devices, some dependencies, ",
			  refused ? scheduler.message : module->message);
	} else if (!own) {
		return diag_error(builder->diag, -ENOENT,
				  "there are no GPU job events: %s, and %s; %s, or pass --no-jobs",
				  module->found, scheduler.found, scheduler.fix);
	}
	return 0;
}

static int add_locks(struct list_builder *builder, const struct record_config *config,
		     const struct check *module)
{
	struct check check = *module;

	builder->list->module_locks = add_dialect(builder, &dialect_gpuline_locks, RECORD_LOCKS);
	if (builder->list->module_locks) {
		if (!check_stack_helper(&check))
			meta_note(builder->meta, "lock waits are in doubt: %s", check.message);
	} else if (config->stock_locks && add_dialect(builder, &dialect_contention, RECORD_LOCKS)) {
		meta_note(builder->meta,
			  "recorded with the kernel's own lock events, which cost more and lack owners: %s",
			  module->message);
	} else {
		if (check.verdict == CHECK_OK)
			check_stack_helper(&check);
		if (config->groups == RECORD_LOCKS)
			return diag_error(builder->diag, -ENOENT, "%s", check.message);
		meta_note(builder->meta, "lock waits were not recorded: %s", check.message);
	}
	return 0;
}

/* Adds the dialects that have no rivals, such as those of fences, vblanks and the CPU scheduler. */
static void add_context(struct list_builder *builder, u32 groups)
{
	for (u32 i = 0; dialects[i]; i++)
		for (u32 group = 1; group && dialects[i]->family == FAMILY_NONE; group <<= 1)
			if (groups & group)
				add_dialect(builder, dialects[i], group);
	/* The recorder itself reads these, to name tasks that exit before it can look in /proc. */
	add_event(builder, (struct enabled_event){ "task", "task_newtask", BUFFER_JOBS });
	add_event(builder, (struct enabled_event){ "task", "task_rename", BUFFER_JOBS });
}

/* Returns false if no event of @system matches the shell pattern @glob. */
static bool add_matching(struct list_builder *builder, const char *system, const char *glob)
{
	struct enabled_event event = { system, glob, BUFFER_EXTRA };
	bool found = false;

	if (!strpbrk(glob, "*?["))
		return add_event(builder, event);
	os_for_each(name, builder->tracefs, "events/%s", system) {
		event.name = name;
		found |= !fnmatch(glob, name, 0) && add_event(builder, event);
	}
	return found;
}

/* A single pattern may match a system or an event. */
static int add_extra(struct list_builder *builder, const char *spec)
{
	char *second = xstrdup(spec), *first = strsep(&second, ":/");
	u32 before = builder->list->events.len;
	bool found = false;

	os_for_each(system, builder->tracefs, "events") {
		if (!fnmatch(first, system, 0) && !(second && strchr(second, '/')))
			found |= add_matching(builder, system, second ?: "*");
		else if (!second)
			found |= add_matching(builder, system, first);
	}
	free(first);
	if (!found)
		return diag_error(builder->diag, -ENOENT,
				  "this kernel has no event '%s'; see %s/available_events", spec,
				  tracefs_path());
	if (builder->list->events.len > before)
		builder->list->groups[BUFFER_EXTRA] = RECORD_EXTRA;
	return 0;
}

int event_list_make(struct event_list *list, int tracefs, const struct record_config *config,
		    struct meta *meta, struct diag *diag)
{
	struct list_builder builder = { list, tracefs, meta, diag };
	struct check module = {};
	int err = 0;

	if (config->groups & (RECORD_JOBS | RECORD_LOCKS))
		check_module(&module);
	if (config->groups & RECORD_JOBS)
		err = add_jobs(&builder, &module);
	if (!err && config->groups & RECORD_LOCKS)
		err = add_locks(&builder, config, &module);
	add_context(&builder, config->groups);
	vec_for_each(spec, &config->events)
		err = err ?: add_extra(&builder, *spec);
	/* This comes last, so that a user who asks for the kernel's log gets all of it. */
	add_event(&builder, (struct enabled_event){
		"printk", "console", BUFFER_JOBS,
		.filter = "msg ~ \"" LOG_SUSPEND "e*\" || msg ~ \"" LOG_HIBERNATE "e*\"",
	});
	return err;
}
