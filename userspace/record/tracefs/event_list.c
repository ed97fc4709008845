// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>

#include "record/host/check.h"
#include "record/tracefs/event_list.h"
#include "util/os.h"

struct chooser {
	struct event_list *enabled;
	int tracefs;
	struct meta *meta;
	struct diag *diag;
	int err;

	/* The search that is under way. */
	const char *pattern;
	const char *system;
	enum record_buffer buffer;
	u32 matches;
};

static int add_event(struct chooser *chooser, const char *name)
{
	struct event_list *enabled = chooser->enabled;
	struct meta *meta = chooser->meta;
	u32 system = meta_name(meta, chooser->system), event = meta_name(meta, name);
	struct enabled_event *chosen;

	if (map_get(&enabled->seen, system, event) != NONE)
		return 0;
	chosen = names_failed(meta->names) ? NULL : vec_add(&enabled->events);
	if (!chosen)
		return -ENOMEM;
	chosen->system = names_get(meta->names, system);
	chosen->name = names_get(meta->names, event);
	chosen->buffer = chooser->buffer;
	return map_set(&enabled->seen, system, event, 0);
}

static int visit_event(void *context, const char *name)
{
	struct chooser *chooser = context;

	if (fnmatch(chooser->pattern, name, 0) ||
	    !os_exists(chooser->tracefs, "events/%s/%s/enable", chooser->system, name))
		return 0;
	chooser->matches++;
	chooser->err = chooser->err ?: add_event(chooser, name);
	return chooser->err;
}

/* Adds the events of @system that match @pattern, and returns how many there are. */
static u32 add(struct chooser *chooser, enum record_buffer buffer, const char *system,
	       const char *pattern)
{
	chooser->buffer = buffer;
	chooser->system = system;
	chooser->pattern = pattern;
	chooser->matches = 0;
	if (strpbrk(pattern, "*?["))
		os_list(visit_event, chooser, chooser->tracefs, "events/%s", system);
	else
		visit_event(chooser, pattern);
	return chooser->matches;
}

static void note(struct chooser *chooser, const char *consequence, const struct check *cause)
{
	char text[sizeof(*cause) + 256];

	snprintf(text, sizeof(text), "%s: %s%s%s", consequence, cause->found,
		 *cause->fix ? "; " : "", cause->fix);
	chooser->err = chooser->err ?: meta_note(chooser->meta, text);
}

/* The release that renamed these also stopped dma_fence_wait_* from reading freed schedulers. */
static bool has_stable_events(const struct chooser *chooser)
{
	return os_exists(chooser->tracefs, "events/gpu_scheduler/drm_sched_job_queue");
}

static int choose_jobs(struct chooser *chooser, const struct check *module)
{
	struct check scheduler;
	bool refused = scheduler_is_refused();
	char lacks[160];

	check_scheduler(&scheduler);
	chooser->enabled->groups[BUFFER_JOBS] |= RECORD_JOBS;
	if (!refused && add(chooser, BUFFER_JOBS, "gpuline", "job_*")) {
		add(chooser, BUFFER_JOBS, "gpuline", "ring_*");
		check_warn(module, chooser->diag);
		check_warn(&scheduler, chooser->diag);
		return 0;
	}
	if (!add(chooser, BUFFER_JOBS, "gpu_scheduler", "*"))
		return diag_error(chooser->diag, -ENOENT,
				  "there are no GPU job events: %s, and %s; %s, or pass --no-jobs",
				  module->found, scheduler.found, scheduler.fix);
	add(chooser, BUFFER_JOBS, "amdgpu", "amdgpu_cs_ioctl");
	add(chooser, BUFFER_JOBS, "amdgpu", "amdgpu_sched_run_job");
	snprintf(lacks, sizeof(lacks),
		 "recorded with the kernel's own job events, which lack %serrors, killed jobs, hangs and priorities",
		 has_stable_events(chooser) ? "" : "devices, some dependencies, ");
	note(chooser, lacks, refused ? &scheduler : module);
	return 0;
}

static int choose_locks(struct chooser *chooser, const struct record_config *config,
			const struct check *module)
{
	struct event_list *enabled = chooser->enabled;
	struct check check = *module;

	enabled->module_locks = add(chooser, BUFFER_LOCKS, "gpuline", "lock_*");
	if (enabled->module_locks) {
		if (!check_stack_helper(&check))
			note(chooser, "lock waits are in doubt", &check);
	} else if (config->stock_locks && add(chooser, BUFFER_LOCKS, "lock", "contention_begin")) {
		if (!chooser->err)
			enabled->events.at[enabled->events.len - 1].with_stack = true;
		add(chooser, BUFFER_LOCKS, "lock", "contention_end");
		note(chooser,
		     "recorded with the kernel's own lock events, which cost more and lack owners",
		     module);
	} else {
		if (check.verdict == CHECK_OK)
			check_stack_helper(&check);
		if (config->groups == RECORD_LOCKS)
			return check_error(&check, chooser->diag, -ENOENT);
		note(chooser, "lock waits were not recorded", &check);
		return 0;
	}
	enabled->groups[BUFFER_LOCKS] = RECORD_LOCKS;
	return 0;
}

static void choose_context(struct chooser *chooser, u32 wanted)
{
	u32 *groups = chooser->enabled->groups;

	if (wanted & RECORD_FENCES &&
	    add(chooser, BUFFER_JOBS, "dma_fence", "dma_fence_signaled")) {
		groups[BUFFER_JOBS] |= RECORD_FENCES;
		if (has_stable_events(chooser))
			add(chooser, BUFFER_JOBS, "dma_fence", "dma_fence_wait_*");
	}
	if (wanted & RECORD_VBLANKS && add(chooser, BUFFER_JOBS, "drm", "drm_vblank_event"))
		groups[BUFFER_JOBS] |= RECORD_VBLANKS;
	if (wanted & RECORD_SCHED && add(chooser, BUFFER_SCHED, "sched", "sched_switch")) {
		groups[BUFFER_SCHED] = RECORD_SCHED;
		add(chooser, BUFFER_SCHED, "sched", "sched_waking");
	}
	/* These name the tasks that are gone before /proc can be asked. */
	add(chooser, BUFFER_JOBS, "task", "task_newtask");
	add(chooser, BUFFER_JOBS, "task", "task_rename");
}

struct extra {
	struct chooser *chooser;
	const char *system;	/* a pattern */
	const char *event;	/* a pattern; NULL if @system may be either */
	u32 matches;
};

static int visit_system(void *context, const char *system)
{
	struct extra *extra = context;

	if (!fnmatch(extra->system, system, 0))
		extra->matches += add(extra->chooser, BUFFER_EXTRA, system, extra->event ?: "*");
	else if (!extra->event)
		extra->matches += add(extra->chooser, BUFFER_EXTRA, system, extra->system);
	return extra->chooser->err;
}

static int choose_extra(struct chooser *chooser, const char *spec)
{
	u32 before = chooser->enabled->events.len;
	char *copy = strdup(spec), *rest = copy;
	struct extra extra = { chooser };

	if (!copy)
		return -ENOMEM;
	extra.system = strsep(&rest, ":/");
	extra.event = rest;
	if (!rest || (*rest && !strchr(rest, '/')))
		os_list(visit_system, &extra, chooser->tracefs, "events");
	free(copy);
	if (!extra.matches)
		return diag_error(chooser->diag, -ENOENT,
				  "this kernel has no event '%s'; see %s/available_events", spec,
				  tracefs_path());
	if (chooser->enabled->events.len > before)
		chooser->enabled->groups[BUFFER_EXTRA] = RECORD_EXTRA;
	return 0;
}

int event_list_make(struct event_list *enabled, int tracefs, const struct record_config *config,
		    struct meta *meta, struct diag *diag)
{
	struct chooser chooser = { enabled, tracefs, meta, diag };
	struct check module = {};
	int err = 0;

	if (config->groups & (RECORD_JOBS | RECORD_LOCKS))
		check_module(&module, true);
	if (config->groups & RECORD_JOBS)
		err = choose_jobs(&chooser, &module);
	if (!err && config->groups & RECORD_LOCKS)
		err = choose_locks(&chooser, config, &module);
	choose_context(&chooser, config->groups);
	for (const char **spec = config->events; !err && spec && *spec; spec++)
		err = choose_extra(&chooser, *spec);
	return chooser.err ?: err;
}

void event_list_free(struct event_list *enabled)
{
	vec_free(&enabled->events);
	map_free(&enabled->seen);
}
