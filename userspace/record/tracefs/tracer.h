/* SPDX-License-Identifier: GPL-2.0 */
/* Creates the kernel buffers of a recording, and reads their pages. */
#ifndef RECORD_TRACER_H
#define RECORD_TRACER_H

#include "record/host/config.h"
#include "record/host/machine.h"
#include "trace/page.h"

/* The tracepoints to enable, from the dialects' tables, and the buffer of each. */

struct enabled_event {
	const char *system;
	const char *name;
	enum record_buffer buffer;
	bool with_stack;
	const char *filter;	/* or NULL */
};

struct event_list {
	VEC(struct enabled_event) events;
	u32 groups[RECORD_BUFFERS];	/* the RECORD_* groups in each buffer, except markers */
	bool module_jobs;		/* gpuline.ko reports those of a loaded DRM scheduler */
	bool module_locks;		/* the lock events are gpuline.ko's, not the kernel's */
};

/* What a recorder changes in the kernel, and how each change is undone. */

/*
 * The two global settings that a recorder may change. Each change has an undo note: a few
 * characters that become part of an instance's name before the change is made. The note survives if
 * the recorder is killed, and the next recorder then undoes the change.
 */

#define UNDO_SIZE	48

/* The top-level buffer receives the markers on a kernel without copy_trace_marker. */

/* Its size for each CPU is the kernel's default unless someone chose one. Markers need less. */
#define TOP_USUAL_KIB	1408
#define TOP_SMALL_KIB	128
/* The kernel rounds a size up to whole pages. */
#define top_size_is(size, kib)	((size) >> 16 == (kib) >> 6)

/* Returns its size for each CPU, once the kernel has expanded it. */
u64 top_size(int tracefs);
/* Locks it for as long as @tracefs is open. Returns NULL, or a clause that says why it cannot. */
const char *top_claim(int tracefs, bool shrink, char undo[UNDO_SIZE]);
int top_take(int tracefs, const char *undo);
/* Returns true if another tracer has begun to use it since top_take(). */
bool top_is_wanted(int tracefs);
void top_undo_size(int tracefs, const char *undo);
/* Undoes only the size, and returns false, if another tracer uses it or has left events in it. */
bool top_undo(int tracefs, const char *undo);

/* This is set to 0 for exact lock waits. Its note is its former value, or empty if that was 0. */
#define LOCK_THRESHOLD	"/sys/module/gpuline/parameters/lock_threshold_ns"

/* A private tracefs instance, named gpuline-NUMBER-BUFFER or gpuline-NUMBER-BUFFER.UNDO. */
struct instance {
	enum record_buffer buffer;
	bool exact_locks;	/* it needs lock_threshold_ns at 0, and makes its own note */
	char undo[UNDO_SIZE];
	char path[128];		/* below the top directory; empty if there is no instance */
	int dir;		/* flock()ed for as long as its recorder lives */
	int free_buffer;
};

/*
 * Returns a file that holds a lock until it is closed. The lock covers creating an instance, so
 * that no sweep sees it unlocked, and removing one, so that a shared change is undone once.
 */
int instances_lock(int tracefs);
/* Removes the instances of dead recorders, undoes their changes, and returns their number. */
u32 instances_sweep(int tracefs, struct diag *diag);

/* Set @buffer and @undo first. The instance has tracing off, and @size bytes for each CPU. */
int instance_create(struct instance *instance, int tracefs, u64 size);
/* Also undoes the change in its undo note. Fails if another program has one of its files open. */
int instance_remove(struct instance *instance, int tracefs, struct diag *diag);

struct tracer_buffer {
	enum record_buffer kind;
	struct instance instance;	/* for the top-level buffer, only its dir is set */
	u64 size;			/* for each CPU */
};

/* One CPU of one buffer. */
struct tracer_cpu {
	u32 buffer;
	u32 cpu;
	int fd;			/* becomes readable when a quarter is full */
	bool absent;		/* the CPU has no buffer until it first comes online */
};

/* A module or a device, which is there for as long as its file holds a number other than 0. */
struct removable {
	int dir;		/* negative once it has gone */
	char file[160];
	char cause[128];	/* this and the groups are for struct interruption */
	u32 groups;
	bool lasts;		/* its events do not come back */
};

struct tracer {
	const struct record_config *config;
	struct meta *meta;
	struct diag *diag;
	int tracefs;
	struct event_list enabled;
	struct cpu_list cpus;
	struct page_layout layout;
	bool copies_markers;
	bool gave_way;		/* another tracer has taken over the top-level buffer */
	bool on;

	struct tracer_buffer buffers[RECORD_BUFFERS];	/* as in meta->buffers */
	u32 count;
	u64 memory;		/* the size of all buffers, on all CPUs */
	u64 own_memory;
	u64 lock_drops_before;
	VEC(struct tracer_cpu) cpu_buffers;
	VEC(struct removable) removables;
	s64 checked;		/* they were all there then, and the buffers had been read */
	void *page;
};

/* Checks tracefs, cleans up after dead recorders and chooses the events. */
int tracer_open(struct tracer *tracer, const struct record_config *config, struct meta *meta,
		struct diag *diag);
/* Creates the buffers, in @budget bytes. This process uses @own bytes of config->max_memory. */
int tracer_prepare(struct tracer *tracer, u64 budget, u64 own);
/* The first turns on the buffers of jobs and markers, and the second all others. */
int tracer_start_jobs(struct tracer *tracer);
int tracer_start_rest(struct tracer *tracer);
/* Makes the module report the lock waits that have not ended. */
void tracer_flush_locks(struct tracer *tracer);
void tracer_stop(struct tracer *tracer);
/* Restores tracefs. It may be called twice, and on a zeroed struct. */
void tracer_close(struct tracer *tracer);

typedef int tracer_take_fn(void *context, const struct raw_page *raw, void *page);

/*
 * Reads every event from before @until, which is in the past. @take may change @page, which is
 * @raw's data. If it returns nonzero, reading stops and that value is returned. This and
 * tracer_stop() count lost events in the metadata.
 */
int tracer_read(struct tracer *tracer, s64 until, tracer_take_fn *take, void *context);

/* Fills in tracer->enabled. The metadata keeps the strings, and gets notes on what is missing. */
int event_list_make(struct tracer *tracer);

/* These are in removal.c. The check adds to the metadata what has gone since the last one. */
void removals_watch_event(struct tracer *tracer, int instance, const struct enabled_event *event);
void removals_check(struct tracer *tracer);

#endif
