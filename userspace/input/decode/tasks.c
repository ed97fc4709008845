// SPDX-License-Identifier: GPL-2.0
#include "input/decode/tasks.h"

const struct event_task *tasks_find(const struct known_tasks *tasks, s32 pid)
{
	u32 index = map_get(&tasks->by_pid, (u32)pid, 0);

	return index == NONE ? NULL : &tasks->list.at[index];
}

const struct event_task *tasks_update(struct known_tasks *tasks, s32 pid, s32 tgid, u32 comm)
{
	struct event_task *task;
	u32 index;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return NULL;
	index = map_get(&tasks->by_pid, pid, 0);
	if (index == NONE) {
		index = tasks->list.len;
		map_set(&tasks->by_pid, pid, 0, index);
		vec_push(&tasks->list, (struct event_task){ pid, PID_UNKNOWN, NAME_UNKNOWN });
	}

	task = &tasks->list.at[index];
	tgid = tgid > 0 ? tgid : task->tgid;
	comm = comm != NAME_UNKNOWN ? comm : task->comm;
	if (task->tgid == tgid && task->comm == comm)
		return NULL;
	task->tgid = tgid;
	task->comm = comm;
	return task;
}

void tasks_free(struct known_tasks *tasks)
{
	vec_free(&tasks->list);
	map_free(&tasks->by_pid);
	*tasks = (struct known_tasks){};
}
