/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The model of a trace, built one event at a time. Files, the live view and the flight recorder all
 * use it.
 *
 * Objects are elements of arrays and refer to each other by index, or NONE. Only model/ writes
 * them; other code reads through a const pointer, after model_finalize().
 */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "model/display.h"
#include "model/job.h"
#include "model/lock.h"
#include "model/ring.h"
#include "model/task.h"
#include "trace/info.h"

/* A period in which events may be missing. */
struct gap {
	s64 from, to;
};

/* Sorted and without overlap once the model is finalized. */
struct gaps {
	VEC(struct gap) list;
};

enum gap_kind {
	GAP_JOBS,		/* jobs and fences */
	GAP_CPU,		/* context switches and wake-ups */
	GAP_FRAMES,		/* markers, vblanks and flips */
	GAP_LOCKS,		/* lock waits; paths only lose detail, so timelines omit these */
	GAP_KINDS
};

struct job_index {
	u32 *buckets;
	u32 mask;
	u8 contexts[4096];	/* by a context's low bits: whether it may have a job */
};

/*
 * No event marks the end of an interrupt, so what comes later is not taken for a signal's effect.
 */
#define SIGNAL_REACH_NS	NSEC_PER_MSEC
/* What a signal causes directly, with no other event between them, comes this soon. */
#define CALLBACK_NS	(100 * NSEC_PER_USEC)
#define SIGNAL_SLOTS	64

/* The last fence to signal on a CPU, other than an array or a chain. */
struct last_signal {
	struct event_fence fence;
	s64 time;
	s32 cpu, pid;
	bool in_irq;
};

struct model {
	struct names *names;
	struct focus *focus;		/* or NULL */
	const struct trace_info *info;	/* as given to model_finalize() */
	s64 start, end;
	s64 pruned_until;		/* what had ended before this was dropped; or 0 */
	u32 types;			/* the set of event types that the trace can show */
	u32 lost_types;			/* those of them that have a gap */

	VEC(struct job) jobs;		/* in order of first event, which is queue order */
	struct job_list runs;		/* the jobs with a run time, in that order */
	struct job_list completions;	/* the jobs with a done time, in that order */
	VEC(struct dep) deps;
	VEC(struct fence) fences;
	VEC(struct context) contexts;
	VEC(struct ring) rings;
	VEC(struct sched) scheds;
	VEC(struct timeout) timeouts;	/* by start */
	VEC(struct task) tasks;
	VEC(struct cpu) cpus;		/* by number */
	VEC(struct fence_wait) fence_waits;	/* by start */
	VEC(struct marker) markers;	/* by time of their first event */
	VEC(struct counter) counters;
	VEC(struct vblank) vblanks;	/* by the time of their interrupt */
	VEC(struct crtc) crtcs;
	VEC(struct flip) flips;		/* in order of first event */
	struct locks locks;
	struct gaps gaps[GAP_KINDS];
	VEC(struct interruption) interruptions;	/* each is among the gaps too */

	/* Private to model/. */
	struct job_index job_index;
	struct last_signal signals[SIGNAL_SLOTS];	/* by the low bits of the CPU's number */
	bool completions_unsorted;
	struct gaps suspensions;
	s64 last_job_event;
	s64 unseen_job_signal;		/* when a job that has no events last ended */
	struct map fence_map, context_map, ring_map, sched_map, timeout_map, task_map;
	struct map marker_map, counter_map, flip_map, vblank_request_map;
};

struct model *model_new(struct names *names);
void model_free(struct model *model);

void model_add(struct model *model, const struct event *event);

/*
 * Computes what depends on later events: phases, hangs, and the state of unfinished jobs. More
 * events may follow, and then another call. @info must outlive the model's use.
 */
void model_finalize(struct model *model, const struct trace_info *info);

/*
 * Drops what had ended before @time. The model must be finalized first, unless no job from before
 * then is open. Indices change, except those of tasks, rings and CRTCs.
 */
void model_prune(struct model *model, s64 time);
/*
 * Drops the tasks that nothing refers to and that have not run lately, and renumbers the rest. A
 * live reader must then send each task's name again.
 */
void model_prune_tasks(struct model *model);
/* Returns about how many bytes model_prune() could free. */
u64 model_size(const struct model *model);

/* Whether events of that kind may be missing anywhere in @from..@to. */
bool model_has_gap(const struct model *model, enum gap_kind kind, s64 from, s64 to);
/* Returns when the first gap at or after @from begins, or TIME_MAX if there is none. */
s64 model_gapless_until(const struct model *model, enum gap_kind kind, s64 from);
/* Whether @job ended, but took longer by the time that the machine needed to suspend and resume. */
bool job_spans_suspension(const struct model *model, const struct job *job);

/*
 * Whether @job may have waited behind one that ran in a recent gap. Its ring's last known
 * completion was at @previous. Where the trace has credits, they show such a job.
 */
bool job_may_follow_lost(const struct model *model, const struct job *job, s64 previous);

/* For a walk along @list. Its jobs are scattered, so this prefetches a later one. */
static inline const struct job *job_of_list(const struct model *model, const struct job_list *list,
					    u32 position)
{
	const struct job *ahead = &model->jobs.at[list->at[min(position + 16, list->len - 1)]];

	__builtin_prefetch(&ahead->queued);
	__builtin_prefetch(&ahead->flags);
	return &model->jobs.at[list->at[position]];
}

static inline double model_seconds(const struct model *model, s64 time)
{
	return (double)time_between(model->start, time) / NSEC_PER_SEC;
}

/* NULL if unknown. */
static inline const char *model_name(const struct model *model, u32 name)
{
	return names_get(model->names, name);
}

#endif
