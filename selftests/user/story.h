/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a model a story, event by event, as gpuline's own events would. Aborts without memory. */
#ifndef SELFTESTS_STORY_H
#define SELFTESTS_STORY_H

#include "model/model.h"

#define FENCE(context, seqno)	((struct fence_id){ context, seqno })

struct event_log {
	struct event *at;
	u32 len, cap;
};

struct story {
	struct names *names;
	struct model *model;
	struct trace_info info;
	struct event_log *log;	/* if set, game_play() also adds its events here */
	/* Given to each event from now on. */
	s32 pid, cpu;
	bool in_irq;
	struct ring_id place;
	u32 credit_limit;
};

/* Starts with every kind of event on, as pid 1 on CPU 0, at card0 gfx. */
void story_begin(struct story *story);
void story_free(struct story *story);
/* Ends the trace at @time, and settles the model. */
const struct model *story_end(struct story *story, s64 time);

u32 story_name(struct story *story, const char *text);
/* Makes @pid, a process called @comm, the current task. */
void story_as(struct story *story, s32 pid, const char *comm);
void story_at(struct story *story, const char *dev, const char *ring, u64 sched_id);

/* Adds @event, after filling in its time, pid, cpu and in_irq. */
void story_event(struct story *story, s64 time, struct event event);
void story_queue(struct story *story, s64 time, struct fence_id job);
/* DEP_EXACT is implied. */
void story_dep(struct story *story, s64 time, struct fence_id job, struct fence_id on, u32 flags);
/* These two go to the place where the job was queued, if it was. */
void story_run(struct story *story, s64 time, struct fence_id job);
/* With a hardware fence, unless @error is -ESRCH. */
void story_done(struct story *story, s64 time, struct fence_id job, int error);
void story_signal(struct story *story, s64 time, struct fence_id fence);
void story_timeout(struct story *story, s64 time);
void story_timeout_end(struct story *story, s64 time);
void story_lost(struct story *story, s64 since, s64 time);

/* Aborts if there is no such job. */
const struct job *story_job(const struct story *story, struct fence_id job);

/* A seeded number below @limit. */
u32 story_random(u64 *state, u32 limit);

#endif
