/* SPDX-License-Identifier: GPL-2.0 */
/* The properties of a trace as a whole. Strings are numbers in the reader's struct names. */
#ifndef TRACE_INFO_H
#define TRACE_INFO_H

#include "util/names.h"
#include "util/vec.h"

/* What the job events in use can show. If a bit is clear, the absence of events proves nothing. */
enum {
	SHOWS_DEVICES		= BIT(0),
	SHOWS_DEPS		= BIT(1),	/* every declared one, by the time its job runs */
	SHOWS_ERRORS		= BIT(2),
	SHOWS_TIMEOUTS		= BIT(3),
	SHOWS_KILLS		= BIT(4),	/* the end of a job that never ran */
};

/* A family of events that the trace holds. The strings are static. */
struct trace_source {
	const char *key;	/* for JSON, such as "gpuline" */
	const char *title;	/* such as "the scheduler's events from before Linux 6.17" */
	const char *lacks;	/* such as "devices, errors and hangs"; or NULL */
	const char *advice;	/* what to record next time; or NULL */
	bool jobs;		/* jobs were taken from it */
	char missing[128];	/* its tracepoints for a job's steps that the trace lacks */
};

struct trace_device {
	u32 name;
	u32 driver;
};

struct trace_cpu {
	u32 kind;		/* such as "cortex-a53" or "cpu_atom" */
	bool little;		/* the machine has faster ones */
};

/* A hardware counter of the recorded command, on one kind of core. */
struct trace_counter {
	u32 name;
	u32 kind;
	u64 value;
	u32 failure;		/* why there is no value; NAME_UNKNOWN if there is one */
};

/* Events that one buffer dropped, over all CPUs. */
struct trace_loss {
	u32 buffer;
	u64 count;		/* at least */
	u32 advice;		/* what would have avoided it */
};

/* Something outside the programs, such as an unloaded module, that leaves a gap in the trace. */
struct interruption {
	s64 from, to;		/* @to is TIME_MAX if it lasts to the end */
	u32 groups;		/* RECORD_*: the events from which nothing can be concluded */
	const char *cause;	/* a clause, such as "the disk was full"; NULL if told otherwise */
};

struct trace_info {
	const char *format;	/* such as "trace.dat v7, zstd" */
	u32 kernel;
	u32 host;
	u32 clock;
	u32 stop_reason;
	bool truncated;		/* the file is cut short or damaged */

	s64 start, end;		/* of the trace; TIME_UNKNOWN if it is empty */
	/* Every CPU's buffer of job events was recording between these two times. */
	s64 complete_from, complete_until;

	u32 shows;		/* SHOWS_* */
	u32 types;		/* the set of event types that occur, delivered or not */
	u64 lost_events;	/* at least */
	u64 lock_drops;		/* lock waits that the module could not follow */

	VEC(struct trace_source) sources;
	VEC(struct trace_device) devices;
	VEC(struct trace_cpu) cpus;		/* by number; empty if the trace does not say */
	VEC(struct trace_counter) counters;
	VEC(struct trace_loss) losses;
	VEC(struct interruption) interruptions;	/* those that the recorder noticed */
};

#endif
