/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A dialect describes a set of related tracepoints, such as the DRM scheduler's. Its table is the
 * only place that names them: the recorder enables what the table lists, and the readers of binary
 * and text traces use it to fill in a struct record, with each of the kernel's fields in a role.
 * The dialect's functions then turn records into events. The dialects are in input/dialects/.
 */
#ifndef TRACE_DIALECT_H
#define TRACE_DIALECT_H

#include "trace/event.h"
#include "util/span.h"

struct decoder;

/* The kernel keeps this much of a task's name, and its latency format prints less. */
#define COMM_LEN	15
#define SHORT_COMM_LEN	8

/* The kernel logs one of these, and then "entry" or "exit", around each system sleep. */
#define LOG_SUSPEND	"PM: suspend "
#define LOG_HIBERNATE	"PM: hibernation: hibernation "

/* What a field means to its dialect. */
enum role {
	F_CONTEXT, F_SEQNO,
	F_OTHER_CONTEXT, F_OTHER_SEQNO,	/* a dependency or a hardware fence */
	F_ID,				/* of a job in its scheduler, or of a CRTC */
	F_COMMIT,
	F_CLIENT, F_PRIORITY, F_CREDITS, F_CREDIT_LIMIT, F_IN_FLIGHT, F_ERROR,
	F_PID, F_OTHER_PID, F_TGID, F_CPU, F_DURATION, F_WEIGHT,
	F_RING_NUMBER, F_CLASS, F_INSTANCE,	/* for a ring that has no name */
	F_TICKS,			/* a time on a clock other than the trace's */
	F_SCHED, F_FLAGS, F_ENTITY, F_POINTER,
	F_DEV, F_RING, F_DRIVER, F_COMM, F_OTHER_COMM,
	/* This is a number in a binary trace. In text it is a string, which goes in record.text. */
	F_WORD,
	/* This string goes in record.text, so a tracepoint cannot also have F_WORD. */
	F_TEXT,
	/* This code address, or "function+0x1c/0x40" in text, goes in record.caller. */
	F_CALLER,
	/* This array of code addresses, or the "=>" lines below in text, goes in record.stack. */
	F_STACK,
	ROLES
};

#define ROLE_BIT(role)	(UINT64_C(1) << (role))

/* These strings go in record.value, as their numbers in struct names. */
#define ROLES_NAME	(ROLE_BIT(F_DEV) | ROLE_BIT(F_RING) | ROLE_BIT(F_DRIVER) |	\
			 ROLE_BIT(F_COMM) | ROLE_BIT(F_OTHER_COMM))
#define ROLES_SPECIAL	(ROLE_BIT(F_WORD) | ROLE_BIT(F_TEXT) | ROLE_BIT(F_CALLER) |	\
			 ROLE_BIT(F_STACK))
/* Every other role is a number. Text has it in decimal, unless it is in ROLES_HEX. */
#define ROLES_NUMBER	((ROLE_BIT(ROLES) - 1) & ~(ROLES_NAME | ROLES_SPECIAL))
#define ROLES_HEX	(ROLE_BIT(F_SCHED) | ROLE_BIT(F_FLAGS) | ROLE_BIT(F_ENTITY) |	\
			 ROLE_BIT(F_POINTER))

enum irq_context {
	CONTEXT_TASK,
	CONTEXT_SOFTIRQ,
	CONTEXT_HARDIRQ,
	CONTEXT_NMI,
};

struct record {
	enum event_type type;	/* of its tracepoint */
	s64 time;
	s32 cpu;		/* below LIMIT_CPUS, or CPU_UNKNOWN */
	s32 pid;		/* or PID_UNKNOWN */
	enum irq_context context;
	bool is_text;
	u64 has;		/* the ROLE_BIT() of each role that was filled in */
	u64 value[ROLES];
	struct span text;
	struct stack_frame caller;
	u32 depth;
	const struct stack_frame *stack;
	const u64 *addresses;	/* of those frames; 0 where text does not give one */
};

static inline bool record_has(const struct record *record, enum role role)
{
	return record->has & ROLE_BIT(role);
}

/* Returns 0, which is also NAME_UNKNOWN, for an optional field that is absent. */
static inline u64 record_get(const struct record *record, enum role role)
{
	return record_has(record, role) ? record->value[role] : 0;
}

/* When the recorder enables a tracepoint, given that its dialect and its group are wanted. */
enum tracepoint_enable {
	ENABLE_ALWAYS,
	ENABLE_WITH_STACK,	/* always, and with a stacktrace trigger */
	ENABLE_FROM_6_17,	/* on earlier kernels, it can read a scheduler that was freed */
	ENABLE_AS_FALLBACK,	/* unless gpuline.ko reports the scheduler's jobs */
	ENABLE_WITH_FIRST,	/* if the first tracepoint of its dialect exists */
	ENABLE_NEVER,		/* it is only read */
};

#define TRACEPOINT_PATTERNS	4

struct tracepoint {
	const char *system;
	const char *name;
	void (*decode)(struct decoder *decoder, const struct record *record);
	/* The event that it produces. It is decoded and enabled only if that type is wanted. */
	enum event_type type;
	enum tracepoint_enable enable;
	/* If set, it also occurs for other reasons, so it is no evidence of its dialect or type. */
	bool incidental;
	/* A trace that has recorded it gets these SHOWS_* bits. */
	u32 shows;
	/* The kernel's name for the field in each role. A final '?' makes the field optional. */
	const char *fields[ROLES];
	/*
	 * The ways in which kernels and tools print it. "{name}" matches a field, "{}" any text,
	 * and a space any run of blanks. A string ends where the rest of the pattern first matches.
	 * The line may go on after the end of the pattern.
	 */
	const char *patterns[TRACEPOINT_PATTERNS];
};

/*
 * The dialects of one family report the same things. Of those for locks, only the best one in a
 * trace is decoded. Of those for jobs, each ring gets the best one that reports it.
 */
enum event_family {
	FAMILY_NONE,		/* the dialect has no rivals, and is always decoded */
	FAMILY_JOBS,
	FAMILY_LOCKS,
	FAMILIES
};

struct dialect {
	/* These are copied to struct trace_source. */
	const char *key, *title, *lacks, *advice;
	enum event_family family;
	/* The table ends with an entry that has no name. */
	const struct tracepoint *tracepoints;

	/* The rest is optional. decoder_state() returns this many bytes, which start as zeroes. */
	size_t state_size;
	/* The error for a job event with a bad field ends with this cause and remedy. */
	const char *if_bad_field;
	/* This is called for each dma_fence_signaled, before its event is sent. */
	void (*signal)(struct decoder *decoder, const struct record *record);
	/* This is called for the job events of rival dialects, if they name the job's fence. */
	void (*other)(struct decoder *decoder, enum event_type type, const struct record *record);
	/*
	 * A dialect that has this can be decoded only if it is the best in the trace. Otherwise,
	 * this is called for its queue and run events.
	 */
	void (*unchosen)(struct decoder *decoder, const struct record *record);
	/* This is called for each kernel stack. */
	void (*stack)(struct decoder *decoder, const struct record *record);
	/* This is called where events were lost. */
	void (*lost)(struct decoder *decoder);
	/* This is called after the last record, and may still send events. */
	void (*finish)(struct decoder *decoder);
	/* This frees what the state points to. */
	void (*release)(void *state);
};

/* Within a family, the preferred dialect comes first. The list ends with NULL. */
extern const struct dialect *const dialects[];

extern const struct dialect dialect_gpuline, dialect_sched, dialect_sched_old, dialect_amdgpu;
extern const struct dialect dialect_i915, dialect_msm, dialect_virtio_gpu, dialect_stacks;
extern const struct dialect dialect_gpuline_locks, dialect_contention, dialect_gpuline_flips;
extern const struct dialect dialect_fences, dialect_vblanks, dialect_cpu, dialect_markers;

#endif
