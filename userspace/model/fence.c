// SPDX-License-Identifier: GPL-2.0
/*
 * Fences that a job or a task waits for, and the waits of tasks. The kernel's fence events keep
 * only the low 32 bits of context and seqno, so the map has each fence under that key too.
 */
#include "model/internal.h"

static u32 fence_find_narrow(const struct model *model, struct fence_id id)
{
	return map_get(&model->fence_map, (u32)id.context, (u32)id.seqno);
}

void fence_index(struct model *model, u32 fence)
{
	struct fence_id id = model->fences.at[fence].id;

	map_set(&model->fence_map, id.context, id.seqno, fence);
	map_set(&model->fence_map, (u32)id.context, (u32)id.seqno, fence);
}

static u32 fence_new(struct model *model, struct fence_id id)
{
	struct fence fence = { id, .signaled = TIME_UNKNOWN, .job = NONE, .signaler = NONE };

	vec_push(&model->fences, fence);
	fence_index(model, model->fences.len - 1);
	return model->fences.len - 1;
}

static u32 fence_find(const struct model *model, struct fence_id id)
{
	u32 fence = map_get(&model->fence_map, id.context, id.seqno);

	return fence != NONE && fence_equal(model->fences.at[fence].id, id) ? fence : NONE;
}

u32 fence_get(struct model *model, struct fence_id id)
{
	u32 fence = fence_find(model, id);

	return fence != NONE ? fence : fence_new(model, id);
}

void fence_link_job(struct model *model, u32 job)
{
	u32 fence = fence_find(model, model->jobs.at[job].fence);

	if (fence != NONE && model->fences.at[fence].job == NONE)
		model->fences.at[fence].job = job;
}

void fence_signaled(struct model *model, const struct event *event)
{
	u32 index = job_find_narrow(model, event->fence.id);
	struct fence *fence;

	if (index != NONE) {
		cpu_note_signal(model, event, WAKE_JOB, index);
		job_signaled(model, index, event->time);
		return;
	}

	index = fence_find_narrow(model, event->fence.id);
	if (index == NONE || time_known(model->fences.at[index].signaled))
		return;
	fence = &model->fences.at[index];
	fence->signaled = event->time;
	fence->driver = event->fence.driver;
	fence->timeline = event->fence.timeline;
	fence->in_irq = event->in_irq;
	cpu_note_signal(model, event, WAKE_FENCE, index);
	fence->signaler = task_of_event(model, event);
}

void fence_wait_began(struct model *model, const struct event *event)
{
	u32 index = fence_find_narrow(model, event->fence.id);
	u32 task = task_of_event(model, event);
	struct fence *fence;

	if (task == NONE)
		return;
	if (index == NONE)
		index = fence_new(model, event->fence.id);
	fence = &model->fences.at[index];
	if (fence->job == NONE)
		fence->job = job_find_narrow(model, event->fence.id);
	fence->driver = event->fence.driver;
	fence->timeline = event->fence.timeline;

	model->tasks.at[task].open_wait = model->fence_waits.len;
	vec_push(&model->fence_waits,
		 (struct fence_wait){ event->time, TIME_UNKNOWN, task, index });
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

/*
 * If the trace has no dma_fence_wait_end events, a wait counts as still open only when the job that
 * it waits for is unfinished.
 */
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
