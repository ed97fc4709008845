/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What a recording says about itself, beyond what trace.dat has a place for. It is stored as lines
 * of text in one option of the file: see Documentation/recording-format.rst. Strings are numbers
 * in the meta's struct names.
 */
#ifndef TRACE_META_H
#define TRACE_META_H

#include "trace/event.h"
#include "trace/info.h"
#include "trace/limits.h"
#include "util/bytebuf.h"
#include "util/diag.h"

/* The trace.dat option that holds the text: "gp". trace-cmd skips it. */
#define META_OPTION	0x6770
/* Changes only if an existing line changes its meaning. */
#define META_VERSION	1

#define META_MAX_BUFFERS	16
#define COMM_SIZE		16

/* Buffer 0 is stored as the file's top instance; each other one as the instance of its name. */
struct meta_buffer {
	u32 name;
	u32 groups;		/* RECORD_*: what it was set to hold */
	s64 begin;		/* from when it covers every CPU; or TIME_UNKNOWN */
	u64 lost;		/* events that the kernel overwrote or dropped, over all CPUs */
	u32 advice;		/* the option that would have avoided that */
};

struct meta_task {
	s32 pid;
	s32 tgid;		/* or -1 */
	char comm[COMM_SIZE];	/* terminated; empty if unknown */
};

enum stop_kind {
	STOP_ORDINARY,
	STOP_LIMIT,
	STOP_NO_ROOM,		/* of the events after the end, only some were kept */
	STOP_KINDS
};

struct meta {
	struct names *names;	/* not owned */
	u32 kernel;
	u32 host;
	u32 stop_reason;	/* a clause, such as "the command ended" */
	enum stop_kind stop_kind;
	bool cut_short;		/* the recorder never finished: this comes from its spool */
	s64 end;		/* until when every buffer covers every CPU; or TIME_UNKNOWN */
	u64 lock_drops;
	VEC(struct meta_buffer) buffers;
	VEC(struct trace_device) devices;
	VEC(struct trace_cpu) cpus;		/* by number */
	VEC(struct trace_counter) counters;
	VEC(struct meta_task) tasks;		/* of two with one pid, the later is right */
	VEC(u32) notes;				/* warnings for every reader to repeat */
};

void meta_init(struct meta *meta, struct names *names);
void meta_free(struct meta *meta);
/* The number of @text, which may be NULL. */
u32 meta_name(struct meta *meta, const char *text);
/* Adds a note, unless it is there already. Returns 0 or -ENOMEM. */
int meta_note(struct meta *meta, const char *text);

/*
 * Adds what @text says to @meta. It can be anything: unknown lines are skipped, and damaged ones
 * or a newer version give a warning. Returns 0 or -ENOMEM.
 */
int meta_parse(struct meta *meta, const char *text, size_t len, struct diag *diag);

enum {
	META_FIXED		= BIT(0),	/* known when recording begins */
	META_PROGRESS		= BIT(1),	/* the end, the losses and the notes */
	META_RESULT		= BIT(2),	/* the stop reason, counters and tasks */
	META_ALL		= META_FIXED | META_PROGRESS | META_RESULT,
};

/* Writes those @parts. Text written later may be appended, and then overrides it. */
void meta_write(const struct meta *meta, u32 parts, struct bytebuf *out);
void meta_write_task(const struct meta_task *task, struct bytebuf *out);

#endif
