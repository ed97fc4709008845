/* SPDX-License-Identifier: GPL-2.0 */
/* The state that sched_old.c, for jobs, shares with sched_old_deps.c, for their dependencies. */
#ifndef INPUT_SCHED_OLD_H
#define INPUT_SCHED_OLD_H

#include "input/dialects/job.h"

enum old_stage {
	OLD_QUEUED,
	OLD_RUN,
	OLD_DONE,
};

/* The newest job whose fence was at one address. */
struct old_job {
	struct fence_id fence;	/* a placeholder, until the job is named */
	u64 serial;		/* distinguishes it from earlier jobs at that address */
	u64 id;
	u32 entity;
	u32 ring;
	s64 seen;		/* the time of its latest event */
	enum old_stage stage;
	u32 twin;		/* another queued job with its ring name and id, or NONE */
	u32 next;		/* the job queued after it by its entity, or NONE */
	bool behind;		/* a job that its entity queued earlier has not run yet */
};

/* Refers to one of old_state.jobs. A zeroed one refers to none. */
struct old_ref {
	u32 index;
	u64 serial;
};

struct old_entity {
	u64 context;		/* of its jobs' finished fences; 0 until one is named */
	struct old_ref last;
	s32 thread;		/* the pid of its scheduler's own thread, or 0 */
};

/* A dependency that belongs to one of two twins: jobs with the same ring name and id. */
struct old_wait {
	struct fence_id on;
	u32 jobs[2];		/* the second is NONE if the trace may lack the twin */
	s64 time;
	s32 pid, cpu;
	u64 losses;		/* old_state.losses at that time */
	struct old_ref target;	/* the job that @on belongs to */
	bool was_met;
	bool last_of_thread;	/* that thread has not turned to another job since */
};

/* The job to which the next fence signal from a thread or a CPU should belong. */
struct old_expectation {
	bool active;
	bool reserved;		/* the job's end is waiting in @slot of the event queue */
	s32 pid, cpu;
	enum irq_context context;
	struct old_ref job;
	u64 slot;
	u64 losses;		/* old_state.losses when the expectation was set */
};

struct old_state {
	struct decoder *decoder;
	VEC(struct old_job) jobs;
	VEC(struct old_entity) entities;
	VEC(struct old_wait) waits;
	VEC(struct old_expectation) expectations;
	struct map by_address, by_id, entity_map, expectation_map, finished_contexts;
	struct map other_contexts, other_seqnos;	/* by ring and id, from amdgpu_cs_ioctl */
	u64 serial;
	u64 losses;		/* how many times events were lost */
	u64 waits_dropped;
	bool has_signals;
};

/* Returns NULL if there is no job, or if another has reused its address. */
static inline struct old_job *old_job_find(const struct old_state *state, struct old_ref ref)
{
	struct old_job *job = ref.serial ? &state->jobs.at[ref.index] : NULL;

	return job && job->serial == ref.serial ? job : NULL;
}

static inline bool old_job_named(const struct old_job *job)
{
	return !(job->fence.context & FENCE_UNNAMED);
}

/* If events were lost since the job was last seen, another job may now have its address. */
static inline bool old_job_maybe_lost(const struct decoder *decoder, const struct old_job *job)
{
	return job->seen <= decoder->maybe_lost_until;
}

/* Replaces the job's placeholder with @fence, unless that contradicts what is known. */
void old_job_name(struct old_state *state, struct old_job *job, struct fence_id fence,
		  const struct record *record);
/* Returns true if the record is from the ring's own thread, which existed up to Linux 6.7. */
bool old_is_ring_thread(const struct old_state *state, const struct record *record, u32 ring);

void old_add_wait(struct old_state *state, const struct record *record);
/* These maintain the index of queued jobs. @run is the job's run record, or NULL if it has none. */
void old_job_enter_queue(struct old_state *state, u32 index);
void old_job_leave_queue(struct old_state *state, u32 index, const struct record *run);

#endif
