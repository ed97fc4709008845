/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The name and process of each task. The kernel's own tables for this are shared by all tracers,
 * and the one for names has room for 128.
 */
#ifndef RECORD_TASK_TABLE_H
#define RECORD_TASK_TABLE_H

#include "trace/meta.h"
#include "util/map.h"

/* A task was made or renamed. */
struct task_change {
	s64 time;
	s32 pid;
	s32 parent;		/* the task that made it; -1 for a new name */
	bool thread;		/* it is in its parent's process */
	char comm[COMM_SIZE];
};

struct task_entry {
	struct meta_task task;
	bool active;		/* it has had a job, a lock wait or a marker */
	bool changed;
};

/* All zeroes is an empty one. Running out of memory sets @failed. */
struct task_table {
	VEC(struct task_entry) entries;	/* oldest first */
	VEC(struct task_change) changes;
	struct map map;
	u32 survivors;		/* of the last pruning */
	bool any_changed;
};

/* Adds the tasks that exist. False if /proc numbers them differently from the kernel's events. */
bool task_table_scan(struct task_table *tasks);
void task_table_activate(struct task_table *tasks, s32 pid);
/* Changes come from each CPU in turn, so they wait for task_table_apply(). */
void task_table_change(struct task_table *tasks, const struct task_change *change);
/*
 * Applies the changes up to @until and calls @changed for each entry that is new or different. When
 * there are very many, forgets the oldest tasks that have ended.
 */
int task_table_apply(struct task_table *tasks, s64 until,
		     int (*changed)(void *context, const struct task_entry *entry), void *context);
/* Replaces meta->tasks. @cmdlines, the text of saved_cmdlines or NULL, supplies missing names. */
void task_table_export(struct task_table *tasks, const char *cmdlines, struct meta *meta);
void task_table_free(struct task_table *tasks);

#endif
