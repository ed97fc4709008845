// SPDX-License-Identifier: GPL-2.0
/* Creates and frees the model, and passes each event to its handler. */
#include "model/internal.h"

struct model *model_new(struct names *names)
{
	struct model *model = xcalloc(1, sizeof(*model));

	model->names = names;
	model->start = TIME_UNKNOWN;
	model->end = TIME_UNKNOWN;
	return model;
}

void model_free(struct model *model)
{
	if (!model)
		return;
	vec_for_each(task, &model->tasks)
		vec_free(&task->slices);
	vec_for_each(cpu, &model->cpus)
		vec_free(&cpu->switches);
	vec_for_each(counter, &model->counters)
		vec_free(&counter->samples);
	vec_for_each(crtc, &model->crtcs)
		vec_free(&crtc->vblanks);
	for (int kind = 0; kind < GAP_KINDS; kind++)
		vec_free(&model->gaps[kind].list);
	vec_free(&model->interruptions);
	vec_free(&model->suspensions.list);
	for (int list = 0; list < TURN_LISTS; list++)
		vec_free(&model->locks.turns[list]);
	vec_free(&model->jobs);
	vec_free(&model->runs);
	vec_free(&model->completions);
	vec_free(&model->deps);
	vec_free(&model->fences);
	vec_free(&model->contexts);
	vec_free(&model->rings);
	vec_free(&model->scheds);
	vec_free(&model->timeouts);
	vec_free(&model->tasks);
	vec_free(&model->cpus);
	vec_free(&model->fence_waits);
	vec_free(&model->markers);
	vec_free(&model->counters);
	vec_free(&model->vblanks);
	vec_free(&model->crtcs);
	vec_free(&model->flips);
	vec_free(&model->locks.waits);
	vec_free(&model->locks.stacks);
	vec_free(&model->locks.frames);
	map_free(&model->locks.stack_map);
	free(model->job_index.buckets);
	map_free(&model->fence_map);
	map_free(&model->context_map);
	map_free(&model->ring_map);
	map_free(&model->sched_map);
	map_free(&model->timeout_map);
	map_free(&model->task_map);
	map_free(&model->marker_map);
	map_free(&model->counter_map);
	map_free(&model->flip_map);
	map_free(&model->vblank_request_map);
	free(model);
}

static void (*const handlers[EVENT_TYPES])(struct model *model, const struct event *event) = {
	[EVENT_JOB_QUEUE] = job_queued,
	[EVENT_JOB_DEP] = dep_add,
	[EVENT_JOB_BLOCKED] = dep_add,
	[EVENT_JOB_READY] = job_became_runnable,
	[EVENT_JOB_RETIRED] = job_retired,
	[EVENT_JOB_RUN] = job_ran,
	[EVENT_JOB_DONE] = job_ended,
	[EVENT_JOB_NAMED] = job_named,
	[EVENT_TIMEOUT] = timeout_began,
	[EVENT_TIMEOUT_END] = timeout_ended,
	[EVENT_FENCE_SIGNAL] = fence_signaled,
	[EVENT_FENCE_WAIT] = fence_wait_began,
	[EVENT_FENCE_WAIT_END] = fence_wait_ended,
	[EVENT_VBLANK] = vblank_add,
	[EVENT_VBLANK_REQUEST] = vblank_requested,
	[EVENT_FLIP_QUEUE] = flip_queued,
	[EVENT_FLIP_DEP] = flip_dep_add,
	[EVENT_FLIP_DONE] = flip_completed,
	[EVENT_FLIP_END] = flip_ended,
	[EVENT_SWITCH] = cpu_switched,
	[EVENT_WAKE] = cpu_woke_task,
	[EVENT_BLOCKED_IN] = task_blocked_in,
	[EVENT_MARKER] = marker_add,
	[EVENT_LOCK_WAIT] = locks_add,
	[EVENT_LOCK_PENDING] = locks_add,
	[EVENT_SUSPEND] = gaps_note_suspend,
	[EVENT_LOCK_HOLDER] = locks_add,
	[EVENT_TASK] = task_described,
	[EVENT_LOST] = gaps_add,
};

void model_add(struct model *model, const struct event *event)
{
	if (!time_known(model->start) && event->type != EVENT_TASK)
		model->start = event->time;
	model->end = max(model->end, event->time);
	model->types |= BIT(event->type);
	if (BIT(event->type) & EVENTS_SCHEDULER)
		model->last_job_event = event->time;
	handlers[event->type](model, event);
}
