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
	u32 number = run == NONE ? 0 : decoder->task_numbers.at[run + (u32)pid % PID_RUN];

	return number ? &decoder->tasks.at[number - 1] : NULL;
}

void decoder_task(struct decoder *decoder, s32 pid, s32 tgid, u32 comm)
{
	struct known_task *known = decoder_find_task(decoder, pid);
	struct event_task *task;
	bool is_new;

	if (pid <= 0 || (tgid <= 0 && comm == NAME_UNKNOWN))
		return;
	if (!known) {
		u32 run = map_get(&decoder->task_map, pid / PID_RUN, 0);

		if (run == NONE) {
			run = decoder->task_numbers.len;
			map_set(&decoder->task_map, pid / PID_RUN, 0, run);
			for (int i = 0; i < PID_RUN; i++)
				vec_push(&decoder->task_numbers, 0);
		}
		known = vec_add(&decoder->tasks);
		decoder->task_numbers.at[run + pid % PID_RUN] = decoder->tasks.len;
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
