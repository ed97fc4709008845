/* SPDX-License-Identifier: GPL-2.0 */
/* What a recorder changes in the kernel, and how each change is undone. */
#ifndef RECORD_INSTANCE_H
#define RECORD_INSTANCE_H

#include "record/host/config.h"

/*
 * The two global settings that a recorder may change. Each change has an undo note: a few
 * characters that become part of an instance's name before the change is made. The note survives if
 * the recorder is killed, and the next recorder then undoes the change.
 */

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

#endif
