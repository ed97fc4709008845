/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The name and process of each task. The kernel's own tables for this are shared by all tracers,
 * and the one for names has room for 128.
 */
#ifndef RECORD_ROSTER_H
#define RECORD_ROSTER_H

#include "record/meta.h"
#include "util/map.h"

/* A task was made or renamed. */
struct roster_change {
	s64 time;
	s32 pid;
	s32 maker;		/* the task that made it; -1 for a new name */
	bool thread;		/* it is in its maker's process */
	char comm[COMM_SIZE];
};

struct roster_entry {
	struct meta_task task;
	bool active;		/* it has had a job, a lock wait or a marker */
	bool changed;
};

/* All zeroes is an empty one. Running out of memory sets @failed. */
struct roster {
	VEC(struct roster_entry) entries;	/* oldest first */
	VEC(struct roster_change) changes;
	struct map map;
	u32 survivors;		/* of the last pruning */
	bool any_changed;
	bool failed;
};

/* Adds the tasks that exist. False if /proc numbers them differently from the kernel's events. */
bool roster_scan(struct roster *roster);
void roster_activate(struct roster *roster, s32 pid);
/* Changes come from each CPU in turn, so they wait for roster_settle(). */
void roster_change(struct roster *roster, const struct roster_change *change);
/*
 * Applies the changes up to @until and calls @changed for each entry that is new or different. When
 * there are very many, forgets the oldest tasks that have ended.
 */
int roster_settle(struct roster *roster, s64 until,
		  int (*changed)(void *context, const struct roster_entry *entry), void *context);
/* Replaces meta->tasks. @cmdlines, the text of saved_cmdlines or NULL, supplies missing names. */
int roster_export(struct roster *roster, const char *cmdlines, struct meta *meta);
void roster_free(struct roster *roster);

#endif
