/* SPDX-License-Identifier: GPL-2.0 */
/* Jobs, what they depend on, and the fences that belong to no job. */
#ifndef MODEL_JOB_H
#define MODEL_JOB_H

#include "trace/event.h"
#include "util/units.h"
#include "util/vec.h"

struct model;

/* The JOB_* flags of the job's events, and: */
enum {
	JOB_HUNG		= BIT(16),	/* a timeout found it hung on the hardware */
	JOB_OPEN		= BIT(17),	/* it had not ended when the trace did */
	JOB_DEVICE_TIME		= BIT(18),	/* run..done cannot be split, so it has no start */
	JOB_DONE_BY_SIGNAL	= BIT(19),	/* done is the time of its fence's signal */
	JOB_RAN			= BIT(20),	/* it has a run event or a hardware fence */
	JOB_DROPPED		= BIT(21),	/* recovery took it off the hardware and ended it */
	JOB_PRUNED		= BIT(22),	/* kept only because a newer job refers to it */
	JOB_TIMED_OUT		= BIT(23),	/* it was the oldest running job at a timeout */
	JOB_MAY_HAVE_RUN	= BIT(24),	/* it is open, in a trace without runs */
	JOB_DEPS_CUT		= BIT(25),	/* it has dependencies that are not listed */
	JOB_DEPS_UNOPENED	= BIT(26),	/* a listed one has fences that are not */
	JOB_READY_SEEN		= BIT(27),	/* an event gave its ready time */
	JOB_DONE_WITH_NEXT	= BIT(28),	/* done is only a bound: the end of a later job */
	JOB_RETIRED		= BIT(29),	/* it has ended, even if done is unknown */
	JOB_AWAITED		= BIT(30),	/* a job, a flip or a task waits for its fence */
};

/* Any of the times can be TIME_UNKNOWN. Those that are known are in this order. */
struct job {
	s64 queued;
	s64 ready;		/* dependencies met, and the job before it in its context run */
	s64 run;
	s64 start;		/* an estimate: the later of run and ring_prev's done */
	s64 done;

	s64 returned;		/* from run_job, or TIME_UNKNOWN */
	s64 seen;		/* the time of its first event of any kind */
	struct fence_id fence;	/* a placeholder if the trace never named it */
	struct fence_id hw_fence;
	u32 context;
	u32 sched;		/* or NONE */
	u32 task;		/* the thread that queued it, or NONE */
	u32 deps;		/* the first of a list, or NONE */
	u32 last_dep;
	u32 context_prev;	/* the job queued before it in its context */
	u32 ring_prev;		/* the previous completion from its scheduler's hardware */
	u32 bucket_next;
	u32 flags;
	s32 error;
	s16 run_cpu;		/* where the scheduler's thread ran it, if @run is known */
	u16 credits;
	u16 in_flight;		/* credits, its own included, once it had run */
	s8 priority;
	u8 kernel_id;		/* the negated client id of a kernel job, or 0 */
};

struct job_list {
	u32 *at;
	u32 len, cap;
};

/* A fence context: one queue of one client. */
struct context {
	u64 client_id;
	u64 highest_seqno;
	u32 last_job;
	s64 newest_success;	/* when the newest of its jobs to succeed was queued */
};

/* The DEP_* flags of the event, and: */
enum {
	DEP_DECLARED		= BIT(8),	/* when the job was queued */
	DEP_BLOCKED		= BIT(9),	/* the scheduler stopped at it */
	DEP_ON_FENCE		= BIT(10),	/* target is in model.fences, not model.jobs */
};

struct dep {
	u32 target;
	u32 next;
	u32 flags;
};

/* A fence that a job or a task waited for, and that belonged to no known job at the time. */
struct fence {
	struct fence_id id;
	s64 signaled;		/* or TIME_UNKNOWN */
	u32 job;		/* if it turned out to be a job's */
	u32 signaler;		/* the task; NONE if unknown or an interrupt */
	u32 driver;
	u32 timeline;
	bool in_irq;
};

enum job_state {
	JOB_STATE_DONE,
	JOB_STATE_FAILED,
	JOB_STATE_KILLED,	/* it never ran */
	JOB_STATE_HUNG,		/* whether it ended or not */
	JOB_STATE_WAITING,	/* still, when the trace ended */
	JOB_STATE_RUNNING,
	JOB_STATE_UNFINISHED,	/* waiting or running; the trace cannot tell */
	JOB_STATE_UNKNOWN,	/* the trace could not have shown its end */
	JOB_STATES
};

enum job_phase {
	PHASE_DEPENDENCY,	/* queued..ready */
	PHASE_SCHEDULER,	/* ready..run */
	PHASE_HW_QUEUE,		/* run..start */
	PHASE_EXECUTION,	/* start..done */
	PHASE_DEVICE,		/* run..done, in place of the two above */
	PHASE_WAIT,		/* queued..run, known even where ready is not */
	PHASE_LATENCY,		/* queued..done */
	JOB_PHASES
};

/* An open job is called stuck once it is this old. */
#define JOB_STUCK_NS	NSEC_PER_SEC

enum job_state job_state(const struct job *job);
extern const char *const job_state_names[];
extern const char *const job_phase_names[];

static inline bool job_state_is_failure(enum job_state state)
{
	return state == JOB_STATE_FAILED || state == JOB_STATE_KILLED || state == JOB_STATE_HUNG;
}

static inline bool job_phase_is_estimate(enum job_phase phase)
{
	return phase == PHASE_HW_QUEUE || phase == PHASE_EXECUTION;
}

static inline s64 job_exact_end(const struct job *job)
{
	return job->flags & JOB_DONE_WITH_NEXT ? TIME_UNKNOWN : job->done;
}

/* TIME_UNKNOWN if the trace does not show it, or the job has no such phase. */
static inline s64 job_phase_ns(const struct job *job, enum job_phase phase)
{
	s64 done = job_exact_end(job);

	switch (phase) {
	case PHASE_DEPENDENCY:
		return time_between(job->queued, job->ready);
	case PHASE_SCHEDULER:
		return time_between(job->ready, job->run);
	case PHASE_HW_QUEUE:
		return time_between(job->run, job->start);
	case PHASE_EXECUTION:
		return time_between(job->start, done);
	case PHASE_DEVICE:
		return job->flags & JOB_DEVICE_TIME ? time_between(job->run, done) : TIME_UNKNOWN;
	case PHASE_WAIT:
		return time_between(job->queued, job->run);
	default:
		return time_between(job->queued, done);
	}
}

/* Whether the trace ended with the job still in the scheduler. */
static inline bool job_still_queued(const struct job *job)
{
	return (job->flags & (JOB_OPEN | JOB_RAN | JOB_MAY_HAVE_RUN)) == JOB_OPEN;
}

/* The time of a job's last event. An open job lasts until the end of the trace. */
s64 job_last_seen(const struct model *model, const struct job *job);

/* Returns the newest job with that finished fence, or NONE. */
u32 job_find(const struct model *model, struct fence_id id);
bool job_is_stuck(const struct model *model, const struct job *job);
/* Whether the job before it in its context is still queued. */
bool job_context_is_stalled(const struct model *model, const struct job *job);

/* Whether the trace lists every dependency of @job. */
bool job_lists_deps(const struct model *model, const struct job *job);
/* Says what a kernel job does, as in "buffer move", or returns NULL. */
const char *job_kernel_kind(const struct model *model, const struct job *job);

/* Returns "CONTEXT:SEQNO", or "?:N" for a placeholder. */
struct short_text fence_text(struct fence_id id);

/* Declares @pos, a pointer to each dependency of @job in turn. */
#define job_for_each_dep(pos, model, job)	__for_each_dep(pos, model, (job)->deps)
#define __for_each_dep(pos, model, first)						\
	for (const struct dep *pos = vec_get(&(model)->deps, first); pos;		\
	     pos = vec_get(&(model)->deps, pos->next))

/* The job that @dep waits for, or NONE. */
u32 dep_job(const struct model *model, const struct dep *dep);
struct fence_id dep_fence(const struct model *model, const struct dep *dep);
/* True if @job had to wait only until the other job was run, not until it finished. */
bool dep_run_only(const struct model *model, const struct job *job, const struct dep *dep);
/*
 * When @dep was met: 0 if that was before @job was queued, TIME_MAX if it had not been when the
 * trace ended, or TIME_UNKNOWN.
 */
s64 dep_met(const struct model *model, const struct job *job, const struct dep *dep);
bool job_has_unmet_dep(const struct model *model, const struct job *job);

#endif
