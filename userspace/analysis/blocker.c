// SPDX-License-Identifier: GPL-2.0
/* What an unfinished job was still waiting for when the trace ended. */
#include <errno.h>

#include "analysis/hold.h"
#include "analysis/why.h"

enum visit {
	VISIT_NEVER,
	VISIT_ON_CHAIN,
	VISIT_OVER,
};

struct level {
	struct blocker blocker;
	u32 next_dep;
	bool context_tried;
};

struct search {
	const struct model *model;
	u8 *visits;
	VEC(struct level) levels;
};

static int blocker_add(struct why *why, struct blocker blocker)
{
	struct blocker *added = vec_add(&why->blockers);

	if (!added)
		return -ENOMEM;
	*added = blocker;
	return 0;
}

static bool context_is_stalled(const struct model *model, const struct job *job)
{
	return job->context_prev != NONE && job_still_queued(&model->jobs.at[job->context_prev]);
}

/* The next job, itself still in the scheduler, that the job of @level waits for; or NONE. */
static struct blocker next_blocker(const struct model *model, struct level *level)
{
	const struct job *job = &model->jobs.at[level->blocker.job];
	const struct dep *dep;

	if (!level->context_tried) {
		level->context_tried = true;
		if (context_is_stalled(model, job))
			return (struct blocker){ BLOCKER_CONTEXT, job->context_prev, NONE };
	}
	while ((dep = dep_at(model, level->next_dep))) {
		u32 other = dep_job(model, dep);

		level->next_dep = dep->next;
		if (other != NONE && job_still_queued(&model->jobs.at[other]))
			return (struct blocker){ BLOCKER_DEPENDENCY, other, NONE };
	}
	return (struct blocker){ .job = NONE };
}

static int descend(struct search *search, struct blocker blocker)
{
	struct level *level = vec_add(&search->levels);

	if (!level)
		return -ENOMEM;
	*level = (struct level){ blocker, search->model->jobs.at[blocker.job].deps };
	search->visits[blocker.job] = VISIT_ON_CHAIN;
	return 0;
}

/* A cycle behind any dependency dooms the job, whichever one the scheduler has stopped at. */
static int find_cycle(struct why *why)
{
	struct search search = { why->model, calloc(why->model->jobs.len, 1) };
	int err = search.visits ? descend(&search, (struct blocker){ .job = why->job }) : -ENOMEM;

	while (!err && search.levels.len && !why->deadlock) {
		struct level *level = &search.levels.at[search.levels.len - 1];
		struct blocker next = next_blocker(why->model, level);

		if (next.job == NONE) {
			search.visits[level->blocker.job] = VISIT_OVER;
			search.levels.len--;
		} else if (search.visits[next.job] != VISIT_OVER) {
			why->deadlock = search.visits[next.job] == VISIT_ON_CHAIN;
			err = descend(&search, next);
		}
	}
	for (u32 i = 1; i < search.levels.len && !err; i++)
		err = blocker_add(why, search.levels.at[i].blocker);
	free(search.visits);
	vec_free(&search.levels);
	return err;
}

/* The unfinished job that has the hardware which job @index needs, or NONE. */
static u32 ring_holder(const struct paths *paths, u32 index)
{
	const struct model *model = paths_model(paths);
	u32 via = path_step(paths, path_first_step(index)).via;
	u32 holder = via == NONE ? NONE : path_step(paths, via).job;

	if (holder == NONE || holder == index || !(model->jobs.at[holder].flags & JOB_OPEN) ||
	    model->jobs.at[index].flags & JOB_HUNG)
		return NONE;
	return holder;
}

/* False at the root. */
static bool first_blocker(const struct paths *paths, u32 index, struct blocker *blocker)
{
	const struct model *model = paths_model(paths);
	const struct job *job = &model->jobs.at[index];
	struct hold hold = hold_of(model, job);

	if (job_still_queued(job) && hold.on != NONE) {
		if (hold.kind == HOLD_FENCE || hold.kind == HOLD_UNKNOWN) {
			*blocker = (struct blocker){ BLOCKER_FENCE, NONE, hold.on };
			if (!time_known(model->fences.at[hold.on].signaled))
				return true;
		} else if (hold.kind == HOLD_JOB_RUN ? job_still_queued(&model->jobs.at[hold.on]) :
						       model->jobs.at[hold.on].flags & JOB_OPEN) {
			*blocker = (struct blocker){ BLOCKER_DEPENDENCY, hold.on, NONE };
			if (hold.on == job->context_prev && context_is_stalled(model, job))
				blocker->kind = BLOCKER_CONTEXT;
			return true;
		}
	}
	*blocker = (struct blocker){ BLOCKER_RING, ring_holder(paths, index), NONE };
	return blocker->job != NONE;
}

int why_find_blockers(struct why *why, const struct paths *paths)
{
	const struct model *model = why->model;
	struct blocker blocker = { .job = why->job };
	int err = 0;

	if (why->job == NONE || !(model->jobs.at[why->job].flags & JOB_OPEN))
		return 0;
	if (job_still_queued(&model->jobs.at[why->job]))
		err = find_cycle(why);
	if (why->deadlock)
		return err;

	/* Without a cycle this ends: at a fence, or at whoever has the hardware. */
	while (!err && blocker.job != NONE && blocker.kind != BLOCKER_RING &&
	       first_blocker(paths, blocker.job, &blocker))
		err = blocker_add(why, blocker);
	return err;
}
