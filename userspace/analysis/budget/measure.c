// SPDX-License-Identifier: GPL-2.0
#include "analysis/budget/measure.h"

#include "analysis/locks/locks.h"
#include "analysis/percentiles.h"
#include "analysis/why/blocker.h"

#define NO_JOB	"no job matches"

/* Returns when an open job entered @phase, or TIME_UNKNOWN unless it is known to be in it still. */
static s64 in_phase_since(const struct model *model, const struct job *job, enum job_phase phase)
{
	enum blocker_kind blocker = blocker_of(model, job - model->jobs.at).kind;
	bool ran = job->flags & JOB_RAN;

	switch (phase) {
	case PHASE_DEPENDENCY:
		return blocker && blocker != BLOCKER_RING ? job_first_seen(job) : TIME_UNKNOWN;
	case PHASE_SCHEDULER:
		return ran ? TIME_UNKNOWN : job->ready;
	case PHASE_HW_QUEUE:
		return blocker == BLOCKER_RING ? job->run : TIME_UNKNOWN;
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

static s64 percentile(const struct budget *budget, s64 *values, u64 count)
{
	return count ? percentile_of(values, count, budget->percentile) : -1;
}

/* The phase's time or, if an open job is still in it, its time so far. */
static s64 phase_at_least(const struct model *model, const struct job *job, enum job_phase phase)
{
	s64 ns = job_phase_ns(job, phase);

	if (time_known(ns) || !(job->flags & JOB_OPEN))
		return ns;
	return time_between(in_phase_since(model, job, phase), model->end);
}

/*
 * The finished jobs give a first value. An unfinished job counts only if it is past that value
 * already, since it can then only raise it.
 */
static void measure_phase(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	s64 *values = xcalloc(model->jobs.len, sizeof(*values));
	s64 longest = TIME_UNKNOWN;
	struct job_list others = {};

	found->reason = NO_JOB;
	vec_for_each(job, &model->jobs) {
		s64 ns;

		if (!filter_job(&budget->filter, model, job))
			continue;
		found->reason = "the trace shows that phase for none of the jobs that match";
		ns = phase_at_least(model, job, budget->phase);
		if (ns > longest) {
			longest = ns;
			found->job = job - model->jobs.at;
		}
		if (time_known(job_phase_ns(job, budget->phase)))
			values[found->samples++] = ns;
		else if (!time_known(job->done))
			vec_push(&others, job - model->jobs.at);
	}
	found->value = percentile(budget, values, found->samples);
	if (found->samples && others.len) {
		vec_for_each(index, &others) {
			s64 ns = phase_at_least(model, &model->jobs.at[*index], budget->phase);

			if (ns > found->value)
				values[found->samples++] = ns;
		}
		found->value = percentile(budget, values, found->samples);
		vec_for_each(index, &others) {
			const struct job *job = &model->jobs.at[*index];
			s64 age = model->end - job_first_seen(job);

			if (job->flags & JOB_OPEN)
				continue;
			/* Its end may be in a CPU's buffer that was not recording yet. */
			if (job_first_seen(job) < model->info->complete_from)
				found->early++;
			else if (age > found->value)
				values[found->samples + found->maybe_lost++] = age;
		}
		found->at_most = percentile(budget, values, found->samples + found->maybe_lost);
	}
	vec_free(&others);
	free(values);
}

/*
 * Collects the times of the finished frames, and of unfinished ones that are past @floor. For those
 * it takes the lower bound or, with @at_most, the upper bound.
 */
static u32 frame_times(const struct model *model, const struct frames *frames, s64 floor,
		       bool at_most, s64 *values)
{
	u32 count = 0;

	vec_for_each(frame, &frames->list) {
		bool maybe_lost = at_most && frame->end_state == FRAME_MAYBE_LOST;
		s64 ns = max(frame_ns(frame), maybe_lost ? model->end - frame->from : 0);

		if (frame->end_state == FRAME_ENDED || ns > floor)
			values[count++] = ns;
	}
	return count;
}

/* Treats unfinished frames as measure_phase() treats unfinished jobs. */
static void rank_frames(const struct budget *budget, const struct model *model,
			const struct frames *frames, struct measurement *found, s64 *values)
{
	s64 ended = percentile(budget, values, frame_times(model, frames, TIME_MAX, false, values));

	if (ended < 0)
		return;
	found->samples = frame_times(model, frames, ended, false, values);
	found->value = percentile(budget, values, found->samples);
	found->at_most = percentile(budget, values,
				    frame_times(model, frames, ended, true, values));
	vec_for_each(frame, &frames->list)
		found->maybe_lost += frame->end_state == FRAME_MAYBE_LOST;
	found->frame = *frames_worst(frames);
	found->culprit = frames->culprit;
	found->has_frame = true;
}

static bool has_ring(const struct filter *filter, const struct model *model)
{
	for (u32 ring = 0; ring < model->rings.len; ring++)
		if (filter_ring(filter, model, ring))
			return true;
	return filter_ring(filter, model, NONE);
}

static void measure_frames(const struct budget *budget, const struct model *model,
			   struct measurement *found)
{
	struct frames frames = {};
	s64 *values;

	found->reason = "no ring matches";
	if (!has_ring(&budget->filter, model))
		return;
	frames_select(&frames, model, &budget->filter, budget->name);
	values = xcalloc(frames.list.len, sizeof(*values));
	found->reason = frames.list.len ? "the trace shows the end of no frame that matches" :
					  "no frame matches";
	rank_frames(budget, model, &frames, found, values);
	free(values);
	vec_free(&frames.list);
}

static void set_offender(struct measurement *found, struct streams *streams,
			 const struct stream *stream, const struct frame *frame)
{
	found->has_frame = true;
	found->frame = *frame;
	found->culprit = frame->kind == FRAME_STUTTER ? frame_culprit(streams, stream, frame) :
							(struct growth){};
}

/* The value is that of the worst stream, so that a smooth program cannot hide a rough one. */
static void rank_frame_times(const struct budget *budget, struct streams *streams,
			     const struct stream *stream, struct measurement *found)
{
	s64 *values = xcalloc(stream->frames.len, sizeof(*values)), value;
	const struct frame *worst = NULL;
	u32 count = 0;

	vec_for_each(frame, &stream->frames) {
		if (!stream_frame_counts(streams, frame))
			continue;
		values[count++] = frame_ns(frame);
		if (!worst || frame_ns(frame) > frame_ns(worst))
			worst = frame;
	}
	value = percentile(budget, values, count);
	if (worst && value > found->value) {
		found->value = value;
		found->samples = count;
		set_offender(found, streams, stream, worst);
	}
	free(values);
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

static bool has_task(const struct filter *filter, const struct model *model)
{
	for (u32 task = 0; task < model->tasks.len; task++)
		if (filter_task(filter, model, task))
			return true;
	return filter_task(filter, model, NONE);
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
	if (!model->locks.waits.len)
		return "the trace has no lock events";
	if (!filter_span(&budget->filter, model, model->start, model->end))
		return "the trace ends before that time";
	if (!has_task(&budget->filter, model))
		return "no task matches";
	/* Without symbols, a caller's name is its address, which begins with 0x. */
	if (budget->name && !has_caller("[!0]*", model))
		return "the trace names the caller of no wait";
	return NULL;
}

static void add_wait(const struct model *model, const struct lock_wait *wait,
		     struct measurement *found, s64 *total)
{
	found->samples++;
	if (!(wait->flags & GPULINE_LOCK_NESTED))
		*total = time_add(*total, lock_wait_weight(wait));
	if (lock_wait_ns(wait) > found->value) {
		found->value = lock_wait_ns(wait);
		found->lock_wait = wait - model->locks.waits.at;
	}
}

static void measure_locks(const struct budget *budget, const struct model *model,
			  struct measurement *found)
{
	const struct lock_filter filter = { budget->filter, .caller = budget->name };
	struct pending pending = {};
	s64 total = 0, threshold = 0;

	found->reason = why_no_locks(budget, model);
	if (found->reason)
		return;
	found->no_such_caller = !has_caller(budget->name, model);
	found->value = 0;
	vec_for_each(wait, &model->locks.waits) {
		if (wait->flags & GPULINE_LOCK_SAMPLED)
			threshold = max(threshold, wait->weight_ns);
		if (!wait->pending && lock_filter_matches(&filter, model, wait))
			add_wait(model, wait, found, &total);
	}
	pending_find(&pending, model, &filter);
	vec_for_each(wait, &pending)
		add_wait(model, *wait, found, &total);
	vec_free(&pending);

	if (budget->metric == METRIC_LOCK_TOTAL)
		found->value = total;
	else
		found->at_most = threshold;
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
	if (job_state(job) == JOB_STATE_UNFINISHED)
		return metric == METRIC_HANGS && model->timeouts.len;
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

/* Whether what the trace reports as lost may include events that the budget needs. */
static bool is_lossy(const struct budget *budget, const struct model *model)
{
	const struct trace_info *info = model->info;

	if (info->truncated || (budget_is_lock(budget) && info->lock_drops))
		return true;
	if (!info->lost_events && !model->interruptions.len)
		return false;
	/* A loss with no time to it is of the oldest events, which were overwritten. */
	if (info->lost_events && !model->lost_types && !budget->filter.from)
		return true;
	if (budget_is_lock(budget) && model->lost_types & EVENTS_LOCKS)
		return true;
	return range_has_gap(&budget->filter, model, GAP_JOBS) ||
	       (budget_is_frame(budget) && range_has_gap(&budget->filter, model, GAP_FRAMES));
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

	found->lossy = is_lossy(budget, model);
	if (budget->metric == METRIC_PHASE)
		measure_phase(budget, model, found);
	else if (budget->metric == METRIC_FRAME)
		measure_frames(budget, model, found);
	else if (budget_is_frame(budget))
		measure_streams(budget, model, found);
	else if (budget_is_lock(budget))
		measure_locks(budget, model, found);
	else
		count_jobs(budget, model, found);
}
