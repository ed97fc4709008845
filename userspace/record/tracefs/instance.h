/* SPDX-License-Identifier: GPL-2.0 */
/* A private tracefs instance, named gpuline-NUMBER-BUFFER or gpuline-NUMBER-BUFFER.UNDO. */
#ifndef RECORD_INSTANCE_H
#define RECORD_INSTANCE_H

#include "record/host/config.h"
#include "record/tracefs/settings.h"

struct instance {
	enum record_buffer buffer;
	char undo[UNDO_SIZE];	/* see settings.h */
	char path[128];		/* below the top directory; empty if there is no instance */
	int dir;		/* flock()ed for as long as its recorder lives */
	int free_buffer;
};

/* Removes the instances of dead recorders, undoes their changes, and returns their number. */
u32 instances_sweep(int tracefs, struct diag *diag);

/* Set @buffer and @undo first. The instance has tracing off, and @size bytes for each CPU. */
int instance_create(struct instance *instance, int tracefs, u64 size);
/* Also undoes the change in its undo note. Fails if another program has one of its files open. */
int instance_remove(struct instance *instance, int tracefs, struct diag *diag);

#endif
