// SPDX-License-Identifier: GPL-2.0
/* Drops old task states, context switches and tasks from a model. */
#include "model/prune.h"

/* A task with no event for this long is dropped, because the event of its exit may be lost. */
#define SLEEPER_MEMORY_NS	(60 * NSEC_PER_SEC)

/* Returns the survivors among the things that cause such a wake-up, if they are marked. */
static u32 *wakers(const struct survivors *alive, enum wake_cause cause)
{
	return cause == WAKE_JOB ? alive->jobs : cause == WAKE_FENCE ? alive->fences :
	       cause == WAKE_FLIP ? alive->flips : NULL;
}

static void keep_waker(struct survivors *alive, enum wake_cause cause, u32 by)
{
	if (wakers(alive, cause))
		keep(wakers(alive, cause), by);
}

static u32 moved_waker(const struct survivors *alive, enum wake_cause cause, u32 by)
{
	if (cause == WAKE_VBLANK)
		return by == NONE || by < alive->old_vblanks ? NONE : by - alive->old_vblanks;
	return wakers(alive, cause) ? moved(wakers(alive, cause), by) : by;
}

/* A wake-up explains the sleep before it, so an old one need not keep its waker alive. */
static void prune_wake(struct slice *slice, struct survivors *alive, s64 time)
{
	if (slice->wake && slice->from < time) {
		slice->wake = WAKE_NONE;
		slice->by = NONE;
	}
	keep_waker(alive, slice->wake, slice->by);
}

/* The state and the switch that are in force at @time stay. */
void cpus_prune(struct model *model, struct survivors *alive, s64 time)
{
	vec_for_each(task, &model->tasks) {
		vec_prune(&task->slices, 0, index_at(&task->slices, time));
		vec_for_each(slice, &task->slices)
			prune_wake(slice, alive, time);
		prune_wake(&task->early_wake, alive, time);
	}
	vec_for_each(cpu, &model->cpus) {
		vec_prune(&cpu->switches, 0, index_at(&cpu->switches, time));
		if (cpu->signal.time < time)
			cpu->signal.cause = WAKE_NONE;
		keep_waker(alive, cpu->signal.cause, cpu->signal.by);
	}
}

void cpus_renumber(struct model *model, const struct survivors *alive)
{
	vec_for_each(task, &model->tasks) {
		vec_for_each(slice, &task->slices)
			slice->by = moved_waker(alive, slice->wake, slice->by);
		task->early_wake.by = moved_waker(alive, task->early_wake.wake,
						  task->early_wake.by);
	}
	vec_for_each(cpu, &model->cpus)
		cpu->signal.by = moved_waker(alive, cpu->signal.cause, cpu->signal.by);
}

static u32 mark_task(const struct model *model, u32 *alive, u32 task)
{
	keep(alive, task);
	keep(alive, task_process(model, task));
	return task;
}

static u32 renumber_task(const struct model *model, u32 *alive, u32 task)
{
	return moved(alive, task);
}

static void visit_task_references(struct model *model, u32 *alive,
				  u32 (*visit)(const struct model *model, u32 *alive, u32 task))
{
	vec_for_each(job, &model->jobs)
		job->task = visit(model, alive, job->task);
	vec_for_each(fence, &model->fences)
		fence->signaler = visit(model, alive, fence->signaler);
	vec_for_each(wait, &model->fence_waits)
		wait->task = visit(model, alive, wait->task);
	vec_for_each(wait, &model->locks.waits) {
		wait->task = visit(model, alive, wait->task);
		wait->owner = visit(model, alive, wait->owner);
	}
	for (int list = 0; list < TURN_LISTS; list++)
		vec_for_each(turn, &model->locks.turns[list]) {
			turn->task = visit(model, alive, turn->task);
			turn->woken = visit(model, alive, turn->woken);
		}
	vec_for_each(flip, &model->flips) {
		flip->task = visit(model, alive, flip->task);
		flip->worker = visit(model, alive, flip->worker);
	}
	vec_for_each(marker, &model->markers)
		marker->task = visit(model, alive, marker->task);
	vec_for_each(counter, &model->counters)
		counter->process = visit(model, alive, counter->process);
	vec_for_each(cpu, &model->cpus)
		vec_for_each(next, &cpu->switches)
			next->task = visit(model, alive, next->task);
	vec_for_each(task, &model->tasks) {
		if (task->early_wake.wake == WAKE_TASK)
			task->early_wake.by = visit(model, alive, task->early_wake.by);
		vec_for_each(slice, &task->slices)
			if (slice->wake == WAKE_TASK)
				slice->by = visit(model, alive, slice->by);
	}
}

/* A task that has slept for a while may still wake, and its state then explains that time. */
static bool task_is_recent(const struct model *model, const struct task *task)
{
	const struct slice *last = task_slice_at(task, TIME_MAX);

	/* The reader of a file names each task only once, so only the dead can go. */
	if (model->focus)
		return task_state(task) != TASK_DEAD || last->from >= model->focus->thinned_until ||
		       model->tasks.at[task->process].draws_since;
	return last && last->from >= model->pruned_until - (last->state == TASK_DEAD ? 0 :
							    SLEEPER_MEMORY_NS);
}

void model_prune_tasks(struct model *model)
{
	u32 *alive = survivors_new(model->tasks.len);

	visit_task_references(model, alive, mark_task);
	for (u32 i = 0; i < model->tasks.len; i++)
		if (task_is_recent(model, &model->tasks.at[i]))
			mark_task(model, alive, i);
	for (u32 i = 0; i < model->tasks.len; i++)
		if (alive[i] == NONE)
			vec_free(&model->tasks.at[i].slices);
	vec_slide(&model->tasks, alive);
	visit_task_references(model, alive, renumber_task);

	map_clear(&model->task_map);
	for (u32 i = 0; i < model->tasks.len; i++) {
		struct task *task = &model->tasks.at[i];

		/* After a pid is reused, a task can refer to a process that was dropped. */
		task->process = alive[task->process] == NONE ? i : alive[task->process];
		map_set(&model->task_map, task->pid, 0, i);
	}
	counters_index(model);
	free(alive);
}
