/* SPDX-License-Identifier: GPL-2.0 */
/* What to record, where to, and until when. */
#ifndef RECORD_CONFIG_H
#define RECORD_CONFIG_H

#include "trace/meta.h"

/* The kernel buffers of a recording. They are read in this order, the most important first. */
enum record_buffer {
	BUFFER_JOBS,		/* with fences, vblanks, and markers where the kernel copies them */
	BUFFER_MARKERS,		/* the top-level buffer, on kernels that cannot copy markers */
	BUFFER_LOCKS,
	BUFFER_SCHED,
	BUFFER_EXTRA,
	RECORD_BUFFERS
};

static inline const char *record_buffer_name(enum record_buffer buffer)
{
	static const char *const names[RECORD_BUFFERS] = {
		[BUFFER_JOBS] = "jobs",
		[BUFFER_MARKERS] = "markers",
		[BUFFER_LOCKS] = "locks",
		[BUFFER_SCHED] = "sched",
		[BUFFER_EXTRA] = "extra",
	};

	return names[buffer];
}

#define RECORD_MIN_BUFFER	(16 << 10)

/* Zero selects the default, except in @groups. The strings must outlive the recorder. */
struct record_config {
	struct names *names;	/* for the metadata's strings; required */
	u32 groups;		/* RECORD_* */
	VEC(const char *) events;	/* more, as SYSTEM, SYSTEM:EVENT or EVENT */
	bool stock_locks;	/* without the module, use the kernel's costly lock events */
	bool exact_locks;	/* record every lock wait, and not a sample of the short ones */
	bool counters;
	bool redact;

	/* Recording ends with the first of these, or on a signal. */
	char **command;		/* ends with NULL; a signal or one of the next two ends it too */
	s64 duration;
	u64 max_size;
	u64 max_memory;
	s32 pid;
	bool as_root;		/* under sudo, run the command as root and not as the user */

	u64 buffer_size[RECORD_BUFFERS];	/* for each CPU */
	const char *output;	/* the trace.dat to make; NULL for none */
	s64 keep;		/* keep this much in memory, and write snapshots only */
	s64 interval;		/* between steps; the default is 1 s */
};

/*
 * Returns true if the kernel's buffers get only half the memory, because the flight recorder or a
 * live command needs the rest.
 */
static inline bool record_keeps_half(const struct record_config *config)
{
	return config->keep || !config->output;
}

#endif
