/* SPDX-License-Identifier: GPL-2.0 */
/* The latest name and process that the trace has given for each pid. */
#ifndef INPUT_TASKS_H
#define INPUT_TASKS_H

#include "trace/event.h"
#include "util/map.h"
#include "util/vec.h"

struct known_task {
	struct event_task task;
	bool seen;		/* an event has named it, and not only a table of the file */
	bool exited;		/* the next task with this pid is another one */
};

struct known_tasks {
	VEC(struct known_task) list;
	struct map by_pid;
	u32 exits;
};

/* Returns NULL if the task is not known. */
struct known_task *tasks_find(const struct known_tasks *tasks, s32 pid);
/* Either of @tgid and @comm may be unknown. Returns the task if that changed it, or else NULL. */
const struct event_task *tasks_update(struct known_tasks *tasks, s32 pid, s32 tgid, u32 comm,
				      bool seen);
/* Notes that the task that has been seen with this pid, if any, is gone. */
void tasks_exit(struct known_tasks *tasks, s32 pid);
/* Leaves the table empty, and it can be used again. */
void tasks_free(struct known_tasks *tasks);

#endif
