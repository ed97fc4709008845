/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The events into which input/ turns every file format and every kernel's tracepoints. A string is
 * stored as its number in the reader's struct names.
 */
#ifndef TRACE_EVENT_H
#define TRACE_EVENT_H

#include "util/names.h"

struct fence_id {
	u64 context;
	u64 seqno;
};

/*
 * This bit in a context marks a placeholder fence, which identifies a job until the trace names its
 * real fence. The jobs of one entity share a placeholder context, and each has its own seqno.
 */
#define FENCE_UNNAMED		(UINT64_C(1) << 63)

#define PID_UNKNOWN		(-1)
#define CPU_UNKNOWN		(-1)

/* Each comment names the member of struct event that the type uses. */
enum event_type {
	EVENT_JOB_QUEUE,	/* job */
	EVENT_JOB_DEP,		/* dep */
	EVENT_JOB_BLOCKED,	/* dep; the scheduler is waiting for it */
	EVENT_JOB_READY,	/* job; its dependencies, which no event names, are met */
	EVENT_JOB_RUN,		/* job */
	EVENT_JOB_DONE,		/* job */
	EVENT_JOB_RETIRED,	/* job; it has ended, perhaps long ago */
	EVENT_JOB_NAMED,	/* named; replaces a placeholder fence */
	EVENT_TIMEOUT,		/* place */
	EVENT_TIMEOUT_END,	/* place, of which only sched_id is set */
	EVENT_FENCE_SIGNAL,	/* fence; it also ends the job that has this fence */
	EVENT_FENCE_WAIT,	/* fence */
	EVENT_FENCE_WAIT_END,	/* fence */
	EVENT_VBLANK,		/* vblank */
	EVENT_VBLANK_REQUEST,	/* flip: file, crtc, seq */
	EVENT_FLIP_QUEUE,	/* flip: all but dep */
	EVENT_FLIP_DEP,		/* flip: id, dep, and DEP_* flags */
	EVENT_FLIP_DONE,	/* flip: file, crtc, seq; it may also answer a vblank request */
	EVENT_FLIP_END,		/* flip: id, dev, crtc */
	EVENT_SWITCH,		/* sched_switch */
	EVENT_WAKE,		/* wake */
	EVENT_BLOCKED_IN,	/* blocked */
	EVENT_MARKER,		/* marker */
	EVENT_LOCK_WAIT,	/* lock; the event's time is the end of the wait */
	EVENT_LOCK_PENDING,	/* lock; the event's pid is the waiter's */
	EVENT_SUSPEND,		/* suspended; the machine begins to suspend, or has resumed */
	EVENT_LOCK_HOLDER,	/* lock; wait_ns is the hold, and owner_pid the waiter */
	EVENT_TASK,		/* task; before any other event, its time may be 0 */
	EVENT_LOST,		/* lost */
	EVENT_TYPES
};

/*
 * Sets of event types. Each type is in exactly one of these first sets, and all else follows from
 * that: the option of 'gpuline record' that enables it, and what a gap in its buffer puts in doubt.
 */
#define EVENTS_SCHEDULER	(BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_DEP) |		\
				 BIT(EVENT_JOB_BLOCKED) | BIT(EVENT_JOB_RUN) |		\
				 BIT(EVENT_JOB_DONE) | BIT(EVENT_JOB_NAMED) |		\
				 BIT(EVENT_JOB_READY) | BIT(EVENT_JOB_RETIRED) |	\
				 BIT(EVENT_TIMEOUT) | BIT(EVENT_TIMEOUT_END))
#define EVENTS_FENCE_SIGNALS	BIT(EVENT_FENCE_SIGNAL)
#define EVENTS_FENCE_WAITS	(BIT(EVENT_FENCE_WAIT) | BIT(EVENT_FENCE_WAIT_END))
#define EVENTS_VBLANKS		(BIT(EVENT_VBLANK) | BIT(EVENT_VBLANK_REQUEST) |	\
				 BIT(EVENT_FLIP_QUEUE) | BIT(EVENT_FLIP_DEP) |		\
				 BIT(EVENT_FLIP_DONE) | BIT(EVENT_FLIP_END))
#define EVENTS_MARKERS		BIT(EVENT_MARKER)
#define EVENTS_CPU		(BIT(EVENT_SWITCH) | BIT(EVENT_WAKE) | BIT(EVENT_BLOCKED_IN))
#define EVENTS_LOCKS		(BIT(EVENT_LOCK_WAIT) | BIT(EVENT_LOCK_PENDING) |	\
				 BIT(EVENT_LOCK_HOLDER))
/* The reader makes these itself. They have no tracepoint. */
#define EVENTS_SYNTHETIC	(BIT(EVENT_TASK) | BIT(EVENT_LOST))

#define EVENTS_FENCES		(EVENTS_FENCE_SIGNALS | EVENTS_FENCE_WAITS)
/* If any of these is lost, the history of a job may be incomplete. */
#define EVENTS_JOBS_AND_FENCES	(EVENTS_SCHEDULER | EVENTS_FENCES)
/* A reader always delivers these, whichever types it is asked for. */
#define EVENTS_JOBS		(EVENTS_JOBS_AND_FENCES | EVENTS_SYNTHETIC | BIT(EVENT_SUSPEND))
#define EVENTS_FRAMES		(EVENTS_VBLANKS | EVENTS_MARKERS)
#define EVENTS_ALL		(BIT(EVENT_TYPES) - 1)

_Static_assert(EVENTS_JOBS + EVENTS_FRAMES + EVENTS_CPU + EVENTS_LOCKS == EVENTS_ALL,
	       "each event type must be in exactly one set");

/* The groups of events that 'gpuline record' turns on and off. */
enum {
	RECORD_JOBS		= BIT(0),
	RECORD_FENCES		= BIT(1),
	RECORD_VBLANKS		= BIT(2),
	RECORD_MARKERS		= BIT(3),
	RECORD_LOCKS		= BIT(4),
	RECORD_SCHED		= BIT(5),
	RECORD_EXTRA		= BIT(6),	/* events of any kind that the user named */
	RECORD_DEFAULT		= RECORD_JOBS | RECORD_FENCES | RECORD_VBLANKS | RECORD_MARKERS |
				  RECORD_LOCKS | RECORD_SCHED,
};

/* Returns the event types in a set of RECORD_* groups. */
static inline u32 recording_types(u32 groups)
{
	return (groups & RECORD_JOBS ? EVENTS_SCHEDULER : 0) |
	       (groups & RECORD_FENCES ? EVENTS_FENCES : 0) |
	       (groups & RECORD_VBLANKS ? EVENTS_VBLANKS : 0) |
	       (groups & RECORD_MARKERS ? EVENTS_MARKERS : 0) |
	       (groups & RECORD_LOCKS ? EVENTS_LOCKS : 0) |
	       (groups & RECORD_SCHED ? EVENTS_CPU : 0);
}

/* Adds the types that are enabled together with @types, and so are lost together with them. */
static inline u32 events_recorded_with(u32 types)
{
	return types | (types & EVENTS_SCHEDULER ? EVENTS_SCHEDULER : 0) |
	       (types & EVENTS_FENCE_WAITS ? EVENTS_FENCE_WAITS : 0) |
	       (types & EVENTS_CPU ? EVENTS_CPU : 0) |
	       (types & EVENTS_LOCKS ? EVENTS_LOCKS : 0);
}

/* Either name can be NAME_UNKNOWN. sched_id is 0 where the events have none. */
struct ring_id {
	u32 dev;
	u32 ring;
	u64 sched_id;
};

enum {
	/* These say which members of struct event_job are valid. */
	JOB_HAS_RING		= BIT(0),
	JOB_HAS_CLIENT		= BIT(1),
	JOB_HAS_PRIORITY	= BIT(2),
	JOB_HAS_CREDITS		= BIT(3),	/* credits and credit_limit; at run, in_flight */
	JOB_HAS_ERROR		= BIT(4),
	JOB_HAS_HW_FENCE	= BIT(5),
	/* These describe the job. */
	JOB_KERNEL		= BIT(6),	/* it is the kernel's, whichever task queued it */
	JOB_NEVER_RAN		= BIT(7),	/* it ended without being handed to the driver */
	JOB_NO_HARDWARE		= BIT(8),	/* it ended without a hardware fence */
	JOB_UNSEEN_START	= BIT(9),	/* nothing shows when the hardware takes it up */
	JOB_AMBIGUOUS_RING	= BIT(10),	/* several devices have a ring of this name */
	JOB_CLIENT_ZERO		= BIT(11),	/* its client id is 0, whose meaning varies */
	JOB_NO_DEPS		= BIT(12),	/* its dialect lists no dependencies */
	JOB_OWN_EVENTS		= BIT(13),	/* it comes from a driver's own dialect */
	JOB_LAZY_SIGNAL		= BIT(14),	/* its fence signals late unless it is awaited */
	JOB_MEASURED		= BIT(15),	/* the hardware gave its execution_ns */
	JOB_EVENT_FLAGS		= BIT(16) - 1,	/* the model uses the higher bits */
};

struct event_job {
	struct fence_id fence;
	struct ring_id place;
	u32 flags;
	u32 driver;		/* or NAME_UNKNOWN */
	/* EVENT_JOB_QUEUE sets these. */
	u64 client_id;
	s32 tgid;		/* or PID_UNKNOWN */
	s32 priority;		/* as defined in <linux/gpuline.h> */
	u32 credits;
	u32 credit_limit;
	/* EVENT_JOB_RUN sets this. */
	u32 in_flight;
	/* EVENT_JOB_DONE sets these. */
	s32 error;
	union {
		struct fence_id hw_fence;
		/* These apply with JOB_OWN_EVENTS or JOB_MEASURED. */
		struct {
			s64 ago;	/* how long before this event it ended; 0 if unknown */
			s64 execution_ns;
		};
	};
};

enum {
	DEP_SIGNALED		= BIT(0),	/* it had signalled already */
	DEP_RUN_ONLY		= BIT(1),	/* it is met when the other job runs */
	DEP_UNOPENED		= BIT(2),	/* an array or chain whose fences are not listed */
	DEP_IS_JOB		= BIT(3),	/* a job's fence, even if the trace lacks the job */
	DEP_EXACT		= BIT(4),	/* a clear flag above means no, not unknown */
	DEP_CUT			= BIT(5),	/* the job has more, which are not listed */
	DEP_EVENT_FLAGS		= BIT(6) - 1,
};

struct event_dep {
	struct fence_id fence;	/* of the job that waits */
	struct fence_id on;	/* a job is named by its finished fence */
	u32 flags;
};

struct event_named {
	struct fence_id placeholder;
	struct fence_id fence;
};

/* What the name of a fence's driver says about it. */
enum fence_kind {
	FENCE_OTHER,
	FENCE_OF_GPU,		/* that driver is in trace/drivers.c */
	FENCE_CONTAINER,	/* an array, or a node of a chain */
	FENCE_NAMELESS,		/* it has signalled, and lost its names */
};

/* The kernel's fence events keep only the low 32 bits of both numbers. */
struct event_fence {
	struct fence_id id;
	u32 driver;
	u32 timeline;
	enum fence_kind kind;
};

struct event_vblank {
	u32 crtc;
	u32 seq;
	s64 hardware_time;	/* on CLOCK_MONOTONIC; 0 if the driver has none */
};

enum {
	FLIP_NO_FRAME	= BIT(0),	/* it shows no new picture, as when a cursor moves */
	FLIP_NO_EVENT	= BIT(1),	/* it has no completion event */
	FLIP_NO_VBLANK	= BIT(2),	/* its device has no vblank counter */
};

struct event_flip {
	u64 id;			/* of the commit */
	u64 file;		/* identifies the DRM file that gets the completion event; or 0 */
	struct fence_id dep;
	u32 dev, driver;
	u32 crtc;
	u32 seq;
	s32 tgid;
	u32 flags;
};

enum task_state {
	TASK_UNKNOWN,
	TASK_RUNNING,
	TASK_RUNNABLE,
	TASK_SLEEPING,
	TASK_BLOCKED,		/* in an uninterruptible sleep */
	TASK_STOPPED,		/* by a signal or a debugger */
	TASK_DEAD,
};

struct event_switch {
	s32 prev_pid;
	s32 next_pid;
	enum task_state prev_state;
};

struct event_wake {
	s32 pid;
	s32 target_cpu;
};

/* Names the kernel function of a task's latest uninterruptible sleep. */
struct event_blocked {
	s32 pid;
	u32 function;
};

enum marker_kind {
	MARKER_BEGIN,		/* opens a slice on this thread's stack */
	MARKER_END,		/* closes the innermost one */
	MARKER_ASYNC_BEGIN,	/* paired by name and value */
	MARKER_ASYNC_END,
	MARKER_CONTEXT_BEGIN,	/* paired by thread and value */
	MARKER_CONTEXT_END,
	MARKER_GLOBAL_BEGIN,	/* paired by value alone */
	MARKER_GLOBAL_END,
	MARKER_SPAN,		/* lasts value ns from now; if negative, it ends now */
	MARKER_COUNTER,
	MARKER_TEXT,
};

struct event_marker {
	enum marker_kind kind;
	u32 name;
	s32 tgid;		/* or PID_UNKNOWN */
	s64 value;
	s64 offset;		/* from the event's time to the marker's */
};

/* A return address. Without symbols, the name is the address in hexadecimal. */
struct stack_frame {
	u32 function;
	u32 offset;
};

struct event_lock {
	u64 lock;		/* identifies the lock; in text, a hashed address */
	u32 name;		/* its symbol or its class, if it has one */
	u32 flags;		/* GPULINE_LOCK_* */
	s32 ret;
	s32 owner_pid;		/* or PID_UNKNOWN */
	s64 wait_ns;
	s64 weight_ns;
	struct stack_frame caller;
	u32 depth;
	const struct stack_frame *stack;	/* from the caller outwards */
};

/* Sent when a task's name or process is first known, and when it changes. */
struct event_task {
	s32 pid;
	s32 tgid;		/* or PID_UNKNOWN */
	u32 comm;		/* or NAME_UNKNOWN */
	bool is_new;		/* until now, the pid was another task's */
	bool began;		/* it may be starting a program */
};

/* One buffer lacks events from @since to the time of this event. */
struct event_lost {
	s64 since;
	u32 types;		/* the set of event types that the buffer may have held */
};

struct event {
	enum event_type type;
	s32 cpu;		/* or CPU_UNKNOWN */
	s64 time;		/* 0..TIME_MAX, and never before the previous event's */
	s32 pid;		/* the thread on that CPU, or PID_UNKNOWN */
	bool in_irq;		/* in an interrupt, hard or soft: that thread is a bystander */
	union {
		struct event_job job;
		struct event_dep dep;
		struct event_named named;
		struct ring_id place;
		struct event_fence fence;
		struct event_vblank vblank;
		struct event_flip flip;
		struct event_switch sched_switch;
		struct event_blocked blocked;
		struct event_wake wake;
		struct event_marker marker;
		struct event_lock lock;
		struct event_task task;
		struct event_lost lost;
		bool suspended;
	};
};

/* Receives each event in turn. The event is valid only during the call. */
struct event_sink {
	void (*take)(void *context, const struct event *event);
	void *context;
};

#endif
