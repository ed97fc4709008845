/* SPDX-License-Identifier: GPL-2.0 */
/* What "gpuline record" shares with its flight recorder. */
#ifndef CMD_RECORD_H
#define CMD_RECORD_H

#include "record/recorder.h"

struct flight_config {
	s64 slow;		/* 0 for no limit */
	s32 snapshots;		/* stop after this many; 0 for no limit */
};

/* Returns the exit status. */
int flight_record(const struct record_config *config, const struct flight_config *flight);

/* What the user is told on standard error. All zeroes is the state before the first word. */
struct progress {
	bool line_shown;
	u64 lost[RECORD_BUFFERS];
};

void progress_begin(const struct record_config *config, struct diag *diag);
/* New warnings and losses; and on a terminal, a line that says how far it has come. */
void progress_show(struct progress *progress, const struct recorder *recorder,
		   const struct record_config *config, struct diag *diag);
/* Call it before printing anything else. */
void progress_clear(struct progress *progress);
/* After recorder_finish(): sums up, waits for the command, and returns the exit status. */
int progress_end(struct progress *progress, struct recorder *recorder,
		 const struct record_config *config, struct diag *diag, int err);

#endif
