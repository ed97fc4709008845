/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records from private tracefs instances: to a file, to a tap, to memory for snapshots, or to
 * several of them. For decoded events as they happen, use cmd/live_session.h, which is built on this.
 *
 *	recorder_open(), recorder_start(), recorder_step() until it returns 0, recorder_finish(),
 *	recorder_wait(), recorder_close().
 *
 * From open to close, the signals that would end the process are blocked, and stop the recording
 * instead. Open it before starting any thread.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/tracefs/event_list.h"
#include "trace/page.h"

struct record_callbacks {
	/* Takes each ring buffer page, in order for its buffer and CPU. */
	int (*raw)(void *context, const struct raw_page *raw);
	/* Takes each task that has a job, lock wait or marker, and again if its name changes. */
	int (*task)(void *context, const struct meta_task *task);
	void *context;
};

struct record_status {
	s64 begin;		/* on CLOCK_MONOTONIC, which is the trace's clock */
	s64 complete;		/* every event before this time has been read */
	u64 size;		/* of the trace, or of all snapshots */
	u64 lost;		/* by buffer in recorder_meta() */
	u32 snapshots;
	u32 writes;		/* of a snapshot, new or updated */
	bool snapshot_wanted;	/* SIGUSR1 came since the last snapshot */
	bool out_of_memory;	/* recording stopped for that; recorder_finish() will fail */
	const char *saved;	/* the file written last, or NULL */
	bool command_goes_on;	/* after recorder_finish(): nobody asked for the command to end */
	int exit_status;	/* the command's, after recorder_wait(); else 0 */
};

struct recorder;

/* Sets everything up, but records nothing yet. Warnings go to @diag from now on. */
int recorder_open(struct recorder **result, const struct record_config *config,
		  struct diag *diag);
/* Turns tracing on and runs the command. @callbacks may be NULL. */
int recorder_start(struct recorder *recorder, const struct record_callbacks *callbacks);
/*
 * Records until the next complete read, or until @wake_fd (-1 for none) is readable or a signal
 * handler has run. Returns 1 to go on, 0 once recording has stopped and the last page has been
 * read, or an error.
 */
int recorder_step(struct recorder *recorder, int wake_fd);
/* Makes the next step the last. @reason goes into the trace. */
void recorder_stop(struct recorder *recorder, const char *reason);
/*
 * With config.keep: saves what is in memory under the next number. With @update, it replaces the
 * snapshot before instead, if what that had from recorder_hold()'s time on is still in memory.
 */
int recorder_snapshot(struct recorder *recorder, const char *reason, bool update);
/* Counts config.keep back from @time and not from now, as far as memory allows; or TIME_UNKNOWN. */
void recorder_hold(struct recorder *recorder, s64 time);
/* Puts tracefs back and writes the file. Call it after a failed step too. */
int recorder_finish(struct recorder *recorder);
/* Waits for the command, if there is one. */
void recorder_wait(struct recorder *recorder);
/* Safe at any point, and on NULL. */
void recorder_close(struct recorder *recorder);

const struct record_status *recorder_status(const struct recorder *recorder);
/* Its buffers are in the order of struct raw_page's numbers. */
const struct meta *recorder_meta(const struct recorder *recorder);
const struct event_list *recorder_events(const struct recorder *recorder);
u32 recorder_page_size(const struct recorder *recorder);

#endif
