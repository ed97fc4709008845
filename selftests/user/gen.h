/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Generates a workload, and writes it as the kernel and the tools would have recorded it. It shares
 * no code or table with the decoder, and aborts without memory.
 */
#ifndef SELFTESTS_GEN_H
#define SELFTESTS_GEN_H

#include <stdio.h>

#include "util/vec.h"

#define GEN_CPUS	4
#define GEN_BUSY_CPUS	16
#define GEN_DEPS	3
#define GEN_FIELDS	14
/* All times are whole microseconds from here on, so that text loses nothing. */
#define GEN_START	(100 * NSEC_PER_SEC)

enum {
	GEN_OURS	= BIT(0),
	GEN_SCHED	= BIT(1),
	GEN_OLD		= BIT(2),
	GEN_AMDGPU	= BIT(3),
	GEN_SIGNALS	= BIT(4),
	GEN_CONTEXT	= BIT(5),	/* switches, wake-ups, vblanks and markers */
	GEN_FLIPS	= BIT(6),	/* only the busy desktop has them */
};

enum gen_container {
	GEN_V6,
	GEN_V7,
	GEN_V7_ZLIB,
	GEN_V7_ZSTD,
	GEN_TRACEFS,
	GEN_TRACEFS_TGID,
	GEN_TRACEFS_BARE,	/* trace_pipe, without the flags */
	GEN_LATENCY,
	GEN_PERF,
	GEN_PERF_NO_CPU,
	GEN_CONTAINERS
};

struct gen_config {
	u64 seed;
	u32 jobs;
	u32 events;		/* GEN_OURS and so on */
	enum gen_container container;
	bool one_device;	/* else two, with the same ring names */
	bool workers;		/* jobs are run by any worker, and not by a thread for each ring */
	bool chain;		/* all are queued first, and each depends on the one before */
	u32 busy_seconds;	/* for gen_busy() */
	const char *comm;	/* of every client; by default each has its own */

	/* Of a trace.dat. */
	bool big_endian, narrow;
	bool instance;		/* the job events are in an instance, and the others at the top */
	bool twice;		/* with that, the job events are at the top too */
	u16 tgids_option;	/* gpuvis's table, in which pid 1001 is a thread of 1000 */
	u16 odd_section;	/* the id of a section that comes first, and no option names */
	u32 page_size;
	const char *clock;

	/* These CPUs lose their events in from..to. If from is 0, nothing marks that. */
	u32 lossy_cpus;
	s64 lost_from, lost_to;
};

struct gen_job {
	u64 context, seqno;
	s64 queued, run, done;
	u32 ring;		/* for gen_dev() and gen_ring() */
	s32 pid;
	s32 error;
	u32 dep_count, deps[GEN_DEPS];

	/* For the old events. */
	u64 id, address;
	s64 freed;
};

struct gen {
	struct gen_config config;
	struct gen_job *jobs;	/* in queue order */
	u64 events, lost;
	char *data;
	size_t size;
};

void gen_make(struct gen *gen, const struct gen_config *config);
void gen_free(struct gen *gen);
/* Writes a busy desktop as a trace.dat, in place of the jobs of gen_make(). */
void gen_busy(const struct gen_config *config, FILE *out);
const char *gen_dev(u32 ring);
const char *gen_ring(u32 ring);
const char *gen_comm(const struct gen *gen, s32 pid);
u32 gen_random(u64 *state, u32 limit);

/* The rest is for gen*.c. */

enum gen_kind {
	K_QUEUE, K_DEP, K_RUN, K_DONE,
	K_SCHED_QUEUE, K_SCHED_DEP, K_SCHED_RUN, K_SCHED_DONE,
	K_OLD_QUEUE, K_OLD_DEP, K_OLD_RUN, K_OLD_DONE,
	K_AMDGPU_QUEUE, K_AMDGPU_RUN,
	K_SIGNAL, K_WAKING, K_SWITCH, K_VBLANK,
	K_FLIP_QUEUE, K_FLIP_DEP, K_FLIP_END, K_DELIVERED, K_PRINT,
	GEN_KINDS
};

struct gen_format {
	const char *system, *name;
	u32 family;		/* GEN_OURS and so on */
	/* With one conversion for each field, which gives its type; fields are in this order. */
	const char *text;
	const char *fields[GEN_FIELDS];
};

extern const struct gen_format gen_formats[GEN_KINDS];
extern const s32 gen_pids[];	/* ends with 0 */

#define GEN_STRING(text)	((u64)(uintptr_t)(text))

struct gen_event {
	enum gen_kind kind;
	s64 time;
	u32 cpu;
	s32 pid;
	bool in_irq;
	u64 lost;		/* on this CPU, just before it */
	u64 values[GEN_FIELDS];	/* a string is a pointer */
};

struct gen_dat;

struct gen_dat *gen_dat_new(const struct gen *gen);
void gen_dat_add(struct gen_dat *dat, const struct gen_event *event);
void gen_dat_finish(struct gen_dat *dat, FILE *out);
void gen_text_header(const struct gen *gen, FILE *out);
void gen_text_add(const struct gen *gen, const struct gen_event *event, FILE *out);

/* The next conversion in @text, such as "%llu", with its length; or NULL. */
const char *gen_conversion(const char *text, int *len);

#endif
