/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the recorder has read from the kernel: the pages, and the tasks, symbols and metadata that
 * explain them. The pages go to a spool on disk, to the flight recorder's memory, or nowhere.
 */
#ifndef RECORD_CAPTURE_H
#define RECORD_CAPTURE_H

#include <sys/utsname.h>

#include "record/scan/scan.h"
#include "record/store/store.h"
#include "record/tracefs/tracer.h"

#define STOP_OUT_OF_MEMORY	"the recorder ran out of memory"

/* The cause decides what happens to the recorded command. */
enum ending {
	END_NONE,
	END_ASKED,		/* a limit that the user set: the command gets SIGTERM */
	END_SIGNAL,		/* a signal: the same, but death by that SIGTERM is passed on */
	END_TERMINAL,		/* a signal from the terminal, which the command has got too */
	END_FORCED,		/* anything else: the command keeps running */
};

/* The recorder's loop uses the first six members. The rest is private. */
struct capture {
	struct meta meta;
	struct task_table tasks;
	struct disk *disk;		/* at most one of these two is set */
	struct history *history;
	enum ending ending;
	bool closed;			/* no more pages can be stored */

	const struct record_config *config;
	struct dat_head head;
	struct ksyms ksyms;
	struct inspector inspector;
	struct utsname system;
	struct store_setup store;
	int write_error;
	char path[OUTFILE_MAX_PATH];
};

void capture_init(struct capture *capture, const struct record_config *config,
		  struct store_totals *totals, struct diag *diag);
void capture_free(struct capture *capture);

/*
 * Asks the recorder's loop to end, and puts the reason in the metadata. Only the first request
 * counts, but readers must know of STOP_NO_ROOM, so that replaces it.
 */
__printf(4, 5) void capture_stop(struct capture *capture, enum ending ending, enum stop_kind kind,
				 const char *fmt, ...);

/* After tracer_open(): describes the machine, opens the output and loads kernel symbols. */
int capture_open(struct capture *capture, const struct tracer *tracer);
/* After tracer_prepare(): reads the formats. A flight recorder may use @memory bytes. */
int capture_prepare(struct capture *capture, const struct tracer *tracer, u64 memory);
int capture_begin(struct capture *capture, s64 now);

/* Call this after each pass over the kernel's buffers. */
void capture_end_pass(struct capture *capture);
/* Stores a page, or else sets capture->closed. When redacting, this changes @page, @raw's data. */
void capture_add_page(struct capture *capture, enum record_buffer buffer,
		      const struct raw_page *raw, void *page);
/* Flushes the spool, or drops the flight recorder's pages from before @keep_from. */
void capture_checkpoint(struct capture *capture, s64 keep_from);

/* See recorder_snapshot(). Reaching the size limit stops the recording, and is no error. */
int capture_snapshot(struct capture *capture, const char *reason, bool update, s64 hold);
/* Turns the spool into the trace.dat. The trace of a @failed run replaces no existing file. */
int capture_finish(struct capture *capture, bool failed);

#endif
