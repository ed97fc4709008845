// SPDX-License-Identifier: GPL-2.0
/* Where the trace cannot say which job executed, finds the other clients that were in the GPU. */
#include "analysis/why/why.h"

/* One interval of the victim's device time. */
struct device_interval {
	s64 from, to;
	s64 earlier_ns;		/* the total of the earlier intervals */
};

struct candidate {
	struct suspect suspect;
	s64 longest;
	s64 counted_until;	/* its jobs overlap each other too */
};

struct suspect_search {
	const struct model *model;
	const struct job *victim;
	VEC(struct device_interval) intervals;
	struct map clients;
	VEC(struct candidate) candidates;
};

static bool same_device(const struct model *model, const struct job *a, const struct job *b)
{
	return a->sched != NONE && b->sched != NONE &&
	       model->rings.at[job_ring(model, a)].dev == model->rings.at[job_ring(model, b)].dev;
}

static bool same_client(const struct model *model, const struct job *a, const struct job *b)
{
	if (a->context == b->context)
		return true;
	if (a->flags & b->flags & JOB_HAS_CLIENT &&
	    model->contexts.at[a->context].client_id != model->contexts.at[b->context].client_id)
		return false;
	return a->task != NONE && job_client(model, a) == job_client(model, b);
}

static const struct job *find_victim(const struct why *why)
{
	const struct segment *longest = &why->culprit.segment;

	if (longest->cause == CAUSE_DEVICE)
		return &why->model->jobs.at[longest->job];
	vec_for_each(segment, &why->path.segments)
		if (segment->cause == CAUSE_DEVICE &&
		    (longest->cause != CAUSE_DEVICE || segment_ns(segment) > segment_ns(longest)))
			longest = segment;
	return &why->model->jobs.at[longest->job];
}

static void find_intervals(struct suspect_search *search, const struct path *path)
{
	const struct model *model = search->model;
	s64 total = 0;

	vec_for_each(segment, &path->segments) {
		if (segment->cause != CAUSE_DEVICE ||
		    !same_device(model, search->victim, &model->jobs.at[segment->job]) ||
		    !same_client(model, search->victim, &model->jobs.at[segment->job]))
			continue;
		vec_push(&search->intervals,
			 (struct device_interval){ segment->from, segment->to, total });
		total += segment_ns(segment);
	}
}

static s64 device_time_until(const struct suspect_search *search, s64 time)
{
	u32 count = vec_count_until(&search->intervals, from, time);
	const struct device_interval *interval;

	if (!count)
		return 0;
	interval = &search->intervals.at[count - 1];
	return interval->earlier_ns + min(time, interval->to) - interval->from;
}

static s64 overlap(const struct suspect_search *search, s64 from, s64 to)
{
	return from < to ? device_time_until(search, to) - device_time_until(search, from) : 0;
}

static bool came_later(const struct suspect_search *search, s64 from, s64 to)
{
	const struct device_interval *last = &search->intervals.at[search->intervals.len - 1];

	return from > last->from && to > last->to;
}

/* @job was inside the GPU from @from on. Calls come in order of that time. */
static void consider(struct suspect_search *search, const struct job *job, s64 from)
{
	const struct model *model = search->model;
	s64 to = job_last_seen(model, job), ns = overlap(search, from, to);
	u32 client = job_client(model, job), index = map_get(&search->clients, client, 0);
	struct candidate *candidate;

	if (!ns || !same_device(model, search->victim, job) ||
	    same_client(model, search->victim, job))
		return;
	if (index == NONE) {
		index = search->candidates.len;
		vec_add(&search->candidates);
		map_set(&search->clients, client, 0, index);
	}
	candidate = &search->candidates.at[index];
	candidate->suspect.client = client;
	if (!candidate->suspect.jobs++ || candidate->suspect.only_later)
		candidate->suspect.only_later = came_later(search, from, to);
	candidate->suspect.ns += overlap(search, max(from, candidate->counted_until), to);
	candidate->counted_until = max(candidate->counted_until, to);
	if (ns > candidate->longest) {
		candidate->longest = ns;
		candidate->suspect.job = job - model->jobs.at;
	}
}

static bool ran_before_trace(const struct model *model, const struct job *job)
{
	return job->flags & JOB_RAN && !time_known(job->run) && !time_known(job->queued) &&
	       job->sched != NONE && model->rings.at[job_ring(model, job)].mode != RING_IN_ORDER &&
	       !model_has_gap(model, GAP_JOBS, model->start, job->done);
}

static int candidate_order(const void *a, const void *b)
{
	const struct candidate *x = a, *y = b;

	return compare(x->suspect.only_later, y->suspect.only_later) ?:
	       compare(y->suspect.ns, x->suspect.ns) ?: compare(x->suspect.job, y->suspect.job);
}

void why_find_suspects(struct why *why)
{
	const struct model *model = why->model;
	struct suspect_search search = { .model = model };

	if (!why->by_cause[CAUSE_DEVICE])
		return;
	search.victim = find_victim(why);
	find_intervals(&search, &why->path);
	vec_for_each(job, &model->jobs)
		if (ran_before_trace(model, job))
			consider(&search, job, model->start);
	vec_for_each(index, &model->runs) {
		const struct job *job = &model->jobs.at[*index];

		if (job->flags & JOB_DEVICE_TIME)
			consider(&search, job, job->run);
	}

	vec_sort(&search.candidates, candidate_order);
	vec_for_each(candidate, &search.candidates)
		if (why->suspect_count < WHY_MAX_SUSPECTS)
			why->suspects[why->suspect_count++] = candidate->suspect;
	vec_free(&search.intervals);
	vec_free(&search.candidates);
	map_free(&search.clients);
}
