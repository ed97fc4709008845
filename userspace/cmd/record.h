/* SPDX-License-Identifier: GPL-2.0 */
/* What "gpuline record" shares with its flight recorder. */
#ifndef CMD_RECORD_H
#define CMD_RECORD_H

#include "record/recorder.h"

struct flight_config {
	s64 slow;		/* 0 for no limit */
	bool stutter;
	s32 snapshots;		/* stop after this many; 0 for no limit */
};

/* Returns the exit status. */
int flight_record(const struct record_config *config, const struct flight_config *flight);

/* The state of the messages on standard error. Start with a zeroed struct. */
struct progress {
	bool line_shown;
	u64 lost[RECORD_BUFFERS];
};

void progress_begin(const struct record_config *config, struct diag *diag);
/* Prints new warnings and losses and, on a terminal, a status line. */
void progress_show(struct progress *progress, const struct record_status *status,
		   struct diag *diag);
/* Erases the status line. Call it before printing anything else. */
void progress_clear(struct progress *progress);
/*
 * Call this after recorder_finish(). It prints a summary, waits for the command, and returns the
 * exit status.
 */
int progress_end(struct progress *progress, struct recorder *recorder, struct diag *diag, int err);

/*
 * Prints what is wrong in the files that @recorder wrote. @paths has the oldest first.
 * Call it before recorder_close(). Nothing that goes wrong here affects the caller.
 */
void findings_show(const char *const *paths, u32 count, const struct recorder *recorder,
		   bool with_names);

#endif
