// SPDX-License-Identifier: GPL-2.0
#include "analysis/locks/locks.h"
#include "analysis/why/walk.h"

static void add_wait(struct task_spans *spans, u32 task, u32 index, s64 from, s64 to)
{
	if (task != NONE && to > from)
		vec_push(&spans->list, (struct task_span){ task, index, from, to });
}

static void add_jobs(struct paths *paths, const struct model *model)
{
	struct map flippers = {};

	vec_for_each(flip, &model->flips)
		if (!time_known(flip->queued) && flip->task != NONE)
			map_set(&flippers, task_process(model, flip->task), 0, 0);
	for (u32 i = 0; i < model->completions.len && flippers.len; i++) {
		u32 at = model->completions.at[i];
		const struct job *job = &model->jobs.at[at];
		struct task_span span = { job_client(model, job), at, job->done, job->done };

		if (map_get(&flippers, span.task, 0) != NONE)
			vec_push(&paths->jobs.list, span);
	}
	map_free(&flippers);
}

void task_index_build(struct paths *paths)
{
	const struct model *model = paths->model;
	const struct lock_filter all = LOCK_FILTER_ALL;
	struct pending locks = {};

	lock_waits_find(&locks, model, &all);
	vec_for_each(lock, &locks)
		if (!((*lock)->flags & GPULINE_LOCK_NESTED))
			add_wait(&paths->locks, lock_waiter(*lock), *lock - model->locks.waits.at,
				 (*lock)->from, (*lock)->to);
	vec_free(&locks);
	vec_for_each(wait, &model->fence_waits)
		add_wait(&paths->fences, wait->task, wait - model->fence_waits.at, wait->from,
			 wait->open ? model->end : wait->to);
	add_jobs(paths, model);

	vec_sort_by(&paths->locks.list, UP(task), UP(from), UP(index));
	vec_sort_by(&paths->fences.list, UP(task), UP(from), UP(index));
	vec_sort_by(&paths->jobs.list, UP(task), UP(from), UP(index));
}

const struct task_span *task_span_before(const struct task_spans *spans, u32 task, s64 time)
{
	const struct task_span *at = spans->list.at;
	u32 count = bisect(i, 0, spans->list.len,
			   (compare(at[i].task, task) ?: compare(at[i].from, time)) < 0);

	return count && at[count - 1].task == task ? &at[count - 1] : NULL;
}
