// SPDX-License-Identifier: GPL-2.0
/* Sends each change in a task's name or process, and notices when a pid is used again. */
#include "input/decode/decoder.h"

/* A build starts processes without end, with pids in a row. So many of those share a key. */
#define PID_RUN	16

static void send_task(struct decoder *decoder, struct event_task task)
{
	struct event event = { EVENT_TASK, CPU_UNKNOWN, .pid = PID_UNKNOWN, .task = task };

	decoder_send(decoder, &event);
}

struct known_task *decoder_find_task(const struct decoder *decoder, s32 pid)
{
	u32 run = map_get(&decoder->task_map, (u32)pid / PID_RUN, 0);
	u32 at = run * PID_RUN + (u32)pid % PID_RUN;

	return vec_get(&decoder->tasks, run == NONE ? NONE : decoder->task_indices.at[at]);
}

void decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm)
{
	struct known_task *known;
	struct event_task *task;
	bool is_new;
	u32 at;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return;
	at = map_number(&decoder->task_map, pid / PID_RUN, 0) * PID_RUN + pid % PID_RUN;
	while (decoder->task_indices.len <= (at | (PID_RUN - 1)))
		vec_push(&decoder->task_indices, NONE);
	if (decoder->task_indices.at[at] == NONE) {
		decoder->task_indices.at[at] = decoder->tasks.len;
		vec_add(&decoder->tasks);
	}
	known = &decoder->tasks.at[decoder->task_indices.at[at]];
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
	decoder->exits++;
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
