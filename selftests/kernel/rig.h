/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the tests of the job events share: the test GPU, and our events as the
 * ring buffer has them, read by libtraceevent and not by gpuline's decoder.
 */
#ifndef RIG_H
#define RIG_H

#include <stdbool.h>
#include <stdint.h>
#include <tracefs.h>

#include "../../include/uapi/linux/gpuline.h"
#include "../sim/client/client.h"

/* Ends the test if a step that only sets it up returns a negative value. */
#define RIG_MUST(step) rig_must(step, #step, __FILE__, __LINE__)

enum rig_type {
	RIG_QUEUE,
	RIG_DEP,
	RIG_BLOCKED,
	RIG_RUN,
	RIG_DONE,
	RIG_TIMEOUT,
	RIG_TIMEOUT_END,
	RIG_TYPES
};

/* A field that an event lacks is zero. */
struct rig_event {
	enum rig_type type;
	/* From one counter for all CPUs. */
	uint64_t order;
	char dev[32], ring[32], driver[32];
	uint64_t common_pid, sched_id, fence_context, fence_seqno, flags;
	uint64_t client_id, tgid, priority, job_count, credits, credit_limit, credits_in_flight;
	uint64_t dep_context, dep_seqno, hw_context, hw_seqno;
	int error;
};

/* A tracefs instance, and the events read from it so far, in order. */
struct rig_trace {
	struct tracefs_instance *instance;
	struct rig_event *events;
	size_t count;
};

extern const char *const rig_event_names[RIG_TYPES];
/* After rig_start(): the instance with all our job and ring events on, and both devices. */
extern struct rig_trace rig;
extern struct sim_dev rig_gpu[SIM_DEVICES];

int rig_must(int ret, const char *step, const char *file, int line);

/* An instance takes long to make, so a program makes one for all its tests. */
void rig_create(void);
/* Runs before each test. */
void rig_start(void);

void rig_trace_open(struct rig_trace *trace, const char *name);
void rig_trace_close(struct rig_trace *trace);
/* Turns on the events whose rig_type bits are in @mask, and the others off. */
void rig_trace_enable(struct rig_trace *trace, unsigned int mask);
void rig_trace_read(struct rig_trace *trace);
#define RIG_ALL ((1U << RIG_TYPES) - 1)

struct sim_queue rig_queue(unsigned int gpu, enum sim_ring ring);
struct sim_job rig_submit_args(const struct sim_queue *queue, const struct sim_job_args *args);
#define rig_submit(queue, ...) rig_submit_args(queue, &(struct sim_job_args){ __VA_ARGS__ })
/* A job that stays on its engine until rig_finish(). */
struct sim_job rig_hold(const struct sim_queue *queue, const char *name);
/* Releases a held job, and waits for its last event. */
void rig_finish(const struct sim_job *job);
/* An unsignalled fence of no job. */
struct sim_fence rig_foreign(const char *name);

/* Gives a fence the name that stories use for it. */
void rig_name(const struct sim_fence *fence, const char *name);
/* The first event of a type for a job; waits for it. */
struct rig_event rig_await(const struct sim_job *job, enum rig_type type);
/* The same for a ring's events. */
struct rig_event rig_await_ring(uint64_t sched_id, enum rig_type type);
/* Of the events so far, for a job or, if that is NULL, for any. */
size_t rig_count(const struct sim_job *job, enum rig_type type);

/*
 * A job's events so far, as in "queue dep(a job) blocked(a job) run done(-5)".
 * A fence with no name is "?". The text lasts until the next call.
 */
const char *rig_trace_story(struct rig_trace *trace, const struct sim_job *job);
/* What is written to the stream becomes a text that lasts until the next story begins. */
FILE *rig_story_begin(void);
const char *rig_story_end(FILE *out);
/* Waits for the job's last event first. */
const char *rig_story(const struct sim_job *job);

#endif
