/* SPDX-License-Identifier: GPL-2.0 */
/* How the files of model/ call each other. Functions named *_get() find an object or add it. */
#ifndef MODEL_INTERNAL_H
#define MODEL_INTERNAL_H

#include "model/focus.h"

static inline bool fence_equal(struct fence_id a, struct fence_id b)
{
	return a.context == b.context && a.seqno == b.seqno;
}

static inline enum task_state task_state(const struct task *task)
{
	return task->slices.len ? task->slices.at[task->slices.len - 1].state : TASK_UNKNOWN;
}

/* lifecycle.c */
void job_queued(struct model *model, const struct event *event);
void job_ran(struct model *model, const struct event *event);
void job_ended(struct model *model, const struct event *event);
void job_became_runnable(struct model *model, const struct event *event);
void job_retired(struct model *model, const struct event *event);
void job_signaled(struct model *model, u32 index, const struct event *event);
void job_wait_ended(struct model *model, u32 index, s64 began, s64 time);
/* @event may be the signal of a job's scheduled fence. */
void job_scheduled(struct model *model, const struct event *event);
void job_named(struct model *model, const struct event *event);
u32 job_get(struct model *model, struct fence_id id, s64 time);

/* index.c */
/* Like job_find(), but compares only the low 32 bits of context and seqno. */
u32 job_find_narrow(const struct model *model, struct fence_id id);
void job_index_add(struct model *model, u32 job);
void job_index_remove(struct model *model, u32 job);
void job_index_rebuild(struct model *model);

/* dep.c */
void dep_add(struct model *model, const struct event *event);

/* fence.c */
/* Appends a dependency on the fence @on to the list of a job or a flip. */
void dep_append(struct model *model, u32 *first, u32 *last, struct fence_id on, u32 flags);
/* If something already waits for @job's fence, records that the fence belongs to @job. */
void fence_link_job(struct model *model, u32 job);
/* Returns the signal that came at most @reach before @event, on its CPU; or NULL. */
const struct last_signal *signal_before(const struct model *model, const struct event *event,
					s64 reach);
void signal_note(struct model *model, const struct event *event, struct event_fence fence);
void fence_signaled(struct model *model, const struct event *event);
void fence_wait_began(struct model *model, const struct event *event);
void fence_wait_ended(struct model *model, const struct event *event);
void fence_waits_finalize(struct model *model);

/* ring.c */
u32 sched_get(struct model *model, const struct ring_id *id);
void rings_check_order(struct model *model);
void rings_finalize(struct model *model);

/* driver.c */
void rings_identify(struct model *model);
void rings_find_engines(struct model *model);
void job_resolve_client_zero(const struct model *model, struct job *job);

/* timeout.c */
void timeout_began(struct model *model, const struct event *event);
void timeout_ended(struct model *model, const struct event *event);
void timeouts_finalize(struct model *model);

/* task.c */
u32 task_get(struct model *model, s32 pid);
/* The task that caused @event: NONE for an interrupt. */
u32 task_of_event(struct model *model, const struct event *event);
void task_set_process(struct model *model, u32 task, s32 tgid);
void task_described(struct model *model, const struct event *event);
void tasks_finalize(struct model *model);

/* cpu.c */
struct cpu *cpu_find(struct model *model, s32 cpu);
void cpu_switched(struct model *model, const struct event *event);
void task_blocked_in(struct model *model, const struct event *event);
void cpu_woke_task(struct model *model, const struct event *event);
/* Remembers @event as the likely cause of the wake-ups that follow it on its CPU. */
void cpu_note_signal(struct model *model, const struct event *event, enum wake_cause cause, u32 by);
/* Attributes to the vblank @event the wake-ups that came just before it in its interrupt. */
void cpu_note_vblank(struct model *model, const struct event *event, s64 previous);

/* marker.c */
void marker_add(struct model *model, const struct event *event);

/* crtc.c */
/* These two find or add a CRTC. They return NONE if there are too many. */
u32 crtc_by_counter(struct model *model, const struct event *event, u32 number, u32 seq);
u32 crtc_by_device(struct model *model, const struct event *event);
void vblank_add(struct model *model, const struct event *event);
void vblanks_finalize(struct model *model);

/* flip.c */
void flip_queued(struct model *model, const struct event *event);
void flip_dep_add(struct model *model, const struct event *event);
void flip_completed(struct model *model, const struct event *event);
void flip_ended(struct model *model, const struct event *event);
void vblank_requested(struct model *model, const struct event *event);
void flips_finalize(struct model *model);

/* lock.c */
void locks_add(struct model *model, const struct event *event);
void locks_finalize(struct model *model);

/* gap.c */
void gaps_append(struct model *model, u32 types, s64 from, s64 to);
void gaps_add(struct model *model, const struct event *event);
void gaps_note_suspend(struct model *model, const struct event *event);
/* @event is the signal of a fence that belongs to no known job. */
void gaps_note_signal(struct model *model, const struct event *event);
/* Whether the end of a job or a wait that was unfinished at @from may be missing. */
bool gaps_hide_end(const struct model *model, s64 from);
void gaps_finalize(struct model *model);

#endif
