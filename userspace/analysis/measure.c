// SPDX-License-Identifier: GPL-2.0
/* Holding a trace against a budget. What could not be measured never passes. */
#include <errno.h>
#include <linux/gpuline.h>

#include "analysis/budget.h"
#include "analysis/lock_filter.h"
#include "analysis/obstacle.h"
#include "analysis/spread.h"

#define NO_JOB	"no job matches"

/* Since when an open job has been in @phase; TIME_UNKNOWN unless it is known to be in it still. */
static s64 in_phase_since(const struct model *model, const struct job *job, enum job_phase phase)
{
	enum obstacle_kind obstacle = obstacle_of(model, job - model->jobs.at).kind;
	bool ran = job->flags & JOB_RAN;

	switch (phase) {
	case PHASE_DEPENDENCY:
		return obstacle && obstacle != OBSTACLE_RING ? job_first_seen(job) : TIME_UNKNOWN;
	case PHASE_SCHEDULER:
		return ran ? TIME_UNKNOWN : job->ready;
	case PHASE_HW_QUEUE:
		return obstacle == OBSTACLE_RING ? job->run : TIME_UNKNOWN;
	case PHASE_EXECUTION:
		return job->start;
	case PHASE_DEVICE:
		return job->flags & JOB_DEVICE_TIME ? job->run : TIME_UNKNOWN;
	case PHASE_WAIT:
		return ran ? TIME_UNKNOWN : job_first_seen(job);
	default:
		return job_first_seen(job);
	}
}

/* A phase that has outlasted every finished one counts with its age, as a lower bound. */
static void add_overdue(const struct budget *budget, const struct model *model,
			struct measurement *found, s64 *values, s64 longest)
{
	s64 oldest = longest;

	vec_for_each(job, &model->jobs) {
		s64 age;

		if (!(job->flags & JOB_OPEN) || time_known(job_phase_ns(job, budget->phase)))
			continue;
		age = time_between(in_phase_since(model, job, budget->phase), model->end);
		if (age <= longest || !filter_job(&budget->filter, model, job))
			continue;
		values[found->samples++] = age;
		if (age > oldest) {
			oldest = age;
			found->job = job - model->jobs.at;
		}
	}
}

static int measure_phase(const struct budget *budget, const struct model *model,
			 struct measurement *found)
{
	s64 *values = calloc((size_t)model->jobs.len + 1, sizeof(*values));
	s64 longest = TIME_UNKNOWN;

	if (!values)
		return -ENOMEM;
	found->obstacle = NO_JOB;
	vec_for_each(job, &model->jobs) {
		s64 ns = job_phase_ns(job, budget->phase);

		if (!filter_job(&budget->filter, model, job))
			continue;
		found->obstacle = "the trace shows that phase for none of the jobs that match";
		if (time_known(ns))
			values[found->samples++] = ns;
		if (ns > longest) {
			longest = ns;
			found->job = job - model->jobs.at;
		}
	}
	if (found->samples) {
		add_overdue(budget, model, found, values, longest);
		found->value = spread_percentile(values, found->samples, budget->percentile);
	}
	free(values);
	return 0;
}

static int measure_frames(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	struct frames frames = {};
	int err = frames_find(&frames, model, &budget->filter, budget->name);
	s64 *values = calloc((size_t)frames.list.len + 1, sizeof(*values));

	found->obstacle = "no frame matches";
	if (!values)
		err = -ENOMEM;
	if (!err && frames.list.len) {
		vec_for_each(frame, &frames.list)
			values[found->samples++] = frame_ns(frame);
		found->value = spread_percentile(values, found->samples, budget->percentile);
		found->frame = *frames_worst(&frames);
		found->has_frame = true;
	}
	free(values);
	frames_free(&frames);
	return err;
}

static void measure_locks(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	const struct lock_filter filter = { budget->filter, .caller = budget->name };
	s64 longest = 0, total = 0;

	if (!model->locks.waits.len) {
		found->obstacle = "the trace has no lock events";
		return;
	}
	vec_for_each(wait, &model->locks.waits) {
		if (!lock_filter_matches(&filter, model, wait))
			continue;
		found->samples++;
		if (!(wait->flags & GPULINE_LOCK_NESTED))
			total = time_add(total, wait->weight_ns);
		if (wait->to - wait->from >= longest) {
			longest = wait->to - wait->from;
			found->lock_wait = wait - model->locks.waits.at;
		}
	}
	found->value = budget->metric == METRIC_LOCK_MAX ? longest : total;
}

static bool job_offends(enum metric metric, const struct model *model, const struct job *job)
{
	enum job_state state = job_state(job);

	if (metric == METRIC_KILLS)
		return state == JOB_STATE_KILLED;
	if (metric == METRIC_HANGS)
		return state == JOB_STATE_HUNG;
	if (metric == METRIC_STUCK)
		return job_is_stuck(model, job);
	return state == JOB_STATE_FAILED || (state == JOB_STATE_HUNG && time_known(job->done));
}

static bool job_may_offend(enum metric metric, const struct model *model, const struct job *job)
{
	if (job_state(job) != JOB_STATE_UNKNOWN)
		return false;
	if (metric == METRIC_STUCK)
		return model->end - job_first_seen(job) >= JOB_STUCK_NS &&
		       model->contexts.at[job->context].newest_success <= job->queued;
	return metric != METRIC_KILLS || !(job->flags & JOB_RAN);
}

static const char *count_is_unshown(enum metric metric, u32 shows)
{
	if (metric == METRIC_ERRORS && !(shows & SHOWS_ERRORS))
		return "these events carry no errors; record with gpuline.ko loaded";
	if (metric == METRIC_KILLS && !(shows & SHOWS_KILLS))
		return "these events do not show killed jobs; record with gpuline.ko loaded";
	if (metric == METRIC_HANGS && !(shows & SHOWS_TIMEOUTS))
		return "these events do not show hangs; record with gpuline.ko loaded";
	return NULL;
}

static void count_jobs(const struct budget *budget, const struct model *model,
		       struct measurement *found)
{
	s64 count = 0, longest = TIME_UNKNOWN;

	vec_for_each(job, &model->jobs) {
		s64 ns = job_last_seen(model, job) - job_first_seen(job);

		if (!filter_job(&budget->filter, model, job))
			continue;
		found->samples++;
		found->unsure += job_may_offend(budget->metric, model, job);
		if (!job_offends(budget->metric, model, job))
			continue;
		count++;
		if (ns > longest) {
			longest = ns;
			found->job = job - model->jobs.at;
		}
	}
	found->obstacle = NO_JOB;
	if (!found->samples)
		return;
	found->obstacle = count_is_unshown(budget->metric, model->info->shows);
	found->unshown = found->obstacle;
	if (!found->unshown)
		found->value = count;
}

int budget_measure(const struct budget *budget, const struct model *model,
		   struct measurement *found)
{
	*found = (struct measurement){ .value = -1, .job = NONE, .lock_wait = NONE };
	switch (budget->metric) {
	case METRIC_PHASE:
		return measure_phase(budget, model, found);
	case METRIC_FRAME:
		return measure_frames(budget, model, found);
	case METRIC_LOCK_MAX:
	case METRIC_LOCK_TOTAL:
		measure_locks(budget, model, found);
		return 0;
	case METRIC_LOST:
		found->value = (s64)min(model->info->lost_events, (u64)TIME_MAX);
		found->truncated = model->info->truncated;
		return 0;
	default:
		count_jobs(budget, model, found);
		return 0;
	}
}

static s64 verdict_limit(const struct verdict *verdict)
{
	const struct budget *budget = &verdict->budget;
	s64 base = verdict->baseline.value;

	if (budget->kind == LIMIT_ABSOLUTE)
		return budget->amount;
	if (base < 0)
		return -1;
	if (budget->kind == LIMIT_ADDED)
		return time_add(base, budget->amount);
	return time_add(base, (s64)min((double)base * budget->percent / 100, (double)TIME_MAX / 2));
}

bool verdict_in_doubt(const struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	return found->value >= 0 && found->value <= verdict->limit &&
	       found->value + found->unsure > verdict->limit;
}

void verdict_decide(struct verdict *verdict)
{
	const struct measurement *found = &verdict->found;

	verdict->limit = verdict_limit(verdict);
	if (found->unshown && verdict->budget.implied)
		verdict->outcome = OUTCOME_SKIP;
	else if (verdict_in_doubt(verdict))
		verdict->outcome = verdict->budget.implied ? OUTCOME_SKIP : OUTCOME_FAIL;
	else if (found->value < 0 || found->value > verdict->limit || found->truncated)
		verdict->outcome = OUTCOME_FAIL;
	else
		verdict->outcome = OUTCOME_PASS;
}
