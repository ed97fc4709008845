/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two global settings that a recorder may change. Each change has an undo note: a few
 * characters that become part of an instance's name before the change is made. The note survives if
 * the recorder is killed, and the next recorder then undoes the change.
 */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include "util/base.h"

#define UNDO_SIZE	48

/* The top-level buffer receives the markers on a kernel without copy_trace_marker. */

/* Locks it for as long as @tracefs is open. Returns NULL, or a clause that says why it cannot. */
const char *top_claim(int tracefs, char undo[UNDO_SIZE]);
int top_take(int tracefs);
/* Returns true if another tracer has begun to use it since top_take(). */
bool top_is_wanted(int tracefs);
/* Does nothing and returns false if another tracer uses the buffer, or has left events in it. */
bool top_undo(int tracefs, const char *undo);

/* These set the module's lock_threshold_ns to 0. The note is empty if it is 0 already. */

void threshold_claim(char undo[UNDO_SIZE]);
int threshold_take(void);
void threshold_undo(const char *undo);

#endif
