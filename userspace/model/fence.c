// SPDX-License-Identifier: GPL-2.0
/*
 * Fences that something waits for, their signals, and the tasks that wait. The map has each fence
 * under its whole name, and again under the 32-bit halves that the kernel's fence events use.
 */
#include "model/internal.h"

static u32 fence_find_narrow(const struct model *model, struct fence_id id)
{
	return map_get(&model->fence_map, (u32)id.context, (u32)id.seqno);
}

int fence_index(struct model *model, u32 fence)
{
	struct fence_id id = model->fences.at[fence].id;

	return map_set(&model->fence_map, id.context, id.seqno, fence) ?:
	       map_set(&model->fence_map, (u32)id.context, (u32)id.seqno, fence);
}

static int fence_new(struct model *model, struct fence_id id, u32 *index)
{
	struct fence *fence = vec_add(&model->fences);

	if (!fence)
		return -ENOMEM;
	*fence = (struct fence){ id, .signaled = TIME_UNKNOWN, .job = NONE, .signaler = NONE };
	*index = model->fences.len - 1;
	return fence_index(model, *index);
}

int fence_get(struct model *model, struct fence_id id, u32 *fence)
{
	*fence = map_get(&model->fence_map, id.context, id.seqno);
	if (*fence != NONE && fence_equal(model->fences.at[*fence].id, id))
		return 0;
	return fence_new(model, id, fence);
}

void fence_adopt(struct model *model, u32 job)
{
	struct fence_id id = model->jobs.at[job].fence;
	u32 fence = map_get(&model->fence_map, id.context, id.seqno);

	if (fence != NONE && fence_equal(model->fences.at[fence].id, id) &&
	    model->fences.at[fence].job == NONE)
		model->fences.at[fence].job = job;
}

int fence_signaled(struct model *model, const struct event *event)
{
	u32 index = job_find_narrow(model, event->fence.id);
	struct fence *fence;

	if (index != NONE) {
		cpu_note_signal(model, event, WAKE_JOB, index);
		return job_signaled(model, index, event->time);
	}

	index = fence_find_narrow(model, event->fence.id);
	if (index == NONE || time_known(model->fences.at[index].signaled))
		return 0;
	fence = &model->fences.at[index];
	fence->signaled = event->time;
	fence->driver = event->fence.driver;
	fence->timeline = event->fence.timeline;
	fence->in_irq = event->in_irq;
	cpu_note_signal(model, event, WAKE_FENCE, index);
	return task_of_event(model, event, &fence->signaler);
}

int fence_wait_began(struct model *model, const struct event *event)
{
	u32 index = fence_find_narrow(model, event->fence.id);
	struct fence_wait *wait;
	struct fence *fence;
	u32 task;

	if (task_of_event(model, event, &task))
		return -ENOMEM;
	if (task == NONE)
		return 0;
	if (index == NONE && fence_new(model, event->fence.id, &index))
		return -ENOMEM;
	fence = &model->fences.at[index];
	if (fence->job == NONE)
		fence->job = job_find_narrow(model, event->fence.id);
	fence->driver = event->fence.driver;
	fence->timeline = event->fence.timeline;

	wait = vec_add(&model->fence_waits);
	if (!wait)
		return -ENOMEM;
	*wait = (struct fence_wait){ event->time, TIME_UNKNOWN, task, index };
	model->tasks.at[task].open_wait = model->fence_waits.len - 1;
	return 0;
}

void fence_wait_ended(struct model *model, const struct event *event)
{
	u32 index = task_find(model, event->pid);
	struct task *task = index == NONE ? NULL : &model->tasks.at[index];
	struct fence_wait *wait;

	if (!task || task->open_wait == NONE)
		return;
	wait = &model->fence_waits.at[task->open_wait];
	if (wait->fence == fence_find_narrow(model, event->fence.id))
		wait->to = event->time;
	task->open_wait = NONE;
}

static bool fence_is_pending(const struct model *model, const struct fence *fence)
{
	return fence->job != NONE && model->jobs.at[fence->job].flags & JOB_OPEN;
}

/* With no end of any wait in the trace, it takes an unfinished job to show that one goes on. */
void fence_waits_finalize(struct model *model)
{
	for (u32 i = 0; i < model->fence_waits.len; i++) {
		struct fence_wait *wait = &model->fence_waits.at[i];

		wait->open = model->tasks.at[wait->task].open_wait == i &&
			     (model->types & BIT(EVENT_FENCE_WAIT_END) ||
			      fence_is_pending(model, &model->fences.at[wait->fence])) &&
			     !model_has_gap(model, GAP_JOBS, wait->from, model->end);
	}
}
