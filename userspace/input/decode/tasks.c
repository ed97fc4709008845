// SPDX-License-Identifier: GPL-2.0
/* Sends each change in a task's name or process, and notices when a pid is used again. */
#include "input/decode/decoder.h"

#define FEW_EXITS	1024U

static void send_task(struct decoder *decoder, struct event_task task)
{
	struct event event = { EVENT_TASK, CPU_UNKNOWN, .pid = PID_UNKNOWN, .task = task };

	decoder_send(decoder, &event);
}

struct known_task *decoder_find_task(const struct decoder *decoder, s32 pid)
{
	u32 index = map_get(&decoder->task_map, (u32)pid, 0);

	return index == NONE ? NULL : &decoder->tasks.at[index];
}

void decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm)
{
	struct known_task *known = pid > 0 ? decoder_find_task(decoder, pid) : NULL;
	struct event_task *task;
	bool is_new;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return;
	if (!known) {
		map_set(&decoder->task_map, pid, 0, decoder->tasks.len);
		known = vec_add(&decoder->tasks);
	}
	task = &known->task;

	/* A thread never moves to another process. */
	is_new = known->exited || (known->seen && tgid > 0 && task->tgid > 0 && tgid != task->tgid);
	if (is_new || !task->pid)
		*known = (struct known_task){ { pid, PID_UNKNOWN, NAME_UNKNOWN } };
	known->seen = decoder->queue.sink.take;
	tgid = tgid > 0 ? tgid : task->tgid;
	comm = comm != NAME_UNKNOWN ? comm : task->comm;
	if (task->tgid == tgid && task->comm == comm)
		return;
	*task = (struct event_task){ pid, tgid, comm, is_new };
	if (known->seen)
		send_task(decoder, *task);
}

void decoder_task_exit(struct decoder *decoder, s32 pid)
{
	struct known_task *known = decoder_find_task(decoder, pid);

	if (!known || !known->seen)
		return;
	known->exited = true;
	if (++decoder->exits % max(FEW_EXITS, decoder->task_map.mask / 4))
		return;
	/* A build starts processes without end. A copy of the trace still needs known tgids. */
	vec_filter(task, &decoder->tasks, !task->exited || task == known || task->task.tgid > 0);
	map_clear(&decoder->task_map);
	for (u32 i = 0; i < decoder->tasks.len; i++)
		map_set(&decoder->task_map, decoder->tasks.at[i].task.pid, 0, i);
}

void decoder_start(struct decoder *decoder, const struct event_sink *sink)
{
	decoder->queue.sink = *sink;
	if (!time_known(decoder->source->info.start))
		return;
	decoder->queue.now = decoder->source->info.start;
	vec_for_each(known, &decoder->tasks)
		send_task(decoder, known->task);
}
