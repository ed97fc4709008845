/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records from private tracefs instances: to a file, to a tap, to memory for snapshots, or to
 * several of them. For decoded events as they happen, use cmd/feed.h, which is built on this.
 *
 *	recorder_open(), recorder_start(), recorder_step() until it returns 0, recorder_finish(),
 *	recorder_close().
 *
 * From open to close, the signals that would end the process are blocked, and stop the recording
 * instead. Open it before starting any thread.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/meta.h"

enum record_buffer {
	BUFFER_JOBS,		/* with fences, vblanks, and markers where the kernel copies them */
	BUFFER_LOCKS,
	BUFFER_SCHED,
	BUFFER_EXTRA,
	BUFFER_MARKERS,		/* the top-level buffer, borrowed */
	RECORD_BUFFERS
};

/* Zero is the default everywhere but in @groups. What it points to must outlive the recorder. */
struct record_config {
	u32 groups;		/* RECORD_* */
	const char **events;	/* more, as SYSTEM, SYSTEM:EVENT or EVENT; ends with NULL */
	bool stock_locks;	/* without the module, take the kernel's costly lock events */
	bool counters;
	bool redact;

	/* Recording ends with the first of these, or on a signal. */
	char **command;		/* ends with NULL; it gets SIGTERM if it is not the first */
	s32 pid;
	s64 duration;
	u64 max_size;
	u64 max_memory;
	bool as_root;		/* under sudo, do not run the command as the caller */

	u64 buffer_size[RECORD_BUFFERS];	/* for each CPU */
	const char *output;	/* the trace.dat to make; NULL for none */
	s64 keep;		/* keep this much in memory, and write snapshots only */
	s64 interval;		/* between complete reads of all buffers; 1 s */
};

/* Takes each ring buffer page, in order for its buffer (an index in meta.buffers) and CPU. */
struct record_tap {
	int (*page)(void *context, u32 buffer, u32 cpu, const void *page);
	void *context;
};

struct record_status {
	s64 begin;		/* on CLOCK_MONOTONIC, which is the trace's clock */
	s64 complete;		/* every event before this time has been read */
	u64 size;		/* of the trace, or of all snapshots */
	u64 lost;		/* by buffer in recorder_meta() */
	u32 snapshots;
	bool snapshot_wanted;	/* SIGUSR1 came since the last snapshot */
	const char *saved;	/* the file written last, or NULL */
	int exit_status;	/* the command's, after recorder_finish(); else 0 */
};

struct recorder;

/* Sets everything up, but records nothing yet. Warnings go to @diag from now on. */
int recorder_open(struct recorder **recorder, const struct record_config *config,
		  struct diag *diag);
/* Turns tracing on and runs the command. @tap may be NULL. */
int recorder_start(struct recorder *recorder, const struct record_tap *tap);
/*
 * Records until the next complete read, or until @wake_fd (-1 for none) is readable or a signal
 * handler has run. Returns 1 to go on, 0 once recording has stopped and the last page has been
 * read, or an error.
 */
int recorder_step(struct recorder *recorder, int wake_fd);
/* Makes the next step the last. @reason goes into the trace. */
void recorder_stop(struct recorder *recorder, const char *reason);
/* With config.keep: saves what is in memory under the next number. */
int recorder_snapshot(struct recorder *recorder, const char *reason);
/* Puts tracefs back, writes the file and ends the command. Call it after a failed step too. */
int recorder_finish(struct recorder *recorder);
/* Safe at any point, and on NULL. */
void recorder_close(struct recorder *recorder);

const struct record_status *recorder_status(const struct recorder *recorder);
/* Its tasks are those that are new or changed since the step before. */
const struct meta *recorder_meta(const struct recorder *recorder);
const char *record_buffer_name(enum record_buffer buffer);

#endif
