// SPDX-License-Identifier: GPL-2.0
#include "analysis/budget/budget.h"

#include "analysis/locks/locks.h"

#define NO_JOB	"no job matches"

/* Takes the budget's figure, and how high it could be if the lost ends were known. */
static void rank(const struct budget *budget, struct samples *samples, struct measurement *found)
{
	found->value = samples_settle(samples, budget->percentile);
	found->samples = samples->values.len;
	found->early = samples->early;
	vec_for_each(bounds, &samples->unfinished) {
		if (found->value < 0 || bounds->at_most <= max(bounds->at_least, found->value))
			continue;
		vec_push(&samples->values, bounds->at_most);
		found->maybe_lost++;
	}
	if (found->maybe_lost)
		found->at_most = samples_figure(samples, budget->percentile);
	samples_free(samples);
}

static void measure_phase(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	struct samples samples = {};
	s64 longest = TIME_UNKNOWN;

	found->reason = NO_JOB;
	vec_for_each(job, &model->jobs) {
		s64 ns;

		if (!filter_job(&budget->filter, model, job))
			continue;
		found->reason = "the trace shows that phase for none of the jobs that match";
		ns = samples_add_job(&samples, model, job, budget->metric);
		if (ns > longest) {
			longest = ns;
			found->job = job - model->jobs.at;
		}
	}
	rank(budget, &samples, found);
}

/* Whether @filter matches any of @count rings or tasks, or an unknown one. */
static bool matches_any(bool (*matches)(const struct filter *, const struct model *, u32),
			const struct filter *filter, const struct model *model, u32 count)
{
	for (u32 i = 0; i < count; i++)
		if (matches(filter, model, i))
			return true;
	return matches(filter, model, NONE);
}

static void measure_frames(const struct budget *budget, const struct model *model,
			   struct measurement *found)
{
	struct samples samples = {};
	struct frames frames = {};

	found->reason = "no ring matches";
	if (!matches_any(filter_ring, &budget->filter, model, model->rings.len))
		return;
	frames_select(&frames, model, &budget->filter, budget->name);
	found->reason = frames.list.len ? "the trace shows the end of no frame that matches" :
					  "no frame matches";
	vec_for_each(frame, &frames.list) {
		s64 last = frame->end_state == FRAME_MAYBE_LOST ? model->end : frame->end;

		if (frame->end_state == FRAME_ENDED)
			vec_push(&samples.values, frame_ns(frame));
		else
			vec_push(&samples.unfinished,
				 (struct bounds){ frame_ns(frame), last - frame->from });
	}
	rank(budget, &samples, found);
	found->has_frame = found->value >= 0;
	if (found->has_frame)
		found->frame = *frames_worst(&frames);
	found->culprit = frames.culprit;
	vec_free(&frames.list);
}

/* The value is that of the worst stream, so that a smooth program cannot hide a rough one. */
static void rank_frame_times(const struct budget *budget, struct streams *streams,
			     const struct stream *stream, struct measurement *found)
{
	struct samples samples = {};
	const struct frame *worst = samples_add_stream(&samples, streams, stream);

	if (samples_figure(&samples, budget->percentile) > found->value) {
		rank(budget, &samples, found);
		found->has_frame = true;
		found->frame = *worst;
		found->culprit = worst->kind == FRAME_STUTTER ?
				 frame_culprit(streams, stream, worst) : (struct growth){};
	}
	samples_free(&samples);
}

/* A stall that makes a client and its compositor late counts once. */
static void count_stutters(struct streams *streams, struct measurement *found)
{
	found->value = 0;
	vec_for_each(stutter, &streams->stutters) {
		const struct stream *stream = &streams->list.at[stutter->stream];

		if (stutter->same_as != NONE || found->value++)
			continue;
		found->has_frame = true;
		found->frame = stream->frames.at[stutter->first + stutter->count - 1];
		found->frame.from = stutter->from;
		found->culprit = stutter->culprit;
	}
}

static void measure_streams(const struct budget *budget, const struct model *model,
			    struct measurement *found)
{
	struct streams streams;

	found->reason = "no program or screen that matches draws frames";
	streams_find(&streams, model, &budget->filter);
	vec_for_each(stream, &streams.list) {
		if (stream->background)
			continue;
		if (budget->metric == METRIC_FRAMETIME)
			rank_frame_times(budget, &streams, stream, found);
		else
			found->samples += stream->time.count;
	}
	if (budget->metric == METRIC_STUTTERS && found->samples)
		count_stutters(&streams, found);
	streams_free(&streams);
}

static bool has_caller(const char *caller, const struct model *model)
{
	const struct lock_filter filter = { FILTER_ALL, .caller = caller };

	vec_for_each(wait, &model->locks.waits)
		if (lock_filter_matches(&filter, model, wait))
			return true;
	return false;
}

/* Returns why the trace could not show a matching lock wait, or NULL if it could. */
static const char *why_no_locks(const struct budget *budget, const struct model *model)
{
	if (!model->locks.waits.len && !(model->info->types & EVENTS_LOCKS))
		return "the trace has no lock events";
	if (!filter_span(&budget->filter, model, model->start, model->end))
		return "the trace ends before that time";
	if (!matches_any(filter_task, &budget->filter, model, model->tasks.len))
		return "no task matches";
	/* Without symbols, a caller's name is its address, which begins with 0x. */
	if (budget->name && model->locks.waits.len && !has_caller("[!0]*", model))
		return "the trace names the caller of no wait";
	return NULL;
}

static void measure_locks(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	const struct lock_filter filter = { budget->filter, .caller = budget->name };
	struct pending waits = {};
	s64 total = 0, threshold = 0;

	found->reason = why_no_locks(budget, model);
	if (found->reason)
		return;
	found->no_such_caller = model->locks.waits.len && !has_caller(budget->name, model);
	found->value = 0;
	vec_for_each(wait, &model->locks.waits)
		if (wait->flags & GPULINE_LOCK_SAMPLED)
			threshold = max(threshold, wait->weight_ns);
	lock_waits_find(&waits, model, &filter);
	found->samples = waits.len;
	vec_for_each(wait, &waits) {
		total = time_add(total, measure_lock_wait(*wait));
		if (lock_wait_ns(*wait) > found->value) {
			found->value = lock_wait_ns(*wait);
			found->lock_wait = *wait - model->locks.waits.at;
		}
	}
	vec_free(&waits);

	if (budget->metric == METRIC_LOCK_TOTAL)
		found->value = total;
	else
		found->at_most = threshold;
}

bool job_offends(enum metric metric, const struct model *model, const struct job *job)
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
	if (job_state(job) == JOB_STATE_UNFINISHED)
		return metric == METRIC_HANGS && model->timeouts.len;
	if (job_state(job) != JOB_STATE_UNKNOWN)
		return false;
	if (metric == METRIC_STUCK)
		return model->end - job->seen >= JOB_STUCK_NS &&
		       model->contexts.at[job->context].newest_success <= job->queued;
	return metric != METRIC_KILLS || !(job->flags & JOB_RAN);
}

const char *count_is_unshown(enum metric metric, u32 shows)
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
		s64 ns = job_last_seen(model, job) - job->seen;

		if (!filter_job(&budget->filter, model, job))
			continue;
		found->samples++;
		if (job_offends(budget->metric, model, job)) {
			count++;
		} else if (budget->metric == METRIC_HANGS && job->flags & JOB_TIMED_OUT) {
			found->timed_out++;
			ns = 0;		/* any job that is known to have hung is worse */
		} else {
			found->maybe_lost += job_may_offend(budget->metric, model, job);
			continue;
		}
		if (ns > longest) {
			longest = ns;
			found->job = job - model->jobs.at;
		}
	}
	found->reason = NO_JOB;
	if (!found->samples)
		return;
	found->reason = count_is_unshown(budget->metric, model->info->shows);
	found->unshown = found->reason;
	if (found->unshown)
		return;
	found->value = count;
	found->at_most = count + (s64)(found->maybe_lost + found->timed_out);
}

static bool range_has_gap(const struct filter *filter, const struct model *model,
			  enum gap_kind kind)
{
	return model_has_gap(model, kind, filter->from ? filter_from(filter, model) : -1,
			     filter_to(filter, model));
}

bool metric_is_lossy(u32 metric, const struct filter *filter, const struct model *model)
{
	const struct trace_info *info = model->info;

	if (info->truncated || (metric_is_lock(metric) && info->lock_drops))
		return true;
	if (!info->lost_events && !model->interruptions.len)
		return false;
	/* A loss with no time to it is of the oldest events, which were overwritten. */
	if (info->lost_events && !model->lost_types && !filter->from)
		return true;
	if (metric_is_lock(metric) && model->lost_types & EVENTS_LOCKS)
		return true;
	return range_has_gap(filter, model, GAP_JOBS) ||
	       (metric_is_frame(metric) && range_has_gap(filter, model, GAP_FRAMES));
}

void budget_measure(const struct budget *budget, const struct model *model,
		    struct measurement *found)
{
	const struct trace_info *info = model->info;

	*found = (struct measurement){ .value = -1, .job = NONE, .lock_wait = NONE };
	if (budget->metric == METRIC_LOST) {
		found->value = time_add((s64)min(info->lost_events, (u64)TIME_MAX),
					(s64)min(info->lock_drops, (u64)TIME_MAX));
		found->truncated = info->truncated;
		vec_for_each(interruption, &model->interruptions)
			found->truncated |= interruption->to == TIME_MAX;
		return;
	}

	found->lossy = metric_is_lossy(budget->metric, &budget->filter, model);
	if (budget->metric < JOB_PHASES)
		measure_phase(budget, model, found);
	else if (budget->metric == METRIC_FRAME)
		measure_frames(budget, model, found);
	else if (metric_is_frame(budget->metric))
		measure_streams(budget, model, found);
	else if (metric_is_lock(budget->metric))
		measure_locks(budget, model, found);
	else
		count_jobs(budget, model, found);
}
