// SPDX-License-Identifier: GPL-2.0
/*
 * The probes on the workqueue's tracepoints. Neither a scheduler's timeout nor an
 * atomic commit has a tracepoint, but each is a work item.
 *
 * The probes see every work item in the system, so they must dismiss the others
 * quickly. Both kinds share them, because a tracepoint with two probes calls them
 * through an iterator, which costs more than the probes do.
 */
#include <linux/limits.h>
#include <linux/mutex.h>
#include <linux/workqueue.h>
#include <trace/events/gpuline.h>
#include <trace/events/gpuline_flip.h>

#include "attach.h"
#include "flip.h"
#include "job.h"
#include "work.h"

struct pool_workqueue;

/* Serialises the changes to funcs and filter. */
static DEFINE_MUTEX(funcs_lock);
/* These addresses are only compared. An entry is 0 while its code is not traced. */
static unsigned long funcs[GPULINE_WORK_KINDS] __read_mostly;
/* Counts the funcs by their low 16 bits, so that one load dismisses another function. */
static u8 filter[U16_MAX + 1];

static struct gpuline_hook queue_hook;

static __always_inline bool may_be_watched(work_func_t func)
{
	/* A stale count only concerns a function that is just being watched or dropped. */
	return unlikely(data_race(filter[(u16)(unsigned long)func]));
}

static bool is_kind(work_func_t func, enum gpuline_work_kind kind)
{
	return func && (unsigned long)func == READ_ONCE(funcs[kind]);
}

/*
 * The other two probes can be attached for the ring events alone. Commits are
 * followed only while all three are, so that each one that is queued also ends.
 */
static bool is_followed_commit(work_func_t func)
{
	unsigned int kind;

	for (kind = 0; kind < GPULINE_WORK_COMMIT_KINDS; kind++)
		if (is_kind(func, kind))
			return READ_ONCE(queue_hook.attached);
	return false;
}

static noinline void work_queued(struct work_struct *work)
{
	if (is_followed_commit(work->func))
		gpuline_flip_queued(work);
}

static noinline void work_started(struct work_struct *work)
{
	if (is_kind(work->func, GPULINE_WORK_TIMEOUT))
		gpuline_job_timeout_started(work);
	else if (is_followed_commit(work->func))
		gpuline_flip_started(work);
}

/* @work may have been freed. */
static noinline void work_ended(work_func_t func, struct work_struct *work)
{
	if (is_kind(func, GPULINE_WORK_TIMEOUT))
		gpuline_job_timeout_ended(work);
	else if (is_followed_commit(func))
		gpuline_flip_ended();
}

/* Each of these is five instructions on x86-64, to which ftrace's call site would add one. */
static notrace void probe_work_queue(void *data, int cpu, struct pool_workqueue *pwq,
				     struct work_struct *work)
{
	if (may_be_watched(work->func))
		work_queued(work);
}

static notrace void probe_work_start(void *data, struct work_struct *work)
{
	if (may_be_watched(work->func))
		work_started(work);
}

static notrace void probe_work_end(void *data, struct work_struct *work, work_func_t func)
{
	if (may_be_watched(func))
		work_ended(func, work);
}

static struct gpuline_hook end_hook = {
	.events = { GPULINE_EVENT(flip_queue), GPULINE_EVENT(flip_dep), GPULINE_EVENT(flip_end),
		    GPULINE_EVENT(ring_timeout_end) },
	.probes = { { .name = "workqueue_execute_end", .func = probe_work_end } },
};

static struct gpuline_hook start_hook = {
	.events = { GPULINE_EVENT(flip_queue), GPULINE_EVENT(flip_dep), GPULINE_EVENT(flip_end),
		    GPULINE_EVENT(ring_timeout) },
	.probes = { { .name = "workqueue_execute_start", .func = probe_work_start } },
};

static struct gpuline_hook queue_hook = {
	.events = { GPULINE_EVENT(flip_queue), GPULINE_EVENT(flip_dep), GPULINE_EVENT(flip_end) },
	.detached = gpuline_flip_forget_all,
	.probes = { { .name = "workqueue_queue_work", .func = probe_work_queue } },
};

/* Hooks are attached in the order in which they were added. */
static struct gpuline_hook *const work_hooks[] = { &end_hook, &start_hook, &queue_hook };

/* Starts to take each work item that runs @func for one of @kind, which is not watched yet. */
void gpuline_work_watch(enum gpuline_work_kind kind, unsigned long func)
{
	mutex_lock(&funcs_lock);
	WRITE_ONCE(funcs[kind], func);
	WRITE_ONCE(filter[(u16)func], filter[(u16)func] + 1);
	mutex_unlock(&funcs_lock);
}

/*
 * Call this before the function is freed, since the next module can reuse its address.
 * When this returns, no probe is handling a work item of @kind.
 */
void gpuline_work_unwatch(enum gpuline_work_kind kind)
{
	unsigned long func;

	mutex_lock(&funcs_lock);
	func = funcs[kind];
	WRITE_ONCE(funcs[kind], 0);
	WRITE_ONCE(filter[(u16)func], filter[(u16)func] - 1);
	mutex_unlock(&funcs_lock);

	tracepoint_synchronize_unregister();
	/* A worker may have left the function and not reached its tracepoint yet. */
	gpuline_flip_forget(func);
}

static void remove_hooks(unsigned int count)
{
	while (count--)
		gpuline_hook_remove(work_hooks[count]);
}

int __init gpuline_work_init(void)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(work_hooks); i++) {
		err = gpuline_hook_add(work_hooks[i], NULL);
		if (err) {
			remove_hooks(i);
			return err;
		}
	}
	return 0;
}

/* The probes can be running until tracepoint_synchronize_unregister() returns. */
void gpuline_work_exit(void)
{
	remove_hooks(ARRAY_SIZE(work_hooks));
}
