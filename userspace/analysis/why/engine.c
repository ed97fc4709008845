// SPDX-License-Identifier: GPL-2.0
/*
 * No event says how rings divide an engine. A job counts as slowed if other clients' jobs were on
 * its engine for over half of its execution. One that came later and left later does not count,
 * because it is more likely the victim.
 */
#include "analysis/why/engine.h"

/* A job may look at this many others on average, which keeps the search linear. */
#define LOOKS_PER_JOB	16
#define SPARE_LOOKS	(1 << 22)

struct engine_use {
	u32 engine, job;
	s64 from, to;
};

struct engine_search {
	const struct model *model;
	VEC(struct engine_use) uses;	/* by engine, then by end */
	u64 looks;
	/* Of the uses that end later, the first to start, and the first of any other client. */
	const struct engine_use *earliest[2];
};

bool jobs_share_client(const struct model *model, const struct job *a, const struct job *b)
{
	/* virtio-gpu has one context for all its clients. */
	if (a->context == b->context && !(a->flags & JOB_OWN_EVENTS))
		return true;
	if (a->flags & b->flags & JOB_HAS_CLIENT &&
	    model->contexts.at[a->context].client_id != model->contexts.at[b->context].client_id)
		return false;
	return a->task != NONE && job_client(model, a) == job_client(model, b);
}

static bool same_client(const struct engine_search *search, const struct engine_use *a,
			const struct engine_use *b)
{
	const struct job *jobs = search->model->jobs.at;

	return jobs_share_client(search->model, &jobs[a->job], &jobs[b->job]);
}

static int use_order(const void *a, const void *b)
{
	const struct engine_use *x = a, *y = b;

	return compare(x->engine, y->engine) ?: compare(x->to, y->to) ?: compare(x->job, y->job);
}

static void find_uses(struct engine_search *search)
{
	const struct model *model = search->model;

	vec_for_each(job, &model->jobs) {
		u32 ring = job_ring(model, job);

		if (time_known(job->start) && model->rings.at[ring].shares_engine)
			vec_push(&search->uses, (struct engine_use){
				model->rings.at[ring].engine, job - model->jobs.at, job->start,
				job_last_seen(model, job),
			});
	}
	vec_sort(&search->uses, use_order);
}

/* Returns another client's use that began no later than @use and ended after it, or NULL. */
static const struct engine_use *find_covering(const struct engine_search *search,
					      const struct engine_use *use)
{
	const struct engine_use *other = search->earliest[0];

	if (other && same_client(search, use, other))
		other = search->earliest[1];
	return other && other->from <= use->from ? other : NULL;
}

/* Several jobs can be waiting for one. Of those that overlap most of @use, the first is blamed. */
static u32 find_rival(struct engine_search *search, const struct engine_use *use)
{
	const struct engine_use *rival = find_covering(search, use), *other = use;
	s64 half = (use->to - use->from) / 2, until = use->to;
	s64 shared = rival ? use->to - use->from : 0, most = shared;

	while (other-- > search->uses.at && other->engine == use->engine && other->to > use->from &&
	       search->looks) {
		s64 from = max(other->from, use->from), ns = other->to - from;

		search->looks--;
		if (same_client(search, use, other))
			continue;
		shared += time_between(from, min(other->to, until));
		until = min(until, from);
		if (rival && most > half ? ns > half && other->from < rival->from : ns > most) {
			rival = other;
			most = ns;
		}
	}
	return rival && shared > half ? rival->job : NONE;
}

static void note_start(struct engine_search *search, const struct engine_use *use)
{
	const struct engine_use **earliest = search->earliest;
	bool same = earliest[0] && same_client(search, use, earliest[0]);

	if (!earliest[0] || use->from < earliest[0]->from) {
		if (!same)
			earliest[1] = earliest[0];
		earliest[0] = use;
	} else if (!same && (!earliest[1] || use->from < earliest[1]->from)) {
		earliest[1] = use;
	}
}

u32 *engines_find_rivals(const struct model *model)
{
	struct engine_search search = { model, .looks = SPARE_LOOKS };
	u32 *rivals;

	find_uses(&search);
	if (!search.uses.len)
		return NULL;
	rivals = memset(xcalloc(model->jobs.len, sizeof(u32)), 0xff, model->jobs.len * sizeof(u32));
	for (u32 i = search.uses.len; i--;) {
		const struct engine_use *use = &search.uses.at[i];

		if (search.earliest[0] && search.earliest[0]->engine != use->engine)
			memset(search.earliest, 0, sizeof(search.earliest));
		search.looks += LOOKS_PER_JOB;
		rivals[use->job] = find_rival(&search, use);
		note_start(&search, use);
	}
	vec_free(&search.uses);
	return rivals;
}
