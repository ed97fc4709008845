// SPDX-License-Identifier: GPL-2.0
/* What an unfinished job was still waiting for when the trace ended. */
#include <errno.h>

#include "analysis/why/why.h"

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

struct chain_search {
	const struct model *model;
	u8 *visits;
	VEC(struct level) levels;
};

static int chain_add(struct why *why, struct blocker blocker)
{
	struct blocker *added = vec_add(&why->chain);

	if (!added)
		return -ENOMEM;
	*added = blocker;
	return 0;
}

/* The next job, itself still in the scheduler, that the job of @level waits for; or NONE. */
static struct blocker next_blocker(const struct model *model, struct level *level)
{
	const struct job *job = &model->jobs.at[level->blocker.job];
	const struct dep *dep;

	if (!level->context_tried) {
		level->context_tried = true;
		if (job_context_is_stalled(model, job))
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

static int descend(struct chain_search *search, struct blocker blocker)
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
	struct chain_search search = { why->model, calloc(why->model->jobs.len, 1) };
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
		err = chain_add(why, search.levels.at[i].blocker);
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
		struct blocker blocker = blocker_of(model, job);

		if (blocker.kind == BLOCKER_NONE)
			break;
		err = chain_add(why, blocker);
		job = blocker.job;
	}
	return err;
}
