// SPDX-License-Identifier: GPL-2.0
/*
 * No event says how rings divide an engine. A job counts as slowed if other clients' jobs were on
 * its engine for over half of its execution. One that came later and left later does not count,
 * because it is more likely the victim.
 */
#include "analysis/why/ring_history.h"

/* This many jobs on one engine at a time are compared, which keeps the search linear. */
#define MAX_PRESENT	32

struct engine_use {
	u32 job;
	s64 from, to;
};

struct engine_uses {
	VEC(struct engine_use) list;
	bool unsorted;
};

/* A job that is on the engine, and how it has overlapped with other clients' jobs so far. */
struct presence {
	struct engine_use use;
	s64 shared, counted_until;
	s64 most;		/* its overlap with @rival */
	u32 rival;
};

bool jobs_share_client(const struct model *model, const struct job *a, const struct job *b)
{
	bool have_ids = a->flags & b->flags & JOB_HAS_CLIENT;

	/* virtio-gpu has one context for all its clients. */
	if (a == b || (a->context == b->context && !(a->flags & JOB_OWN_EVENTS)))
		return true;
	if ((a->flags ^ b->flags) & JOB_KERNEL ||
	    (have_ids &&
	     model->contexts.at[a->context].client_id != model->contexts.at[b->context].client_id))
		return false;
	if (a->task == NONE || b->task == NONE)
		return have_ids;
	return job_client(model, a) == job_client(model, b);
}

s64 job_on_engine_from(const struct model *model, const struct job *job)
{
	bool in_order = model->rings.at[job_ring(model, job)].mode == RING_IN_ORDER;

	if (time_known(job->run))
		return job->flags & JOB_DEVICE_TIME ? job->run : job->start;
	if (!(job->flags & JOB_RAN) || time_known(job->queued) ||
	    model_has_gap(model, GAP_JOBS, model->start, job->done))
		return TIME_UNKNOWN;
	/* It ran before the trace began. */
	return in_order && job->ring_prev != NONE ? model->jobs.at[job->ring_prev].done :
						    model->start;
}

/* Calls come in order of @other's start, so the first that overlaps over half stays the rival. */
static void meet(const struct model *model, u32 *rivals, struct presence *own,
		 const struct engine_use *other)
{
	const struct engine_use *use = &own->use;
	s64 from = max(use->from, other->from), to = min(use->to, other->to);
	s64 half = (use->to - use->from) / 2;

	if (other->from > use->from && other->to >= use->to)
		return;
	own->shared += time_between(max(from, own->counted_until), to);
	own->counted_until = max(own->counted_until, to);
	if (own->most <= half && to - from > own->most) {
		own->rival = other->job;
		own->most = to - from;
	}
	if (own->shared > half && !(model->jobs.at[use->job].flags & JOB_DEVICE_TIME))
		rivals[use->job] = own->rival;
}

static void find_rivals(const struct model *model, u32 *rivals, struct engine_uses *uses)
{
	const struct job *jobs = model->jobs.at;
	struct presence present[MAX_PRESENT];
	u32 count = 0;

	if (uses->unsorted)
		vec_sort_by(&uses->list, UP(from), UP(job));
	vec_for_each(use, &uses->list) {
		struct presence new = { *use, .rival = NONE };
		u32 kept = 0;

		for (struct presence *old = present; old < present + count; old++) {
			if (old->use.to <= use->from)
				continue;
			if (!jobs_share_client(model, &jobs[old->use.job], &jobs[use->job])) {
				meet(model, rivals, old, use);
				meet(model, rivals, &new, &old->use);
			}
			present[kept++] = *old;
		}
		count = min(kept + 1, (u32)MAX_PRESENT);
		present[count - 1] = new;
	}
	vec_free(&uses->list);
}

u32 *engines_find_rivals(const struct model *model)
{
	struct engine_uses *engines = xcalloc(model->rings.len, sizeof(*engines));
	size_t size = model->jobs.len * sizeof(u32);
	u32 *rivals = NULL;

	vec_for_each(job, &model->jobs) {
		const struct ring *ring = vec_get(&model->rings, job_ring(model, job));
		s64 from = ring && ring->shares_engine && !ring->gpu->firmware ?
			   job_on_engine_from(model, job) : TIME_UNKNOWN;
		struct engine_uses *uses;

		if (!time_known(from))
			continue;
		uses = &engines[ring->engine];
		uses->unsorted |= uses->list.len && from < uses->list.at[uses->list.len - 1].from;
		vec_push(&uses->list, (struct engine_use){
			job - model->jobs.at, from, job_last_seen(model, job),
		});
		rivals = rivals ?: memset(xmalloc(size), 0xff, size);
	}
	for (u32 i = 0; i < model->rings.len; i++)
		find_rivals(model, rivals, &engines[i]);
	free(engines);
	return rivals;
}
