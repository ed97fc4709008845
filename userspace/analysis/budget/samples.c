// SPDX-License-Identifier: GPL-2.0
#include "analysis/budget/budget.h"

#include "analysis/why/path.h"

/* Returns when an open job entered @phase, or TIME_UNKNOWN unless it is known to be in it still. */
static s64 in_phase_since(const struct model *model, const struct job *job, enum job_phase phase)
{
	enum blocker_kind blocker = blocker_of(model, job - model->jobs.at).kind;
	bool ran = job->flags & JOB_RAN;

	switch (phase) {
	case PHASE_DEPENDENCY:
		return blocker && blocker != BLOCKER_RING ? job->seen : TIME_UNKNOWN;
	case PHASE_SCHEDULER:
		return ran ? TIME_UNKNOWN : job->ready;
	case PHASE_HW_QUEUE:
		return blocker == BLOCKER_RING ? job->run : TIME_UNKNOWN;
	case PHASE_EXECUTION:
		return job->start;
	case PHASE_DEVICE:
		return job->flags & JOB_DEVICE_TIME ? job->run : TIME_UNKNOWN;
	case PHASE_WAIT:
		return ran ? TIME_UNKNOWN : job->seen;
	default:
		return job->seen;
	}
}

s64 samples_add_job(struct samples *samples, const struct model *model, const struct job *job,
		    enum job_phase phase)
{
	s64 ns = job_phase_ns(job, phase), seen = job->seen;

	if (job_spans_suspension(model, job))
		return TIME_UNKNOWN;
	if (time_known(ns)) {
		vec_push(&samples->values, ns);
	} else if (job->flags & JOB_OPEN) {
		ns = time_between(in_phase_since(model, job, phase), model->end);
		vec_push(&samples->unfinished, (struct bounds){ ns, ns });
	} else if (!time_known(job->done) && seen < model->info->complete_from) {
		/* Its end may be in a CPU's buffer that was not recording yet. */
		samples->early++;
	} else if (!time_known(job->done)) {
		vec_push(&samples->unfinished, (struct bounds){ ns, model->end - seen });
	}
	return ns;
}

const struct frame *samples_add_stream(struct samples *samples, const struct streams *streams,
				       const struct stream *stream)
{
	const struct frame *worst = NULL;

	vec_for_each(frame, &stream->frames) {
		if (!stream_frame_counts(streams, frame))
			continue;
		vec_push(&samples->values, frame_ns(frame));
		if (!worst || frame_ns(frame) > frame_ns(worst))
			worst = frame;
	}
	return worst;
}

s64 samples_figure(struct samples *samples, double percentile)
{
	if (percentile || !samples->values.len)
		return percentile_of(samples->values.at, samples->values.len, percentile);
	return (s64)(mean_of(samples->values.at, samples->values.len) + 0.5);
}

s64 samples_settle(struct samples *samples, double percentile)
{
	s64 finished = samples_figure(samples, percentile);

	vec_for_each(bounds, &samples->unfinished)
		if (finished >= 0 && bounds->at_least > finished)
			vec_push(&samples->values, bounds->at_least);
	return samples_figure(samples, percentile);
}

void samples_free(struct samples *samples)
{
	vec_free(&samples->values);
	vec_free(&samples->unfinished);
}
