// SPDX-License-Identifier: GPL-2.0
/* What an unfinished job was still waiting for when the trace ended. */
#include <errno.h>

#include "analysis/why.h"

enum visit {
	VISIT_NEVER,
	VISIT_ON_CHAIN,
	VISIT_OVER,
};

struct level {
	struct obstacle obstacle;
	u32 next_dep;
	bool context_tried;
};

struct chain_search {
	const struct model *model;
	u8 *visits;
	VEC(struct level) levels;
};

static int chain_add(struct why *why, struct obstacle obstacle)
{
	struct obstacle *added = vec_add(&why->chain);

	if (!added)
		return -ENOMEM;
	*added = obstacle;
	return 0;
}

/* The next job, itself still in the scheduler, that the job of @level waits for; or NONE. */
static struct obstacle next_obstacle(const struct model *model, struct level *level)
{
	const struct job *job = &model->jobs.at[level->obstacle.job];
	const struct dep *dep;

	if (!level->context_tried) {
		level->context_tried = true;
		if (job_context_is_stalled(model, job))
			return (struct obstacle){ OBSTACLE_CONTEXT, job->context_prev, NONE };
	}
	while ((dep = dep_at(model, level->next_dep))) {
		u32 other = dep_job(model, dep);

		level->next_dep = dep->next;
		if (other != NONE && job_still_queued(&model->jobs.at[other]))
			return (struct obstacle){ OBSTACLE_DEPENDENCY, other, NONE };
	}
	return (struct obstacle){ .job = NONE };
}

static int descend(struct chain_search *search, struct obstacle obstacle)
{
	struct level *level = vec_add(&search->levels);

	if (!level)
		return -ENOMEM;
	*level = (struct level){ obstacle, search->model->jobs.at[obstacle.job].deps };
	search->visits[obstacle.job] = VISIT_ON_CHAIN;
	return 0;
}

/* A cycle behind any dependency dooms the job, whichever one the scheduler has stopped at. */
static int find_cycle(struct why *why)
{
	struct chain_search search = { why->model, calloc(why->model->jobs.len, 1) };
	int err = search.visits ? descend(&search, (struct obstacle){ .job = why->job }) : -ENOMEM;

	while (!err && search.levels.len && !why->deadlock) {
		struct level *level = &search.levels.at[search.levels.len - 1];
		struct obstacle next = next_obstacle(why->model, level);

		if (next.job == NONE) {
			search.visits[level->obstacle.job] = VISIT_OVER;
			search.levels.len--;
		} else if (search.visits[next.job] != VISIT_OVER) {
			why->deadlock = search.visits[next.job] == VISIT_ON_CHAIN;
			err = descend(&search, next);
		}
	}
	for (u32 i = 1; i < search.levels.len && !err; i++)
		err = chain_add(why, search.levels.at[i].obstacle);
	free(search.visits);
	vec_free(&search.levels);
	return err;
}

int why_find_chain(struct why *why)
{
	const struct model *model = why->model;
	u32 job = why->job;
	int err = 0;

	if (job != NONE && job_still_queued(&model->jobs.at[job]))
		err = find_cycle(why);

	/* Without a cycle this ends: at a fence, or at whoever has the hardware. */
	while (!err && !why->deadlock && job != NONE && model->jobs.at[job].flags & JOB_OPEN) {
		struct obstacle obstacle = obstacle_of(model, job);

		if (obstacle.kind == OBSTACLE_NONE)
			break;
		err = chain_add(why, obstacle);
		job = obstacle.job;
	}
	return err;
}
