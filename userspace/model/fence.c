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

static u32 fence_new(struct model *model, struct fence_id id)
{
	map_set(&model->fence_map, id.context, id.seqno, model->fences.len);
	map_set(&model->fence_map, (u32)id.context, (u32)id.seqno, model->fences.len);
	vec_push(&model->fences, (struct fence){ id, TIME_UNKNOWN, .job = NONE, .signaler = NONE });
	return model->fences.len - 1;
}

static u32 fence_find(const struct model *model, struct fence_id id)
{
	u32 fence = map_get(&model->fence_map, id.context, id.seqno);

	return fence != NONE && fence_equal(model->fences.at[fence].id, id) ? fence : NONE;
}

void dep_append(struct model *model, u32 *first, u32 *last, struct fence_id on, u32 flags)
{
	struct dep dep = { job_find(model, on), NONE, flags };

	if (dep.target == NONE) {
		dep.flags |= DEP_ON_FENCE;
		dep.target = fence_find(model, on);
		if (dep.target == NONE)
			dep.target = fence_new(model, on);
	} else if (!time_known(model->jobs.at[dep.target].done)) {
		model->jobs.at[dep.target].flags |= JOB_AWAITED;
	}
	if (*first == NONE)
		*first = model->deps.len;
	else
		model->deps.at[*last].next = model->deps.len;
	*last = model->deps.len;
	vec_push(&model->deps, dep);
}

void fence_link_job(struct model *model, u32 job)
{
	u32 fence = fence_find(model, model->jobs.at[job].fence);

	if (fence != NONE && model->fences.at[fence].job == NONE)
		model->fences.at[fence].job = job;
}

const struct last_signal *signal_before(const struct model *model, const struct event *event,
					s64 reach)
{
	const struct last_signal *last = &model->signals[(u32)event->cpu % SIGNAL_SLOTS];

	return last->time && last->cpu == event->cpu && event->time - last->time <= reach ? last :
											    NULL;
}

void signal_note(struct model *model, const struct event *event, struct event_fence fence)
{
	model->signals[(u32)event->cpu % SIGNAL_SLOTS] =
		(struct last_signal){ fence, event->time, event->cpu, event->pid, event->in_irq };
}

/*
 * An array or a chain signals from an irq_work, which the last fence in it queued on the same CPU.
 * It then stands for that fence. Returns that fence's signal, or NULL.
 */
static const struct last_signal *container_cause(const struct model *model,
						 const struct event *event)
{
	const struct last_signal *cause = signal_before(model, event, SIGNAL_REACH_NS);

	/* It would have run before the CPU went on to another task's work. */
	if (cause && event->pid != cause->pid)
		return event->in_irq ? signal_before(model, event, CALLBACK_NS) : NULL;
	return cause;
}

static void fence_set_names(struct fence *fence, const struct event_fence *from)
{
	if (from->kind == FENCE_NAMELESS)
		return;
	fence->driver = from->driver;
	fence->timeline = from->timeline;
}

static void fence_set_signal(struct model *model, u32 index, const struct event *event,
			     const struct last_signal *cause)
{
	struct fence *fence = &model->fences.at[index];

	fence->signaled = event->time;
	fence_set_names(fence, cause ? &cause->fence : &event->fence);
	fence->in_irq = cause ? cause->in_irq : event->in_irq;
	fence->signaler = fence->in_irq ? NONE : task_get(model, cause ? cause->pid : event->pid);
	cpu_note_signal(model, event, WAKE_FENCE, index);
}

void fence_signaled(struct model *model, const struct event *event)
{
	u32 job = job_find_narrow(model, event->fence.id), index;
	const struct last_signal *cause = NULL;

	if (event->fence.kind == FENCE_CONTAINER)
		cause = container_cause(model, event);
	else
		signal_note(model, event, event->fence);
	if (job != NONE) {
		job_signaled(model, job, event);
		return;
	}
	job_scheduled(model, event);
	gaps_note_signal(model, event);

	index = fence_find_narrow(model, event->fence.id);
	if (index != NONE && !time_known(model->fences.at[index].signaled))
		fence_set_signal(model, index, event, cause);
	job = cause ? job_find_narrow(model, cause->fence.id) : NONE;
	if (job == NONE || !time_known(model->jobs.at[job].done))
		return;
	cpu_note_signal(model, event, WAKE_JOB, job);
	if (index != NONE)
		model->fences.at[index].job = job;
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
	if (fence->job != NONE && !time_known(model->jobs.at[fence->job].done))
		model->jobs.at[fence->job].flags |= JOB_AWAITED;
	if (!time_known(fence->signaled))
		fence_set_names(fence, &event->fence);

	model->tasks.at[task].open_wait = model->fence_waits.len;
	vec_push(&model->fence_waits,
		 (struct fence_wait){ event->time, TIME_UNKNOWN, task, index });
}

void fence_wait_ended(struct model *model, const struct event *event)
{
	struct task *task = vec_get(&model->tasks, task_find(model, event->pid));
	struct fence_wait *wait;

	if (!task || task->open_wait == NONE)
		return;
	wait = &model->fence_waits.at[task->open_wait];
	task->open_wait = NONE;
	if (wait->fence != fence_find_narrow(model, event->fence.id))
		return;
	wait->to = event->time;
	if (model->fences.at[wait->fence].job != NONE)
		job_wait_ended(model, model->fences.at[wait->fence].job, wait->from, wait->to);
}

/*
 * If the trace has no dma_fence_wait_end events, a wait counts as still open only when the job that
 * it waits for is unfinished.
 */
void fence_waits_finalize(struct model *model)
{
	for (u32 i = 0; i < model->fence_waits.len; i++) {
		struct fence_wait *wait = &model->fence_waits.at[i];
		u32 job = model->fences.at[wait->fence].job;

		wait->open = model->tasks.at[wait->task].open_wait == i &&
			     (model->types & BIT(EVENT_FENCE_WAIT_END) ||
			      (job != NONE && model->jobs.at[job].flags & JOB_OPEN)) &&
			     !gaps_hide_end(model, wait->from);
	}
}
