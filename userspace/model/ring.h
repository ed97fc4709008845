/* SPDX-License-Identifier: GPL-2.0 */
/* Where jobs run: rings, the schedulers that feed them, and their timeouts. */
#ifndef MODEL_RING_H
#define MODEL_RING_H

#include "trace/event.h"

struct model;
struct job;

/* Whether execution can be estimated from completions and, if not, why. */
enum ring_mode {
	RING_IN_ORDER,
	RING_FIRMWARE,		/* the driver is known to leave scheduling to firmware */
	RING_SHARED,		/* several schedulers have this name */
	RING_AMBIGUOUS,		/* the trace cannot tell devices apart */
	RING_OUT_OF_ORDER,
	RING_MODES
};

/* All the schedulers that share a device name and a ring name. */
struct ring {
	u32 dev;
	u32 name;
	u32 driver;
	u32 scheds;		/* how many */
	enum ring_mode mode;
};

struct sched {
	u64 id;
	u32 ring;
	u32 credit_limit;	/* 0 if unknown */
	u32 last_done;		/* its latest completion; job.ring_prev leads to the others */
	u32 oldest_open;	/* of the jobs on its hardware when the trace ended, or NONE */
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
};

/* The job's index in model.rings, or NONE. */
u32 job_ring(const struct model *model, const struct job *job);
/* Why the ring has device time, as a clause; NULL for RING_IN_ORDER. */
const char *ring_mode_reason(enum ring_mode mode);

#endif
