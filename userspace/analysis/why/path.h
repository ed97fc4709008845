/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The critical path of a job, as linked steps that lead back in time. path_step() has all
 * the logic, so that the page can store its results and follow them for any job:
 *
 *	time = job_last_seen(job), floor = job->seen
 *	for (id = path_first_step(job); id != NONE && time > floor; id = step.next) {
 *		step = steps[id], until = max(step.from, floor)
 *		for (via = step.via; via != NONE && time > until; via = steps[via].next)
 *			take(steps[via].idle ? step : steps[via], max(steps[via].from, until))
 *		take(step, until)
 *	}
 *
 * where take(what, from), if from < time, gives from..time to @what and sets time = from. Any
 * time that is left at the end is unknown. The links have no cycle, whatever the trace holds.
 */
#ifndef ANALYSIS_PATH_H
#define ANALYSIS_PATH_H

#include "analysis/why/cause.h"
#include "model/model.h"

struct path_step {
	s64 from;
	u32 next;		/* or NONE */
	u32 via;		/* the first of the ring's spans to go through, or NONE */
	u32 job;		/* whose time it is; else the job that waits; or NONE */
	u32 fence;		/* in model.fences, or NONE */
	u8 cause;
	u8 detail;
	bool idle;		/* for a ring's span: the ring had nothing to do */
};

/* Indices that do not apply are NONE. */
struct segment {
	s64 from, to;
	u32 job;		/* as in the step */
	u32 task;		/* the job's client, the fence's signaller, or the task itself */
	/*
	 * Who was delayed. If the cause is a task's, this is the task that it went on to wake.
	 * Otherwise it is a job, which differs from @job if that one was only ahead on the ring.
	 */
	u32 waiter;
	u32 lock_wait;		/* CAUSE_LOCK; else a wait for a lock whose holder this delayed */
	union {
		u32 fence;	/* CAUSE_FENCE and CAUSE_UNKNOWN: in model.fences */
		u32 rival;	/* who had the CPU, the engine or the lock */
		u32 function;	/* DETAIL_UNINTERRUPTIBLE: the name of where, or NONE */
	};
	u8 cause;
	u8 detail;
	s16 cpu;		/* CAUSE_CPU and CAUSE_RUNNING; else CPU_UNKNOWN */
};

static inline s64 segment_ns(const struct segment *segment)
{
	return segment->to - segment->from;
}

/* True for a sleep that the task chose: it had nothing to do until a timer, input or a vblank. */
static inline bool segment_is_idle(const struct segment *segment)
{
	return segment->cause == CAUSE_SLEEP && segment->detail != DETAIL_UNINTERRUPTIBLE &&
	       segment->detail != DETAIL_STOPPED;
}

/* The time that one cause and owner took in a late frame, and in an ordinary one if compared. */
struct growth {
	s64 ns;
	s64 typical_ns;
	u32 parts;		/* how many jobs, or tasks that had the CPU or the lock */
	struct segment segment;	/* the longest, of the part that has the most */
};

/* The segments cover from..to exactly, in time order. */
struct path {
	s64 from, to;
	VEC(struct segment) segments;
};

/* Builds what all the paths of a finalized model share, in linear time. */
struct paths *paths_new(const struct model *model);
void paths_free(struct paths *paths);

/* Steps are numbered from 0: three for each job, then one for each ring span. */
u32 path_step_count(const struct paths *paths);
u32 path_first_step(u32 job);
struct path_step path_step(const struct paths *paths, u32 id);

/* Fills in the path of a job from its first event to its last, or to the end of the trace. */
void path_of_job(struct path *path, const struct paths *paths, u32 index);

/* What a job that had not ended with the trace was still waiting for. */

enum blocker_kind {
	BLOCKER_NONE,		/* it is on the hardware, or the trace shows nothing in its way */
	BLOCKER_DEPENDENCY,	/* @job is a dependency */
	BLOCKER_CONTEXT,	/* it is earlier in the same context */
	BLOCKER_RING,		/* it is ahead on the hardware */
	BLOCKER_FENCE,		/* there is no job, but @fence */
};

struct blocker {
	enum blocker_kind kind;
	u32 job;
	u32 fence;
};

/* Returns what directly blocks the open job at @index. */
struct blocker blocker_of(const struct model *model, u32 index);
struct fence_id blocker_fence(const struct model *model, const struct blocker *blocker);

#endif
