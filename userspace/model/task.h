/* SPDX-License-Identifier: GPL-2.0 */
/* Threads, their states over time, and which one ran on each CPU. */
#ifndef MODEL_TASK_H
#define MODEL_TASK_H

#include "trace/event.h"
#include "util/vec.h"

struct model;
struct job;

enum wake_cause {
	WAKE_NONE,		/* not a wake-up: preempted, or any other state */
	WAKE_TASK,		/* by the task at index @by */
	WAKE_IRQ,		/* by an interrupt, such as a timer's */
	WAKE_JOB,		/* straight after the job at index @by ended, on the same CPU */
	WAKE_FENCE,		/* the same, for the fence at index @by */
	WAKE_VBLANK,		/* the same, for a vblank */
	WAKE_FLIP,		/* the same, for the completion event of the flip at index @by */
};

/* A task's state, from this time until its next slice or the end of the trace. */
struct slice {
	s64 from;
	union {
		u32 by;
		u32 function;	/* TASK_BLOCKED: the name of where it sleeps, or NONE */
	};
	s16 cpu;		/* where it runs or waits to; else where it last ran */
	u8 state;		/* enum task_state */
	u8 wake : 4;		/* enum wake_cause */
	bool thinned : 1;	/* it stands for dropped slices, or lacks its CPU's switches */
	bool needed : 1, followed : 1;	/* private to model/ */
};

/* A thread. The idle tasks, with pid 0, are not in the model. */
struct task {
	s32 pid;
	s32 tgid;		/* or PID_UNKNOWN */
	u32 comm;		/* the last one it had */
	u32 process;		/* the task whose pid is tgid; itself if that is unknown */
	s64 began;		/* when the trace first shows it start a program; or 0 */
	s64 draws_since;	/* under a focus, when the process first drew; or 0 */
	VEC(struct slice) slices;
	/* Private to model/. */
	struct slice early_wake;
	s64 needed_until;
	s64 drew_before, drew_after;	/* last before a window's margin; first after it */
	u32 drawings;
	bool woken_early;
	u32 open_marker;
	u32 open_wait;
};

/* @task has the CPU from this time until the next switch. */
struct cpu_switch {
	s64 from;
	u32 task;		/* NONE when idle */
	bool needed;		/* private to model/ */
};

/* A vblank wakes at most this many tasks that no other event accounts for. */
#define CPU_WAKES	4

struct cpu {
	VEC(struct cpu_switch) switches;
	/* The last fence signal or vblank on this CPU, which may cause the next wake-up. */
	struct {
		s64 time;
		s32 pid;
		u32 by;
		enum wake_cause cause;
		bool in_irq;
	} signal;
	s32 woken[CPU_WAKES];	/* the pids of the last tasks that an interrupt woke from it */
	u32 wakes;
};

/* A task in dma_fence_wait(). */
struct fence_wait {
	s64 from;
	s64 to;			/* or TIME_UNKNOWN */
	u32 task;
	u32 fence;		/* in model.fences */
	bool open;		/* it had not ended when the trace did */
};

/* Returns the latest task that had @pid, or NONE. */
u32 task_find(const struct model *model, s32 pid);
/* The slice of @task that holds @time, or NULL before its first. */
const struct slice *task_slice_at(const struct task *task, s64 time);
/* The client: the index of the process that queued @job, or NONE. */
u32 job_client(const struct model *model, const struct job *job);
/* For any index or NONE: NONE, PID_UNKNOWN and NULL where the trace does not say. */
u32 task_process(const struct model *model, u32 task);
s32 task_pid(const struct model *model, u32 task);
const char *task_comm(const struct model *model, u32 task);

/* The slices and counters that programs wrote to trace_marker. */

struct marker {
	s64 from;
	s64 to;			/* from, for free text; TIME_UNKNOWN if its end was not seen */
	u32 name;
	u32 task;		/* or NONE */
	u32 parent;		/* the slice of that thread around it, or NONE */
	u8 kind;		/* enum marker_kind of the event that made it */
	bool open;		/* its end has not come, or may have been lost */
};

struct counter_sample {
	s64 time;
	s64 value;
};

struct counter {
	u32 name;
	u32 process;		/* a task, or NONE */
	VEC(struct counter_sample) samples;
};

#endif
