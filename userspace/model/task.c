// SPDX-License-Identifier: GPL-2.0
/* Threads, and the processes they belong to. */
#include "model/internal.h"

u32 task_find(const struct model *model, s32 pid)
{
	return pid > 0 ? map_get(&model->task_map, pid, 0) : NONE;
}

/* Finds or adds the task. Returns NONE for an idle task or an unknown one. */
u32 task_get(struct model *model, s32 pid)
{
	u32 index = task_find(model, pid);

	if (index != NONE || pid <= 0)
		return index;
	index = model->tasks.len;
	vec_push(&model->tasks, (struct task){
		.pid = pid, .tgid = PID_UNKNOWN, .process = index,
		.open_marker = NONE, .open_wait = NONE,
	});
	map_set(&model->task_map, pid, 0, index);
	return index;
}

u32 task_of_event(struct model *model, const struct event *event)
{
	return event->in_irq ? NONE : task_get(model, event->pid);
}

void task_set_process(struct model *model, u32 task, s32 tgid)
{
	u32 process;

	if (task == NONE || tgid <= 0 || model->tasks.at[task].tgid == tgid)
		return;
	process = task_get(model, tgid);
	model->tasks.at[process].tgid = tgid;
	model->tasks.at[process].process = process;
	model->tasks.at[task].tgid = tgid;
	model->tasks.at[task].process = process;
}

void task_described(struct model *model, const struct event *event)
{
	u32 task;

	if (event->task.is_new)
		map_remove(&model->task_map, event->task.pid, 0);
	task = task_get(model, event->task.pid);
	if (task != NONE && event->task.comm)
		model->tasks.at[task].comm = event->task.comm;
	if (task != NONE && event->task.began && !model->tasks.at[task].began)
		model->tasks.at[task].began = event->time;
	task_set_process(model, task, event->task.tgid);
}

/* If the trace does not name a process's main thread, the process gets another thread's name. */
void tasks_finalize(struct model *model)
{
	vec_for_each(task, &model->tasks)
		if (!model->tasks.at[task->process].comm)
			model->tasks.at[task->process].comm = task->comm;
}

const struct slice *task_slice_at(const struct task *task, s64 time)
{
	return vec_get(&task->slices, vec_count_until(&task->slices, from, time) - 1);
}

u32 task_process(const struct model *model, u32 task)
{
	return task == NONE ? NONE : model->tasks.at[task].process;
}

u32 job_client(const struct model *model, const struct job *job)
{
	return task_process(model, job->task);
}

s32 task_pid(const struct model *model, u32 task)
{
	return task == NONE ? PID_UNKNOWN : model->tasks.at[task].pid;
}

const char *task_comm(const struct model *model, u32 task)
{
	return task == NONE ? NULL : model_name(model, model->tasks.at[task].comm);
}
