/* SPDX-License-Identifier: GPL-2.0 */
/* Where jobs run: rings, the schedulers that feed them, and their timeouts. */
#ifndef MODEL_RING_H
#define MODEL_RING_H

#include "trace/drivers.h"
#include "trace/event.h"

struct model;
struct job;

/* Whether execution can be estimated from completions and, if not, why. The last that fits wins. */
enum ring_mode {
	RING_IN_ORDER,
	RING_OUT_OF_ORDER,
	RING_AMBIGUOUS,		/* the trace cannot tell devices apart */
	RING_SHARED,		/* several schedulers have this name */
	RING_UNSEEN,		/* its events do not show when a job starts */
	RING_FIRMWARE,		/* the driver is known to leave scheduling to firmware */
	RING_MODES
};

/* All the schedulers that share a device name and a ring name. */
struct ring {
	u32 dev;
	u32 name;
	u32 driver;
	u32 scheds;		/* how many */
	enum ring_mode mode;
	bool own_events;	/* its jobs have JOB_OWN_EVENTS */
	/* model_finalize() sets these. */
	const struct gpu_driver *gpu;
	u32 engine;		/* the first of the rings that compete with it, or itself */
	bool shares_engine;
	/* Private to model/. */
	u32 fence_driver;	/* that of its hardware fences */
	u32 types;		/* the set of event types that it has had */
};

struct sched {
	u64 id;
	u32 ring;
	u32 credit_limit;	/* 0 if unknown */
	u32 last_done;		/* its latest completion; job.ring_prev leads to the others */
	u32 oldest_open;	/* of the jobs on its hardware when the trace ended, or NONE */
	bool shows_returns;	/* one of its jobs was seen to return from run_job */
	/* Scratch for model_finalize(). */
	s64 latest_end;
	u32 last_run;
	u32 next_timeout;
};

/* One run of a scheduler's timeout handler. */
struct timeout {
	s64 from;
	s64 to;			/* or TIME_UNKNOWN */
	u32 sched;
	u32 job;		/* the oldest on the hardware at the time, or NONE */
	u32 next;		/* of the same scheduler */
	bool hang;		/* that job then failed, or never ended; true once for a job */
	bool repeat;		/* another timeout of that job stands for this one */
	bool early;		/* it began too soon to be a timeout, so it had another purpose */
	bool fault;		/* that purpose was to recover from a fault of the job */
};

/* The job's index in model.rings, or NONE. */
u32 job_ring(const struct model *model, const struct job *job);
/* Never returns NULL, in a finalized model. */
const struct gpu_driver *job_driver(const struct model *model, const struct job *job);
/* Returns the SHOWS_* bits that hold for the jobs of the ring at @index, which may be NONE. */
u32 ring_shows(const struct model *model, u32 index);
/* Why the ring has device time, as a clause; NULL for RING_IN_ORDER. */
extern const char *const ring_mode_reasons[];

#endif
