/* SPDX-License-Identifier: GPL-2.0 */
/* Probes on the kernel's tracepoints that are attached only while our events need them. */
#ifndef _GPULINE_ATTACH_H
#define _GPULINE_ATTACH_H

#include <linux/list.h>
#include <linux/trace_events.h>
#include <linux/tracepoint.h>

/**
 * struct gpuline_probe - a function to call from a tracepoint
 * @name: The tracepoint.
 * @old_name: What older kernels call it, or NULL.
 * @func: The probe. Its first argument is NULL, the rest are the tracepoint's.
 * @priority: Added to the default. A tracepoint calls its probes from the highest down.
 * @tp: Set by gpuline_hook_add().
 */
struct gpuline_probe {
	const char *name;
	const char *old_name;
	void *func;
	int priority;
	struct tracepoint *tp;
};

#define GPULINE_HOOK_MAX_EVENTS 4
#define GPULINE_HOOK_MAX_PROBES 3

/* Names one of gpuline's own events in &gpuline_hook.events. */
#define GPULINE_EVENT(name) (&__tracepoint_##name)

/**
 * struct gpuline_hook - probes that are attached together
 * @events: The probes are attached while tracefs or perf uses one of these events.
 * @detached: Optional. It is called after the probes are detached, once none is running.
 * @probes: They are attached in this order, and detached in reverse.
 * @attached: Whether they are. Other code may only read it, with READ_ONCE().
 * @node: Private.
 *
 * @detached may sleep. It runs under a mutex that can nest inside the tracing
 * core's event_mutex.
 */
struct gpuline_hook {
	const struct tracepoint *events[GPULINE_HOOK_MAX_EVENTS];
	void (*detached)(void);
	struct gpuline_probe probes[GPULINE_HOOK_MAX_PROBES];
	bool attached;
	struct list_head node;
};

struct tracepoint *gpuline_find_tracepoint(const struct module *mod, const char *name);
struct tracepoint *gpuline_probe_find(const struct gpuline_probe *probe, const struct module *mod);
int gpuline_hook_add(struct gpuline_hook *hook, const struct module *mod);
void gpuline_hook_remove(struct gpuline_hook *hook);
int gpuline_event_reg(struct trace_event_call *call, enum trace_reg type, void *data);

#endif /* _GPULINE_ATTACH_H */
