/* SPDX-License-Identifier: GPL-2.0 */
/* The slices and counters that programs wrote to trace_marker. */
#ifndef MODEL_MARKER_H
#define MODEL_MARKER_H

#include "trace/event.h"
#include "util/vec.h"

struct marker {
	s64 from;
	s64 to;			/* from, for free text; TIME_UNKNOWN if its end was not seen */
	u32 name;
	u32 task;		/* or NONE */
	u32 parent;		/* the slice of that thread around it, or NONE */
	u16 depth;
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
