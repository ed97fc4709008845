// SPDX-License-Identifier: GPL-2.0
#include "input/decode/tasks.h"

struct known_task *tasks_find(const struct known_tasks *tasks, s32 pid)
{
	u32 index = map_get(&tasks->by_pid, (u32)pid, 0);

	return index == NONE ? NULL : &tasks->list.at[index];
}

const struct event_task *tasks_update(struct known_tasks *tasks, s32 pid, s32 tgid, u32 comm,
				      bool seen)
{
	struct known_task *known;
	struct event_task *task;
	bool is_new;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return NULL;
	known = tasks_find(tasks, pid);
	if (!known) {
		map_set(&tasks->by_pid, pid, 0, tasks->list.len);
		known = vec_add(&tasks->list);
	}
	task = &known->task;

	/* A thread never moves to another process. */
	is_new = known->exited || (known->seen && tgid > 0 && task->tgid > 0 && tgid != task->tgid);
	if (is_new || !task->pid)
		*known = (struct known_task){ { pid, PID_UNKNOWN, NAME_UNKNOWN } };
	known->seen |= seen;
	tgid = tgid > 0 ? tgid : task->tgid;
	comm = comm != NAME_UNKNOWN ? comm : task->comm;
	if (task->tgid == tgid && task->comm == comm)
		return NULL;
	*task = (struct event_task){ pid, tgid, comm, is_new };
	return task;
}

void tasks_exit(struct known_tasks *tasks, s32 pid)
{
	struct known_task *known = tasks_find(tasks, pid);

	if (!known || !known->seen)
		return;
	known->exited = true;
	tasks->exits++;
}

void tasks_free(struct known_tasks *tasks)
{
	vec_free(&tasks->list);
	map_free(&tasks->by_pid);
	*tasks = (struct known_tasks){};
}
