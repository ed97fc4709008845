/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The two things that a recorder changes outside its own instances. Each change has an undo note,
 * a few characters that are made part of an instance's name before the change is made. They then
 * outlive a recorder that is killed, and the next one acts on them.
 */
#ifndef RECORD_SETTINGS_H
#define RECORD_SETTINGS_H

#include "util/base.h"

#define UNDO_SIZE	48

/* The top-level buffer, for the markers of a kernel that cannot copy them. */

/* Claims it for as long as @tracefs is open. Returns NULL, or a clause that says why not. */
const char *top_claim(int tracefs, char undo[UNDO_SIZE]);
int top_take(int tracefs);
/* Whether another tracer has begun to use it since. */
bool top_is_wanted(int tracefs);
/* False if another tracer is using the buffer, or has left events in it: nothing is done then. */
bool top_undo(int tracefs, const char *undo);

/* The module's threshold for lock waits. The note is empty if there is nothing to change. */

void threshold_claim(char undo[UNDO_SIZE]);
int threshold_take(void);
void threshold_undo(const char *undo);

#endif
