/* SPDX-License-Identifier: GPL-2.0 */
/* How the parts of the model call each other. Functions that return int give 0 or -ENOMEM. */
#ifndef MODEL_INTERNAL_H
#define MODEL_INTERNAL_H

#include <errno.h>

#include "model/model.h"

static inline bool fence_equal(struct fence_id a, struct fence_id b)
{
	return a.context == b.context && a.seqno == b.seqno;
}

/* lifecycle.c */
int job_queued(struct model *model, const struct event *event);
int job_ran(struct model *model, const struct event *event);
int job_ended(struct model *model, const struct event *event);
int job_signaled(struct model *model, u32 job, s64 time);
int job_named(struct model *model, const struct event *event);
/* Finds the job, or adds one of which nothing is known yet. */
int job_get(struct model *model, struct fence_id id, s64 time, u32 *job);

/* dep.c */
int dep_add(struct model *model, const struct event *event);

/* fence.c */
int fence_get(struct model *model, struct fence_id id, u32 *fence);
int fence_index(struct model *model, u32 fence);
/* Tells those who wait for @job's fence that it is a job's. */
void fence_adopt(struct model *model, u32 job);
int fence_signaled(struct model *model, const struct event *event);
int fence_wait_began(struct model *model, const struct event *event);
void fence_wait_ended(struct model *model, const struct event *event);
void fence_waits_finalize(struct model *model);

/* ring.c */
int sched_get(struct model *model, const struct ring_id *place, u32 *index);
int sched_index(struct model *model, u32 index);
void ring_lose_order(struct ring *ring, enum ring_mode mode);
void rings_finalize(struct model *model);

/* timeout.c */
int timeout_began(struct model *model, const struct event *event);
void timeout_ended(struct model *model, const struct event *event);
bool timeout_in_progress(const struct model *model, u64 sched_id);
void timeouts_finalize(struct model *model);

/* task.c */
int task_get(struct model *model, s32 pid, u32 *index);
/* The task that caused @event: NONE for an interrupt. */
int task_of_event(struct model *model, const struct event *event, u32 *task);
int task_join(struct model *model, u32 task, s32 tgid);
int task_described(struct model *model, const struct event *event);
void tasks_finalize(struct model *model);

/* cpu.c */
int cpu_switched(struct model *model, const struct event *event);
int cpu_woke_task(struct model *model, const struct event *event);
/* Remembers @event as the likely cause of the wake-ups that follow it on its CPU. */
void cpu_note_signal(struct model *model, const struct event *event, enum wake_cause cause, u32 by);

/* marker.c */
int marker_add(struct model *model, const struct event *event);
int vblank_add(struct model *model, const struct event *event);

/* gap.c */
int gaps_init(struct model *model);
int gaps_add(struct model *model, const struct event *event);
void gaps_finalize(struct model *model);

#endif
