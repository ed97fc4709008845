/* SPDX-License-Identifier: GPL-2.0 */
/* The recorder's state, shared by recorder.c, which begins and ends it, and loop.c. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/host/child.h"
#include "record/host/pmu.h"
#include "record/host/signals.h"
#include "record/recorder.h"
#include "record/scan/inspect.h"
#include "record/store/disk.h"
#include "record/store/history.h"
#include "record/store/outfile.h"
#include "record/tracefs/tracer.h"

/* Why recording ends decides what becomes of the command. */
enum ending {
	GOING_ON,
	END_ASKED,		/* by a limit that the user set: the command is told to end */
	END_SIGNAL,		/* the same, and its status is ours */
	END_TERMINAL,		/* by a key, which the command has seen too */
	END_FORCED,		/* by anything else: the command is left alone */
};

enum {
	POLL_SIGNALS,
	POLL_PROCESS,
	POLL_WAKE,
	POLL_STREAMS
};

struct recorder {
	struct record_config config;
	struct record_callbacks callbacks;
	struct record_status status;
	struct diag *diag;

	struct signals signals;
	struct child child;
	int pidfd;
	struct pmu_counters *counters;
	struct tracer tracer;
	struct pollfd *poll_set;

	struct meta meta;
	u32 notes_repeated;
	struct dat_head head;
	struct ksyms ksyms;
	struct task_table tasks;
	struct inspector *inspector;

	char path[OUTFILE_MAX_PATH];
	char saved[PATH_MAX];
	struct store_setup store;
	struct disk *disk;		/* at most one of these two */
	struct history *history;
	s64 hold;
	bool store_closed;		/* by the size limit, or by @write_error */
	int write_error;

	u64 max_memory;
	u64 bytes_read;
	s64 next_step;
	s64 terminated_at;		/* when the command got SIGTERM; or 0 */
	bool started;
	bool aborted;			/* a signal came before recording began */
	bool stopped;			/* the last page has been read */
	enum ending ending;
	enum stop_kind stop_kind;
	char reason[160];
};

/* The first reason counts. */
__printf(4, 5) void session_stop(struct recorder *recorder, enum ending ending, enum stop_kind kind,
				 const char *fmt, ...);
/* These two cut the trace short, so their reason replaces any other. */
__printf(2, 3) void session_out_of_room(struct recorder *recorder, const char *fmt, ...);
void session_stop_at_size(struct recorder *recorder);
/* Gives the metadata's new notes to the user as warnings. */
void session_repeat_notes(struct recorder *recorder);
void session_take_signals(struct recorder *recorder);
/* Reads and stores every event from before @until. */
int session_read(struct recorder *recorder, s64 until);
void session_end_command(struct recorder *recorder);

#endif
