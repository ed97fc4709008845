// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "record/host/check.h"
#include "record/tracefs/tracer.h"
#include "trace/dialect.h"
#include "trace/drivers.h"
#include "util/os.h"

/* Returns false if the kernel lacks the event. An event that is already listed keeps its buffer. */
static bool add_event(struct tracer *tracer, struct enabled_event event)
{
	struct meta *meta = tracer->meta;

	if (!kernel_has_event(event.system, event.name))
		return false;
	event.system = names_get(meta->names, meta_name(meta, event.system));
	event.name = names_get(meta->names, meta_name(meta, event.name));
	vec_for_each(listed, &tracer->enabled.events)
		if (listed->name == event.name && listed->system == event.system)
			return true;
	vec_push(&tracer->enabled.events, event);
	return true;
}

/* Returns true if the DRM scheduler has the events of Linux 6.17 and later. */
static bool has_stable_events(void)
{
	const struct tracepoint *point = dialect_sched.tracepoints;

	return kernel_has_event(point->system, point->name);
}

static bool wants_tracepoint(const struct tracer *tracer, const struct dialect *dialect,
			     const struct tracepoint *point)
{
	switch (point->enable) {
	case ENABLE_FROM_6_17:
		return has_stable_events();
	case ENABLE_AS_FALLBACK:
		return !tracer->enabled.module_jobs;
	case ENABLE_WITH_FIRST:
		return kernel_has_event(dialect->tracepoints->system, dialect->tracepoints->name);
	default:
		return point->enable != ENABLE_NEVER;
	}
}

/* Adds the tracepoints of @dialect that are in one RECORD_* group. Returns false if none exists. */
static bool add_dialect(struct tracer *tracer, const struct dialect *dialect, u32 group)
{
	enum record_buffer buffer = group == RECORD_LOCKS ? BUFFER_LOCKS :
				    group == RECORD_SCHED ? BUFFER_SCHED : BUFFER_JOBS;
	bool found = false;

	for (const struct tracepoint *point = dialect->tracepoints; point->name; point++) {
		if (!(BIT(point->type) & recording_types(group)) ||
		    !wants_tracepoint(tracer, dialect, point))
			continue;
		found |= add_event(tracer, (struct enabled_event){
			point->system, point->name, buffer, point->enable == ENABLE_WITH_STACK,
		});
	}
	if (found)
		tracer->enabled.groups[buffer] |= group;
	return found;
}

/* Returns true if any driver has job events of its own. */
static bool add_drivers_jobs(struct tracer *tracer)
{
	bool found = false;

	for (const struct gpu_driver *driver = gpu_drivers; gpu_driver_known(driver); driver++)
		for (u32 i = 0; driver->dialect && dialects[i]; i++)
			if (!strcmp(driver->dialect, dialects[i]->key))
				found |= add_dialect(tracer, dialects[i], RECORD_JOBS);
	return found;
}

static int add_jobs(struct tracer *tracer, const struct check *module)
{
	bool refused = scheduler_is_refused();
	bool ours = !refused && add_dialect(tracer, &dialect_gpuline, RECORD_JOBS);
	bool stock = !ours && (add_dialect(tracer, &dialect_sched, RECORD_JOBS) ||
			       add_dialect(tracer, &dialect_sched_old, RECORD_JOBS));
	struct check scheduler;
	bool own;

	tracer->enabled.module_jobs = check_scheduler(&scheduler) && ours;
	own = add_drivers_jobs(tracer);
	if (ours) {
		if (module->verdict != CHECK_OK)
			diag_warn(tracer->diag, "%s", module->message);
		if (!own && scheduler.verdict != CHECK_OK)
			diag_warn(tracer->diag, "%s", scheduler.message);
	} else if (stock) {
		meta_note(tracer->meta,
			  "recorded with the kernel's own job events, which lack %serrors, killed jobs, hangs and priorities: %s",
			  has_stable_events() ? "" : "devices, some dependencies, ",
			  refused ? scheduler.message : module->message);
	} else if (!own) {
		return diag_error(tracer->diag, -ENOENT,
				  "there are no GPU job events: %s, and %s; %s, or pass --no-jobs",
				  module->found, scheduler.found, scheduler.fix);
	}
	return 0;
}

static int add_locks(struct tracer *tracer, const struct check *module)
{
	const struct record_config *config = tracer->config;
	struct check check = *module;

	tracer->enabled.module_locks = add_dialect(tracer, &dialect_gpuline_locks, RECORD_LOCKS);
	if (tracer->enabled.module_locks) {
		if (!check_stack_helper(&check))
			meta_note(tracer->meta, "lock waits are in doubt: %s", check.message);
	} else if (config->stock_locks && add_dialect(tracer, &dialect_contention, RECORD_LOCKS)) {
		meta_note(tracer->meta,
			  "recorded with the kernel's own lock events, which cost more and lack owners: %s",
			  module->message);
	} else {
		if (check.verdict == CHECK_OK)
			check_stack_helper(&check);
		if (config->groups == RECORD_LOCKS)
			return diag_error(tracer->diag, -ENOENT, "%s", check.message);
		meta_note(tracer->meta, "lock waits were not recorded: %s", check.message);
	}
	return 0;
}

/* Adds the dialects that have no rivals, such as those of fences, vblanks and the CPU scheduler. */
static void add_context(struct tracer *tracer, u32 groups)
{
	for (u32 i = 0; dialects[i]; i++)
		for (u32 group = 1; group && dialects[i]->family == FAMILY_NONE; group <<= 1)
			if (groups & group)
				add_dialect(tracer, dialects[i], group);
	/* The recorder itself reads these, to name tasks that exit before it can look in /proc. */
	add_event(tracer, (struct enabled_event){ "task", "task_newtask", BUFFER_JOBS });
	add_event(tracer, (struct enabled_event){ "task", "task_rename", BUFFER_JOBS });
}

/* Returns false if no event of @system matches the shell pattern @glob. */
static bool add_matching(struct tracer *tracer, const char *system, const char *glob)
{
	struct enabled_event event = { system, glob, BUFFER_EXTRA };
	bool found = false;

	if (!strpbrk(glob, "*?["))
		return add_event(tracer, event);
	os_for_each(name, tracer->tracefs, "events/%s", system) {
		event.name = name;
		found |= !fnmatch(glob, name, 0) && add_event(tracer, event);
	}
	return found;
}

/* A single pattern may match a system or an event. */
static int add_extra(struct tracer *tracer, const char *spec)
{
	char *second = xstrdup(spec), *first = strsep(&second, ":/");
	u32 before = tracer->enabled.events.len;
	bool found = false;

	os_for_each(system, tracer->tracefs, "events") {
		if (!fnmatch(first, system, 0) && !(second && strchr(second, '/')))
			found |= add_matching(tracer, system, second ?: "*");
		else if (!second)
			found |= add_matching(tracer, system, first);
	}
	free(first);
	if (!found)
		return diag_error(tracer->diag, -ENOENT,
				  "this kernel has no event '%s'; see %s/available_events", spec,
				  tracefs_path());
	if (tracer->enabled.events.len > before)
		tracer->enabled.groups[BUFFER_EXTRA] = RECORD_EXTRA;
	return 0;
}

int event_list_make(struct tracer *tracer)
{
	const struct record_config *config = tracer->config;
	struct check module = {};
	int err = 0;

	if (config->groups & (RECORD_JOBS | RECORD_LOCKS))
		check_module(&module);
	if (config->groups & RECORD_JOBS)
		err = add_jobs(tracer, &module);
	if (!err && config->groups & RECORD_LOCKS)
		err = add_locks(tracer, &module);
	add_context(tracer, config->groups);
	vec_for_each(spec, &config->events)
		err = err ?: add_extra(tracer, *spec);
	/* This comes last, so that a user who asks for the kernel's log gets all of it. */
	add_event(tracer, (struct enabled_event){
		"printk", "console", BUFFER_JOBS,
		.filter = "msg ~ \"" LOG_SUSPEND "e*\" || msg ~ \"" LOG_HIBERNATE "e*\"",
	});
	return err;
}
