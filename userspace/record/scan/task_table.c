// SPDX-License-Identifier: GPL-2.0
#include <ctype.h>
#include <signal.h>
#include <stdio.h>

#include "record/scan/scan.h"
#include "util/os.h"

/* The table is pruned after this many additions, and then keeps this many exited tasks. */
#define PRUNE_INTERVAL		16384
#define KEEP_ENDED		8192

static struct task_entry *find(const struct task_table *tasks, s32 pid)
{
	u32 index = map_get(&tasks->map, pid, 0);

	return index == NONE ? NULL : &tasks->entries.at[index];
}

/* Finds or adds the entry for @pid, and marks it as changed. */
static struct task_entry *touch(struct task_table *tasks, s32 pid)
{
	struct task_entry *entry = map_element(&tasks->map, pid, 0, &tasks->entries,
					       (struct task_entry){ { pid, -1 } });

	entry->changed = true;
	tasks->any_changed = true;
	return entry;
}

static void scan_process(struct task_table *tasks, s32 tgid)
{
	os_for_each(pid, AT_FDCWD, "/proc/%d/task", tgid) {
		struct meta_task task = { strtol(pid, NULL, 10), tgid };

		if (!os_line(task.comm, COMM_SIZE, AT_FDCWD, "/proc/%d/task/%s/comm", tgid, pid))
			touch(tasks, task.pid)->task = task;
	}
}

bool task_table_scan(struct task_table *tasks)
{
	if (!os_sees_kernel_pids())
		return false;
	os_for_each(name, AT_FDCWD, "/proc")
		if (isdigit(*name))
			scan_process(tasks, strtol(name, NULL, 10));
	tasks->survivors = tasks->entries.len;
	return true;
}

void task_table_activate(struct task_table *tasks, s32 pid)
{
	struct task_entry *entry = find(tasks, pid);

	if (pid > 0 && !(entry && entry->active))
		touch(tasks, pid)->active = true;
}

static void apply(struct task_table *tasks, const struct task_change *change)
{
	struct task_entry *entry = touch(tasks, change->pid);
	const struct task_entry *parent = find(tasks, change->parent);

	memcpy(entry->task.comm, change->comm, COMM_SIZE - 1);
	if (change->parent < 0)
		return;
	if (!change->thread)
		entry->task.tgid = change->pid;
	else if (parent)
		entry->task.tgid = parent->task.tgid;
}

/* Drops the oldest exited tasks. Active and inactive ones have separate quotas. */
static void prune(struct task_table *tasks)
{
	struct task_entry *entries = tasks->entries.at;
	u32 ended[2] = {}, first = tasks->entries.len;

	for (u32 i = tasks->entries.len; i--;) {
		bool alive = !kill(entries[i].task.pid, 0) || errno != ESRCH;

		if (alive || ended[entries[i].active]++ < KEEP_ENDED)
			entries[--first] = entries[i];
	}
	vec_drop(&tasks->entries, 0, first);
	tasks->survivors = tasks->entries.len;
	map_clear(&tasks->map);
	for (u32 i = 0; i < tasks->entries.len; i++)
		map_set(&tasks->map, entries[i].task.pid, 0, i);
}

void task_table_apply(struct task_table *tasks, s64 until,
		      void (*changed)(void *context, const struct task_entry *entry),
		      void *context)
{
	u32 due;

	vec_sort_by(&tasks->changes, UP(time));
	due = vec_count_until(&tasks->changes, time, until);
	for (u32 i = 0; i < due; i++)
		apply(tasks, &tasks->changes.at[i]);
	vec_drop(&tasks->changes, 0, due);

	for (u32 i = 0; tasks->any_changed && i < tasks->entries.len; i++) {
		if (tasks->entries.at[i].changed && *tasks->entries.at[i].task.comm)
			changed(context, &tasks->entries.at[i]);
		tasks->entries.at[i].changed = false;
	}
	tasks->any_changed = false;
	if (tasks->entries.len > tasks->survivors + PRUNE_INTERVAL)
		prune(tasks);
}

static void name_from_cmdlines(struct task_table *tasks, const char *line)
{
	for (const char *end; (end = strchr(line, '\n')); line = end + 1) {
		char *name;
		struct task_entry *entry = find(tasks, strtol(line, &name, 10));

		if (entry && !*entry->task.comm && name < end)
			snprintf(entry->task.comm, COMM_SIZE, "%.*s", (int)(end - name - 1),
				 name + 1);
	}
}

/* The active tasks come first, so that a size limit cuts off the others. */
void task_table_export(struct task_table *tasks, const char *cmdlines, struct meta *meta)
{
	if (cmdlines)
		name_from_cmdlines(tasks, cmdlines);
	meta->tasks.len = 0;
	for (int active = 1; active >= 0; active--)
		vec_for_each(entry, &tasks->entries)
			if (entry->active == active && *entry->task.comm)
				vec_push(&meta->tasks, entry->task);
}

void task_table_free(struct task_table *tasks)
{
	vec_free(&tasks->entries);
	vec_free(&tasks->changes);
	map_free(&tasks->map);
}
