// SPDX-License-Identifier: GPL-2.0
/* What an unfinished job was still waiting for when the trace ended. */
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
	while ((dep = vec_get(&model->deps, level->next_dep))) {
		u32 other = dep_job(model, dep);

		level->next_dep = dep->next;
		if (other != NONE && job_still_queued(&model->jobs.at[other]))
			return (struct blocker){ BLOCKER_DEPENDENCY, other, NONE };
	}
	return (struct blocker){ .job = NONE };
}

/* A depth-first search of all dependencies: a cycle behind any of them blocks the job for ever. */
static void find_cycle(struct why *why)
{
	const struct model *model = why->model;
	u8 *visits = xcalloc(model->jobs.len, 1);
	struct blocker next = { .job = why->job };
	VEC(struct level) levels = {};

	for (;; next = next_blocker(model, &levels.at[levels.len - 1])) {
		if (next.job == NONE) {
			visits[levels.at[--levels.len].blocker.job] = VISIT_OVER;
		} else if (visits[next.job] != VISIT_OVER) {
			why->deadlock = visits[next.job] == VISIT_ON_CHAIN;
			visits[next.job] = VISIT_ON_CHAIN;
			vec_push(&levels, (struct level){ next, model->jobs.at[next.job].deps });
		}
		if (!levels.len || why->deadlock)
			break;
	}
	for (u32 i = 1; i < levels.len; i++)
		vec_push(&why->chain, levels.at[i].blocker);
	free(visits);
	vec_free(&levels);
}

void why_find_chain(struct why *why)
{
	const struct model *model = why->model;
	u32 job = why->job;

	if (job != NONE && job_still_queued(&model->jobs.at[job]))
		find_cycle(why);

	/* Without a cycle, the chain ends at a fence or at the job that is on the hardware. */
	while (!why->deadlock && job != NONE && model->jobs.at[job].flags & JOB_OPEN) {
		struct blocker blocker = blocker_of(model, job);

		if (blocker.kind == BLOCKER_NONE)
			break;
		vec_push(&why->chain, blocker);
		job = blocker.job;
	}
}
