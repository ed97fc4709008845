/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Records from private tracefs instances to a file or to memory for snapshots, and passes the pages
 * to optional callbacks. cmd/live_session.h builds on this to deliver decoded events. Call:
 *
 *	recorder_open(), recorder_start(), recorder_step() until it returns 0, recorder_finish(),
 *	recorder_wait(), recorder_close().
 *
 * From open to close, the signals that would end the process are blocked, and stop the recording
 * instead. Open it before starting any thread.
 */
#ifndef RECORD_RECORDER_H
#define RECORD_RECORDER_H

#include "record/capture.h"

struct record_callbacks {
	/* This is called for each ring buffer page, in order for its buffer and CPU. */
	int (*raw)(void *context, const struct raw_page *raw);
	/* This is called for each task with a job, lock wait or marker, and after a rename. */
	void (*task)(void *context, const struct meta_task *task);
	void *context;
	bool all_tasks;		/* call @task for the other tasks too */
};

struct record_status {
	const struct record_config *config;	/* with its defaults filled in */
	const struct meta *meta;	/* raw_page.buffer is an index into its buffers */
	const struct tracer *tracer;	/* until recorder_finish() */
	s64 begin;		/* on CLOCK_MONOTONIC, which is the trace's clock */
	s64 complete;		/* every event before this time has been read */
	struct store_totals files;
	u64 spare_memory;	/* the part of config.max_memory that is left for the caller */
	bool snapshot_wanted;	/* SIGUSR1 came since the last snapshot */
	bool out_of_memory;	/* recording stopped for that; recorder_finish() will fail */
	bool command_goes_on;	/* after recorder_finish(): the command was left running */
	int exit_status;	/* the command's, after recorder_wait(); else 0 */
};

struct recorder;

/*
 * Sets everything up, but records nothing yet. It sets *@result even if it fails. Warnings go to
 * @diag from now on.
 */
int recorder_open(struct recorder **result, const struct record_config *wanted, struct diag *diag);
/* Turns tracing on and runs the command. @callbacks may be NULL. */
int recorder_start(struct recorder *recorder, const struct record_callbacks *callbacks);
/*
 * Records until the end of the interval, or until @wake_fd (-1 for none) is readable or a signal
 * handler has run. Returns 1 to go on, 0 once recording has stopped and the last page has been
 * read, or an error.
 */
int recorder_step(struct recorder *recorder, int wake_fd);
/* Makes the next step the last. @reason goes into the trace. */
void recorder_stop(struct recorder *recorder, const char *reason);
/*
 * With config.keep, this writes the pages in memory to the next numbered file. With @update it
 * replaces the previous snapshot instead, provided that all of its events since the time given to
 * recorder_hold() are still in memory.
 */
int recorder_snapshot(struct recorder *recorder, const char *reason, bool update);
/*
 * Keeps config.keep of history before @time, not before now, if memory allows. TIME_UNKNOWN
 * restores the default.
 */
void recorder_hold(struct recorder *recorder, s64 time);
/* Restores tracefs and writes the file. Call it after a failed step too. */
int recorder_finish(struct recorder *recorder);
/* Waits for the command, if there is one. */
void recorder_wait(struct recorder *recorder);
/* This is safe at any point after recorder_open(). */
void recorder_close(struct recorder *recorder);

const struct record_status *recorder_status(const struct recorder *recorder);

#endif
