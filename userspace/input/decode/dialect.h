/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dialect is a family of tracepoints, described once for binary and text traces alike. Its
 * table says which of the kernel's fields plays which role; the readers fill a struct record by
 * role, and the dialect makes events of it.
 */
#ifndef INPUT_DIALECT_H
#define INPUT_DIALECT_H

#include "trace/event.h"
#include "util/span.h"

struct decoder;

/* The kernel keeps this much of a task's name, and its latency format prints less. */
#define COMM_LEN	15
#define SHORT_COMM_LEN	8

/* A role also says how the value is written in text. */
enum role {
	/* Decimal numbers, with or without a sign. */
	F_CONTEXT, F_SEQNO,
	F_OTHER_CONTEXT, F_OTHER_SEQNO,	/* a dependency or a hardware fence */
	F_ID,				/* of a job in its scheduler, or of a CRTC */
	F_CLIENT, F_PRIORITY, F_CREDITS, F_CREDIT_LIMIT, F_IN_FLIGHT, F_ERROR,
	F_PID, F_OTHER_PID, F_TGID, F_CPU, F_DURATION, F_WEIGHT,
	/* Hexadecimal numbers. */
	F_SCHED, F_FLAGS, F_ENTITY, F_POINTER,
	/* Strings, which arrive as numbers in struct names. */
	F_DEV, F_RING, F_DRIVER, F_COMM, F_OTHER_COMM,
	/* A number in a binary trace; in text, a string in record.text. At most one of these. */
	F_WORD,
	/* A string that is left in record.text. */
	F_TEXT,
	/* A code address, or "function+0x1c/0x40"; arrives in record.caller. */
	F_CALLER,
	/* An array of those; arrives in record.stack. In text, it may be on "=>" lines below. */
	F_STACK,
	ROLES
};

#define F_FIRST_HEX	F_SCHED
#define F_FIRST_NAME	F_DEV

enum irq_context {
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_HARDIRQ,
	CONTEXT_NMI,
};

struct record {
	s64 time;
	s32 cpu;		/* below LIMIT_CPUS, or CPU_UNKNOWN */
	s32 pid;		/* or PID_UNKNOWN */
	enum irq_context context;
	bool is_text;
	u32 has;		/* a bit for each role that was filled */
	u64 value[ROLES];
	struct span text;
	struct stack_frame caller;
	u32 depth;
	const struct stack_frame *stack;
	const u64 *addresses;	/* of those frames; 0 where text does not give one */
};

static inline bool record_has(const struct record *record, enum role role)
{
	return record->has & BIT(role);
}

/* 0, which is also NAME_UNKNOWN, for an optional field that is absent. */
static inline u64 record_get(const struct record *record, enum role role)
{
	return record_has(record, role) ? record->value[role] : 0;
}

#define TRACEPOINT_PATTERNS	4

struct tracepoint {
	const char *system;
	const char *name;
	/* Returns 0 or a negative errno value, which stops the reader. */
	int (*decode)(struct decoder *decoder, const struct record *record);
	/* What it leads to. It is not decoded unless that type is wanted. */
	enum event_type type;
	/* It occurs for other reasons too, so it is no sign of its dialect or its type. */
	bool incidental;
	/* The SHOWS_* bits that hold if it was recorded. */
	u32 shows;
	/* The kernel's name for the field in each role; a final '?' makes it optional. */
	const char *fields[ROLES];
	/*
	 * The ways in which it is printed. "{name}" is a field and "{}" any text; a space is any
	 * run of blanks. A string ends where the rest of the pattern fits. More may follow the end.
	 */
	const char *patterns[TRACEPOINT_PATTERNS];
};

/* Of the dialects that tell the same story, only the best one in a trace is decoded. */
enum event_family {
	FAMILY_NONE,
	FAMILY_JOBS,
	FAMILY_LOCKS,
	FAMILIES
};

struct dialect {
	/* As in struct trace_source. */
	const char *key, *title, *lacks, *advice;
	enum event_family family;
	/* Ends with an entry that has no name. */
	const struct tracepoint *tracepoints;

	/* The rest is optional. decoder_state() gives this many bytes, zeroed at first. */
	size_t state_size;
	/* The cause and the way out, if the format of its job events is unfit. */
	const char *if_bad_field;
	/* Sees each dma_fence_signaled, before its event is sent. */
	int (*signal)(struct decoder *decoder, const struct record *record);
	/* Sees the runs of jobs in other dialects that name the job's fence. */
	int (*other_run)(struct decoder *decoder, const struct record *record);
	/* Called where events are missing. */
	void (*lost)(struct decoder *decoder);
	/* Called after the last record; events may still be sent. */
	int (*finish)(struct decoder *decoder);
	/* Frees what the state points to. */
	void (*release)(void *state);
};

/* Best first; ends with NULL. */
extern const struct dialect *const dialects[];

extern const struct dialect dialect_gpuline, dialect_sched, dialect_sched_old, dialect_amdgpu;
extern const struct dialect dialect_gpuline_locks, dialect_contention;
extern const struct dialect dialect_fences, dialect_vblanks, dialect_cpu, dialect_markers;

#endif
