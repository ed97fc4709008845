// SPDX-License-Identifier: GPL-2.0
/*
 * Drops the states of tasks that no frame waited for. At the end of each period of events, every
 * chain of wake-ups that leads to a task that draws is followed back, and the period before is
 * thinned to what was found. This is only a guess at where paths will go: focus_use() checks it.
 */
#include "model/prune.h"

struct trail {
	struct model *model;
	s64 since, until;	/* the period to thin */
	VEC(struct step { u32 task; u32 slice; }) steps;	/* still to be followed */
};

static bool task_draws(const struct model *model, u32 task)
{
	return model->tasks.at[task_process(model, task)].draws_since;
}

/* Keeps all of a task's states in this period, and what those in @from..@to waited for. */
static void follow(struct trail *trail, u32 index, s64 from, s64 to)
{
	struct task *task = vec_get(&trail->model->tasks, index);

	if (!task)
		return;
	task->needed_until = max(task->needed_until, trail->model->end);
	for (u32 i = index_at(&task->slices, max(from, trail->since));
	     i + 1 < task->slices.len && task->slices.at[i].from <= to; i++) {
		if (!task->slices.at[i].followed)
			vec_push(&trail->steps, (struct step){ index, i });
		task->slices.at[i].followed = true;
	}
}

/* Keeps who had the CPU while a task was runnable in @slice. */
static void keep_rivals(struct model *model, const struct slice *slice)
{
	struct cpu *cpu = cpu_find(model, slice->cpu);

	for (u32 i = cpu ? index_at(&cpu->switches, slice->from) : 0;
	     cpu && i < cpu->switches.len && cpu->switches.at[i].from < slice[1].from; i++) {
		struct cpu_switch *next = &cpu->switches.at[i];
		struct task *rival = vec_get(&model->tasks, next->task);

		next->needed = true;
		if (rival)
			rival->slices.at[index_at(&rival->slices, next->from)].needed = true;
	}
}

static void follow_steps(struct trail *trail)
{
	while (trail->steps.len) {
		struct step step = trail->steps.at[--trail->steps.len];
		struct task *tasks = trail->model->tasks.at;
		const struct slice *slice = &tasks[step.task].slices.at[step.slice];

		if (slice->state == TASK_RUNNABLE) {
			keep_rivals(trail->model, slice);
		} else if (slice[1].wake == WAKE_TASK) {
			follow(trail, slice[1].by, slice->from, slice[1].from);
			/* The next sleep that it ends may be longer than a period. */
			if (task_draws(trail->model, step.task))
				tasks[slice[1].by].needed_until = TIME_MAX;
		}
	}
}

static void find_needed(struct trail *trail)
{
	const struct model *model = trail->model;
	const struct locks *locks = &model->locks;

	for (u32 i = 0; i < model->tasks.len; i++)
		if (task_draws(model, i))
			follow(trail, i, 0, TIME_MAX);
	/* Whoever wakes any waiter for a lock shows who held it. */
	for (u32 i = vec_count_until(&locks->waits, to, trail->since); i < locks->waits.len; i++) {
		const struct lock_wait *wait = &locks->waits.at[i];

		follow(trail, wait->task, wait->from, wait->to);
		follow(trail, wait->owner, wait->from, wait->to);
	}
	follow_steps(trail);
}

/* Whether every task is wanted at some time in @from..@to. */
static bool shows_all(const struct focus *focus, s64 from, s64 to)
{
	s64 start = focus->info->start;

	return focus->all_tasks && from - start <= focus->to && to - start >= focus->from;
}

/* Each run of slices that is dropped leaves one, whose state is TASK_UNKNOWN. */
static void thin_task(const struct trail *trail, struct task *task)
{
	const struct model *model = trail->model;
	u32 kept = index_at(&task->slices, trail->since);
	u32 end = index_at(&task->slices, trail->until);
	struct slice *at = task->slices.at;

	for (u32 i = kept; i < task->slices.len && at[i].from <= trail->until; i++) {
		const struct slice *last = kept ? &at[kept - 1] : NULL;

		at[i].thinned |= at[i].state == TASK_RUNNABLE && !at[i].followed;
		/* This one stays until the next period, but its CPU's switches go now. */
		if (i == end)
			break;
		/* The slice after a sleep says what ended that. */
		if (task->needed_until > trail->since || at[i].needed || at[i].wake == WAKE_JOB ||
		    (at[i].wake == WAKE_TASK && task_draws(model, at[i].by)) ||
		    (last && last->state >= TASK_SLEEPING) ||
		    shows_all(model->focus, at[i].from, at[i + 1].from))
			at[kept++] = at[i];
		else if (!last || last->state != TASK_UNKNOWN || !last->thinned)
			at[kept++] = (struct slice){ at[i].from, .by = NONE, .thinned = true };
	}
	vec_prune(&task->slices, kept, end);
}

/* Each run of switches that is dropped leaves one, as if the CPU had been idle. */
static void thin_cpu(const struct trail *trail, struct cpu *cpu)
{
	u32 kept = index_at(&cpu->switches, trail->since);
	u32 end = index_at(&cpu->switches, trail->until);
	struct cpu_switch *at = cpu->switches.at;

	for (u32 i = kept; i < end; i++) {
		if (!at[i].needed && !shows_all(trail->model->focus, at[i].from, at[i + 1].from))
			at[i].task = NONE;
		if (at[i].task != NONE || !kept || at[kept - 1].task != NONE)
			at[kept++] = at[i];
	}
	vec_prune(&cpu->switches, kept, end);
}

void model_thin(struct model *model, s64 since, s64 until)
{
	struct trail trail = { model, since, until };

	find_needed(&trail);
	vec_for_each(task, &model->tasks)
		thin_task(&trail, task);
	vec_for_each(cpu, &model->cpus)
		thin_cpu(&trail, cpu);
	vec_free(&trail.steps);
}
