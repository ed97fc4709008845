// SPDX-License-Identifier: GPL-2.0
/* Threads, and the processes they belong to. */
#include "model/internal.h"

u32 task_find(const struct model *model, s32 pid)
{
	return map_get(&model->task_map, pid, 0);
}

/* NONE for an idle task or an unknown one. */
int task_get(struct model *model, s32 pid, u32 *index)
{
	struct task *task;

	*index = task_find(model, pid);
	if (*index != NONE || pid <= 0)
		return 0;

	task = vec_add(&model->tasks);
	if (!task)
		return -ENOMEM;
	*index = model->tasks.len - 1;
	*task = (struct task){
		.pid = pid, .tgid = PID_UNKNOWN, .process = *index,
		.open_marker = NONE, .open_wait = NONE,
	};
	return map_set(&model->task_map, pid, 0, *index);
}

int task_of_event(struct model *model, const struct event *event, u32 *task)
{
	return task_get(model, event->in_irq ? PID_UNKNOWN : event->pid, task);
}

int task_join(struct model *model, u32 task, s32 tgid)
{
	u32 process;

	if (task == NONE || tgid <= 0 || model->tasks.at[task].tgid == tgid)
		return 0;
	if (task_get(model, tgid, &process))
		return -ENOMEM;
	model->tasks.at[process].tgid = tgid;
	model->tasks.at[process].process = process;
	model->tasks.at[task].tgid = tgid;
	model->tasks.at[task].process = process;
	return 0;
}

int task_described(struct model *model, const struct event *event)
{
	u32 task;

	if (task_get(model, event->task.pid, &task))
		return -ENOMEM;
	if (task != NONE && event->task.comm)
		model->tasks.at[task].comm = event->task.comm;
	return task_join(model, task, event->task.tgid);
}

/* A process whose first thread the trace does not name goes by the name of another. */
void tasks_finalize(struct model *model)
{
	vec_for_each(task, &model->tasks)
		if (!model->tasks.at[task->process].comm)
			model->tasks.at[task->process].comm = task->comm;
}

const struct slice *task_slice_at(const struct task *task, s64 time)
{
	u32 count = vec_count_until(&task->slices, from, time);

	return count ? &task->slices.at[count - 1] : NULL;
}

u32 job_client(const struct model *model, const struct job *job)
{
	return job->task == NONE ? NONE : model->tasks.at[job->task].process;
}

s32 task_pid(const struct model *model, u32 task)
{
	return task == NONE ? PID_UNKNOWN : model->tasks.at[task].pid;
}

const char *task_comm(const struct model *model, u32 task)
{
	return task == NONE ? NULL : model_name(model, model->tasks.at[task].comm);
}
