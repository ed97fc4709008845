// SPDX-License-Identifier: GPL-2.0
#include "analysis/locks/locks.h"
#include "analysis/summary/summary.h"

/* Each pass over the jobs misses the cache, and each phase in it needs 8 bytes a job. */
#define PHASES_AT_ONCE	4

int compare_names(const struct model *model, u32 a, u32 b)
{
	return strverscmp(model_name(model, a) ?: "", model_name(model, b) ?: "");
}

static int compare_rings(const struct model *model, u32 a, u32 b)
{
	const struct ring *rings = model->rings.at;

	if (a == b || a == NONE || b == NONE)
		return compare(a, b);
	return compare_names(model, rings[a].dev, rings[b].dev) ?:
	       compare_names(model, rings[a].name, rings[b].name);
}

static void counts_add(struct job_counts *sum, const struct job_counts *part)
{
	sum->jobs += part->jobs;
	sum->complete += part->complete;
	for (int state = 0; state < JOB_STATES; state++)
		sum->states[state] += part->states[state];
	sum->errors += part->errors;
	sum->hangs += part->hangs;
	sum->open += part->open;
	sum->stuck += part->stuck;
	sum->busy = time_add(sum->busy, part->busy);
	sum->busy_open = time_add(sum->busy_open, part->busy_open);
}

static void note_if_slow(struct summary *summary, u32 index)
{
	const struct job *jobs = summary->model->jobs.at;
	s64 latency = job_phase_ns(&jobs[index], PHASE_LATENCY);
	struct job_list *slowest = &summary->slowest;
	u32 at = slowest->len;

	if (!time_known(latency))
		return;
	for (; at && job_phase_ns(&jobs[slowest->at[at - 1]], PHASE_LATENCY) < latency; at--)
		slowest->at[at] = slowest->at[at - 1];
	slowest->at[at] = index;
	slowest->len = min(slowest->len + 1, (u32)SUMMARY_SLOWEST);
}

static void count_job(struct summary *summary, struct job_counts *counts, u32 index)
{
	const struct job *job = &summary->model->jobs.at[index];
	enum job_state state = job_state(job);
	bool failed = job_state_is_failure(state);

	counts->jobs++;
	counts->states[state]++;
	counts->complete += time_known(job->queued) && time_known(job->run) &&
			    time_known(job->done);
	counts->errors += failed && time_known(job->done);
	if (time_known(job->start)) {
		s64 *busy = time_known(job->done) ? &counts->busy : &counts->busy_open;
		s64 end = time_known(job->done) ? min(job->done, summary->to) : summary->to;

		*busy = time_add(*busy, time_between(max(job->start, summary->from), end));
	}
	note_if_slow(summary, index);

	if (failed)
		vec_push(&summary->failures, index);
	if (job->flags & JOB_OPEN) {
		counts->open++;
		counts->stuck += job_is_stuck(summary->model, job);
		vec_push(&summary->open, index);
	}
}

static void group_jobs(struct summary *summary, struct map *numbers)
{
	const struct model *model = summary->model;

	for (u32 i = 0; i < model->jobs.len; i++) {
		const struct job *job = &model->jobs.at[i];
		u32 ring = job_ring(model, job), client = job_client(model, job);
		struct group *group;

		if (!filter_job(&summary->filter, model, job))
			continue;
		group = map_element(numbers, ring, client, &summary->clients,
				    (struct group){ ring, client });
		vec_push(&group->jobs, i);
		count_job(summary, &group->counts, i);
	}
}

static bool has_timeout(const struct summary *summary, const struct timeout *timeout)
{
	const struct model *model = summary->model;

	return filter_span(&summary->filter, model, timeout->from, timeout->to) &&
	       filter_ring(&summary->filter, model, model->scheds.at[timeout->sched].ring) &&
	       filter_task(&summary->filter, model,
			   timeout->job == NONE ? NONE : model->jobs.at[timeout->job].task);
}

static void count_timeouts(struct summary *summary, const struct map *numbers)
{
	const struct model *model = summary->model;

	vec_for_each(timeout, &model->timeouts) {
		const struct job *job = vec_get(&model->jobs, timeout->job);
		u32 index = timeout - model->timeouts.at, number;

		if (timeout->repeat || timeout->early || !has_timeout(summary, timeout))
			continue;
		summary->jobless_timeouts += !job;
		if (!job || !filter_job(&summary->filter, model, job))
			continue;
		number = map_get(numbers, job_ring(model, job), job_client(model, job));
		summary->clients.at[number].counts.hangs += timeout->hang;
		vec_push(timeout->hang ? &summary->hangs : &summary->overruns, index);
	}
}

static void add_waiter(struct summary *summary, s64 since, u32 task, u32 fence, u32 lock_wait)
{
	const struct model *model = summary->model;

	if (filter_task(&summary->filter, model, task) &&
	    filter_span(&summary->filter, model, since, model->end))
		vec_push(&summary->waiters, (struct waiting_task){ since, task, fence, lock_wait });
}

static void find_waiters(struct summary *summary)
{
	const struct model *model = summary->model;
	const struct lock_filter all = LOCK_FILTER_ALL;
	struct pending pending = {};

	vec_for_each(wait, &model->fence_waits)
		if (wait->open)
			add_waiter(summary, wait->from, wait->task, wait->fence, NONE);
	pending_find(&pending, model, &all);
	vec_for_each(wait, &pending)
		add_waiter(summary, (*wait)->from, (*wait)->task, NONE,
			   *wait - model->locks.waits.at);
	vec_free(&pending);
}

static int compare_clients(const void *left, const void *right, void *model)
{
	const struct group *a = left, *b = right;

	return compare_rings(model, a->ring, b->ring) ?: compare(b->counts.busy, a->counts.busy) ?:
	       compare(b->counts.jobs, a->counts.jobs) ?: compare(*a->jobs.at, *b->jobs.at);
}

/* Sorts the clients, and adds them up by ring. */
static void arrange_groups(struct summary *summary)
{
	if (summary->clients.len)
		qsort_r(summary->clients.at, summary->clients.len, sizeof(struct group),
			compare_clients, (void *)summary->model);
	vec_for_each(client, &summary->clients) {
		if (client == summary->clients.at || client->ring != client[-1].ring)
			vec_push(&summary->rings, (struct group){ client->ring, NONE });
		counts_add(&summary->rings.at[summary->rings.len - 1].counts, &client->counts);
		counts_add(&summary->all, &client->counts);
	}
}

/* Ranks PHASES_AT_ONCE from @first. A ring's values are those of its clients, one after another. */
static void rank_phases(const struct model *model, struct group *ring, struct group *client,
			int first)
{
	int phases = min(JOB_PHASES - first, PHASES_AT_ONCE);
	size_t size = ring->counts.jobs;
	s64 *values = xcalloc(size * PHASES_AT_ONCE, sizeof(*values));
	u32 counts[PHASES_AT_ONCE] = {}, begin[PHASES_AT_ONCE];

	for (size_t left = size; left; left -= client++->jobs.len) {
		memcpy(begin, counts, sizeof(begin));
		for (u32 i = 0; i < client->jobs.len; i++) {
			const struct job *job = job_of_list(model, &client->jobs, i);

			for (int n = 0; n < phases; n++) {
				values[n * size + counts[n]] = job_phase_ns(job, first + n);
				counts[n] += time_known(values[n * size + counts[n]]);
			}
		}
		for (int n = 0; n < phases; n++)
			client->phases[first + n] = percentiles_of(&values[n * size + begin[n]],
								   counts[n] - begin[n]);
	}
	for (int n = 0; n < phases; n++)
		ring->phases[first + n] = percentiles_of(&values[n * size], counts[n]);
	free(values);
}

static void forget_device_time(const struct model *model, struct group *group)
{
	if (group->ring == NONE || model->rings.at[group->ring].mode != RING_IN_ORDER ||
	    !group->phases[PHASE_EXECUTION].count)
		group->counts.busy = TIME_UNKNOWN;
}

static s64 observed_time(const struct summary *summary)
{
	s64 ns = time_between(summary->from, summary->to);

	vec_for_each(gap, &summary->model->gaps[GAP_JOBS].list)
		ns -= time_between(max(gap->from, summary->from), min(gap->to, summary->to));
	return ns;
}

void summary_make(struct summary *summary, const struct model *model, const struct filter *filter)
{
	struct map numbers = {};

	*summary = (struct summary){
		.model = model, .filter = *filter,
		.from = filter_from(filter, model), .to = filter_to(filter, model),
	};
	vec_reserve(&summary->slowest, SUMMARY_SLOWEST + 1);
	group_jobs(summary, &numbers);
	count_timeouts(summary, &numbers);
	find_waiters(summary);
	arrange_groups(summary);
	for (u32 i = 0, ring = 0; i < summary->clients.len; i++) {
		struct group *client = &summary->clients.at[i];

		if (!i || client->ring != client[-1].ring) {
			for (int first = 0; first < JOB_PHASES; first += PHASES_AT_ONCE)
				rank_phases(model, &summary->rings.at[ring], client, first);
			forget_device_time(model, &summary->rings.at[ring++]);
		}
		forget_device_time(model, client);
	}
	summary->observed = observed_time(summary);
	map_free(&numbers);
}

void summary_free(struct summary *summary)
{
	vec_for_each(client, &summary->clients)
		vec_free(&client->jobs);
	vec_free(&summary->rings);
	vec_free(&summary->clients);
	vec_free(&summary->slowest);
	vec_free(&summary->failures);
	vec_free(&summary->open);
	vec_free(&summary->hangs);
	vec_free(&summary->overruns);
	vec_free(&summary->waiters);
}
