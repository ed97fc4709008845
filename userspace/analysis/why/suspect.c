// SPDX-License-Identifier: GPL-2.0
/* Where the trace cannot say which job executed, finds the other clients on the same engine. */
#include "analysis/why/ring_history.h"
#include "analysis/why/why.h"

/* One interval of the victim's device time. */
struct device_interval {
	s64 from, to;
	s64 earlier_ns;		/* the total of the earlier intervals */
};

struct candidate {
	struct suspect suspect;
	s64 longest;
	s64 since;		/* when its job began, if that overlaps nearly all; or TIME_MAX */
	s64 counted_until;	/* its jobs overlap each other too */
};

struct suspect_search {
	const struct model *model;
	const struct job *victim;
	enum cause cause;	/* of the victim's segments */
	VEC(struct device_interval) intervals;
	struct map clients;
	VEC(struct candidate) candidates;
};

static bool same_engine(const struct model *model, const struct job *a, const struct job *b)
{
	return a->sched != NONE && b->sched != NONE &&
	       model->rings.at[job_ring(model, a)].engine ==
	       model->rings.at[job_ring(model, b)].engine;
}

/* A job that was asked about for its own execution may have been slowed by one that came later. */
static bool may_be_slowed(const struct why *why, const struct segment *segment)
{
	const struct model *model = why->model;

	return segment->cause == CAUSE_EXECUTION && segment->job == why->job &&
	       model->rings.at[job_ring(model, &model->jobs.at[segment->job])].shares_engine;
}

static const struct segment *find_victim(const struct why *why)
{
	const struct segment *longest = &why->culprit.segment;

	if (longest->cause == CAUSE_DEVICE || may_be_slowed(why, longest))
		return longest;
	vec_for_each(segment, &why->path.segments)
		if (segment->cause == CAUSE_DEVICE &&
		    (longest->cause != CAUSE_DEVICE || segment_ns(segment) > segment_ns(longest)))
			longest = segment;
	return longest->cause == CAUSE_DEVICE ? longest : NULL;
}

static void find_intervals(struct suspect_search *search, const struct path *path)
{
	const struct model *model = search->model;
	s64 total = 0;

	vec_for_each(segment, &path->segments) {
		if (segment->cause != search->cause ||
		    !same_engine(model, search->victim, &model->jobs.at[segment->job]) ||
		    !jobs_share_client(model, search->victim, &model->jobs.at[segment->job]))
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

/* Calls come in order of the time at which @job went into the GPU. */
static void consider(struct suspect_search *search, const struct job *job)
{
	const struct model *model = search->model;
	s64 from = same_engine(model, search->victim, job) ? job_on_engine_from(model, job) :
							     TIME_UNKNOWN;
	s64 to = job_last_seen(model, job), ns = time_known(from) ? overlap(search, from, to) : 0;
	u32 client = job_client(model, job);
	const struct device_interval *last;
	struct candidate *candidate;

	if (!ns || jobs_share_client(model, search->victim, job))
		return;
	last = &search->intervals.at[search->intervals.len - 1];
	candidate = map_element(&search->clients, client, 0, &search->candidates,
				(struct candidate){ .suspect.client = client });
	if (!candidate->suspect.jobs++ || candidate->suspect.only_later)
		candidate->suspect.only_later = from > last->from && to > last->to;
	candidate->suspect.ns += overlap(search, max(from, candidate->counted_until), to);
	candidate->counted_until = max(candidate->counted_until, to);
	if (ns > candidate->longest) {
		candidate->longest = ns;
		candidate->since = ns >= overlap(search, 0, TIME_MAX) / 5 * 4 ? from : TIME_MAX;
		candidate->suspect.job = job - model->jobs.at;
	}
}

void why_find_suspects(struct why *why)
{
	const struct model *model = why->model;
	const struct segment *victim = find_victim(why);
	struct suspect_search search = { .model = model };
	s64 least;

	if (!victim)
		return;
	search.victim = &model->jobs.at[victim->job];
	search.cause = victim->cause;
	find_intervals(&search, &why->path);
	least = victim->cause == CAUSE_DEVICE ? 0 : overlap(&search, 0, TIME_MAX) / 2;
	vec_for_each(job, &model->jobs)
		if (!time_known(job->run))
			consider(&search, job);
	vec_for_each(index, &model->runs)
		consider(&search, &model->jobs.at[*index]);

	/* Of the jobs that were there all along, later ones may have waited for the first. */
	vec_sort_by(&search.candidates, UP(suspect.only_later), UP(since), DOWN(suspect.ns),
		    UP(suspect.job));
	vec_for_each(candidate, &search.candidates)
		if (why->suspect_count < WHY_MAX_SUSPECTS && candidate->suspect.ns >= least)
			why->suspects[why->suspect_count++] = candidate->suspect;
	vec_free(&search.intervals);
	vec_free(&search.candidates);
	map_free(&search.clients);
}
