/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A recording's metadata, for which trace.dat has no standard section. It is stored as lines of
 * text in one option of the file; see Documentation/formats.rst. Strings are numbers in
 * meta->names.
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
/* The version changes only if an existing line changes its meaning. */
#define META_VERSION	1

#define META_MAX_BUFFERS	16
#define COMM_SIZE		16

/* Buffer 0 is stored as the file's top instance; each other one as the instance of its name. */
struct meta_buffer {
	u32 name;
	u32 groups;		/* RECORD_*: what it was set to hold */
	s64 begin;		/* since when it covers every CPU; or TIME_UNKNOWN */
	u64 lost;		/* events that the kernel overwrote or dropped, over all CPUs */
	u32 advice;		/* the option that would have avoided the loss */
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
	struct diag *echo;	/* if set, each new note is also a warning there */
	u32 kernel;
	u32 host;
	u32 stop_reason;	/* a clause, such as "the command ended" */
	enum stop_kind stop_kind;
	bool cut_short;		/* this comes from a spool, or from a damaged trace */
	s64 end;		/* until when every buffer covers every CPU; or TIME_UNKNOWN */
	u64 lock_drops;
	VEC(struct meta_buffer) buffers;
	VEC(struct trace_device) devices;
	VEC(struct trace_cpu) cpus;		/* by number */
	VEC(struct trace_counter) counters;
	VEC(struct meta_task) tasks;		/* if a pid occurs twice, the later entry wins */
	VEC(struct interruption) interruptions;	/* their causes are strings in @names */
	VEC(u32) notes;				/* warnings for every reader to repeat */
};

void meta_init(struct meta *meta, struct names *names);
void meta_free(struct meta *meta);
/* Interns @text, which may be NULL. */
u32 meta_name(struct meta *meta, const char *text);
/* Adds a note, unless it is there already. */
__printf(2, 3) void meta_note(struct meta *meta, const char *fmt, ...);
/* Does the same for an interruption. Its cause is copied. */
void meta_interrupt(struct meta *meta, struct interruption new);

/*
 * Parses @text, which is untrusted, into @meta. Unknown lines are skipped. Damaged lines and a
 * newer version cause a warning.
 */
void meta_parse(struct meta *meta, const char *text, size_t len, struct diag *diag);

/*
 * These append what is known when recording begins; the end, the losses and the notes; and the stop
 * reason, counters and tasks. When such texts are concatenated, later lines override earlier ones.
 */
void meta_write_fixed(const struct meta *meta, struct bytebuf *out);
void meta_write_progress(const struct meta *meta, struct bytebuf *out);
void meta_write_result(const struct meta *meta, struct bytebuf *out);
void meta_write_task(const struct meta_task *task, struct bytebuf *out);

#endif
