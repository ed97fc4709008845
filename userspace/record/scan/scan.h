/* SPDX-License-Identifier: GPL-2.0 */
/* What the recorder learns from the pages that pass through it. */
#ifndef RECORD_SCAN_H
#define RECORD_SCAN_H

#include "record/tracefs/tracer.h"
#include "trace/dat_writer.h"
#include "trace/redact.h"

/*
 * Tracks the comm and tgid of each task. The kernel's saved_cmdlines and saved_tgids are shared by
 * all tracers, and saved_cmdlines holds only 128 tasks.
 */

/* A task_newtask or task_rename event. */
struct task_change {
	s64 time;
	s32 pid;
	s32 parent;		/* the task that created it; -1 for a rename */
	bool thread;		/* it is in its parent's thread group */
	char comm[COMM_SIZE];
};

struct task_entry {
	struct meta_task task;
	bool active;		/* it has had a job, a lock wait or a marker */
	bool changed;
};

/* A zeroed struct is empty. */
struct task_table {
	VEC(struct task_entry) entries;	/* oldest first */
	VEC(struct task_change) changes;	/* not applied yet, and in any order */
	struct map map;
	u32 survivors;		/* how many entries the last pruning left */
	bool any_changed;
};

/* Adds the tasks in /proc. Returns false in a pid namespace, where their pids would be wrong. */
bool task_table_scan(struct task_table *tasks);
void task_table_activate(struct task_table *tasks, s32 pid);
/*
 * Applies the changes up to @until, and calls @changed for each entry that is new or different.
 * When the table has grown large, it drops the oldest tasks that have exited.
 */
void task_table_apply(struct task_table *tasks, s64 until,
		      void (*changed)(void *context, const struct task_entry *entry),
		      void *context);
/* Replaces meta->tasks. @cmdlines, the text of saved_cmdlines or NULL, supplies missing names. */
void task_table_export(struct task_table *tasks, const char *cmdlines, struct meta *meta);
void task_table_free(struct task_table *tasks);

/*
 * Scans pages for tasks and kernel addresses, which the trace must name or redact. Set all but the
 * last member, and free the redactor afterwards.
 */
struct inspector {
	struct redactor redactor;
	const struct page_layout *layout;
	struct task_table *tasks;
	bool redact;
	bool has_addresses[RECORD_BUFFERS];
};

/*
 * Reads the formats of @enabled from the instance @dir into @head. Returns -EPROTO if a format that
 * must be redacted cannot be parsed.
 */
int inspector_read_formats(struct inspector *inspector, int dir, const struct event_list *enabled,
			   struct dat_head *head);
/* When redacting, this changes @page. */
void inspect_page(struct inspector *inspector, enum record_buffer buffer, void *page);

#endif
