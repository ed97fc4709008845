// SPDX-License-Identifier: GPL-2.0
#include "output/frames/frames.h"

struct phrase words_stream(const struct streams *streams, const struct stream *stream)
{
	const struct model *model = streams->model;
	const char *dev = model_name(model, stream->dev);
	u32 marker = stream->frames.at->marker;
	u32 name = marker == NONE ? NAME_UNKNOWN : model->markers.at[marker].name;
	const char *output = strchr(model_name(model, name) ?: "", '(');
	struct phrase screen;

	/* Of the names of marked frames, only the part that names an output is of use. */
	if (output && strchr(output, '-'))
		return phrase("%s %.60s", phrase_task(model, stream->client).text, output);
	if (stream->crtc == NONE)
		return phrase_task(model, stream->client);
	screen = phrase("CRTC %u%s%.60s", model->crtcs.at[stream->crtc].number, dev ? " of " : "",
			dev ?: "");
	if (stream->client == NONE)
		return screen;
	return phrase("%s on %s", phrase_task(model, stream->client).text, screen.text);
}

struct short_text words_time(s64 ns)
{
	return ns ? units_duration(ns) : (struct short_text){ "0" };
}

/* "166 ms (usually 0)" */
static struct phrase words_amount(const struct growth *growth)
{
	return phrase("%s (usually %s)", units_duration(growth->ns).text,
		      words_time(growth->typical_ns).text);
}

static struct phrase words_jobs(const struct model *model, const struct growth *growth)
{
	u32 job = growth->segment.job;

	if (growth->parts <= 1 || growth->segment.cause == CAUSE_TIMEOUT)
		return phrase_job(model, job);
	return phrase("%u jobs%s, above all %s%s,", growth->parts,
		      phrase_job_owner(model, job).text, fence_text(model->jobs.at[job].fence).text,
		      phrase_job_ring(model, job).text);
}

static struct phrase words_sleep(const struct model *model, const struct growth *growth)
{
	const struct segment *segment = &growth->segment;
	struct phrase task = phrase_task(model, segment->task), amount = words_amount(growth);
	const char *until = detail_text[segment->detail].words;

	if (segment->detail == DETAIL_STOPPED)
		return phrase("%s was stopped for %s by a signal or a debugger", task.text,
			      amount.text);
	if (segment->detail == DETAIL_UNINTERRUPTIBLE)
		return phrase("%s spent %s %s", task.text, amount.text,
			      words_blocked(model, segment).text);
	if (!until)
		return phrase("%s slept for %s", task.text, amount.text);
	return phrase("%s chose to sleep for %s, %s", task.text, amount.text, until);
}

/* " while game (pid 90) waited for it", if the path came to this task from one that slept. */
static struct phrase words_waiter(const struct model *model, const struct segment *segment)
{
	return phrase_if(segment->waiter != NONE && segment->waiter != segment->task,
			 " while %s waited for it", phrase_task(model, segment->waiter).text);
}

struct phrase words_growth(const struct model *model, const struct growth *growth)
{
	const struct segment *segment = &growth->segment;
	struct phrase amount = words_amount(growth), task = phrase_task(model, segment->task);

	switch (segment->cause) {
	case CAUSE_EXECUTION:
		return phrase("%s executed for %s", words_jobs(model, growth).text, amount.text);
	case CAUSE_DEVICE:
		return phrase("%s spent %s inside the GPU, executing or waiting",
			      words_jobs(model, growth).text, amount.text);
	case CAUSE_TIMEOUT:
		return phrase("%s %s, which took %s with its recovery",
			      words_jobs(model, growth).text,
			      model->jobs.at[segment->job].flags & JOB_HUNG ? "hung" : "faulted",
			      units_duration(growth->ns).text);
	case CAUSE_SCHEDULER:
		return phrase("a job that was ready waited %s for the scheduler%s", amount.text,
			      phrase_job_ring(model, segment->job).text);
	case CAUSE_DRIVER:
		return phrase("the driver took %s to hand over %s", amount.text,
			      phrase_job(model, segment->job).text);
	case CAUSE_FENCE:
		return phrase("it waited %s for %s", amount.text,
			      words_fence(model, segment->fence).text);
	case CAUSE_LOCK:
		return phrase("%s waited %s for %s", task.text, amount.text,
			      phrase_lock(model, &model->locks.waits.at[segment->lock_wait],
					  segment->to, segment_ns(segment) < growth->ns / 10 * 9 &&
					  growth->parts > 1).text);
	case CAUSE_CPU:
		return phrase("%s waited %s for a CPU%s", task.text, amount.text,
			      phrase_if(segment->rival != NONE, ", taken %sby %s",
					growth->parts > 1 ? "mostly " : "",
					phrase_task(model, segment->rival).text).text);
	case CAUSE_SLEEP:
		return phrase("%s%s", words_sleep(model, growth).text,
			      segment_is_idle(segment) ? "" : words_waiter(model, segment).text);
	case CAUSE_RUNNING:
		return phrase("%s ran for %s%s%s", task.text, amount.text,
			      segment->detail == DETAIL_LITTLE_CORE ? " on a little core" : "",
			      words_waiter(model, segment).text);
	default:
		return phrase("%s is unexplained: %s", amount.text,
			      words_unknown(model, segment).text);
	}
}

struct phrase words_stutter_cause(struct streams *streams, const struct stutter *stutter)
{
	const struct stream *stream = &streams->list.at[stutter->stream];
	struct phrase text = phrase("%s%s", words_growth(streams->model, &stutter->culprit).text,
				    words_holder(streams->model, &stutter->culprit.segment).text);
	struct frame late = stream->frames.at[stutter->first + stutter->count - 1];
	struct why why = {};

	if (stutter->pause == PAUSE_START_UP)
		return phrase("starting up; %s", text.text);
	if (stutter->missed_deadline)
		text = phrase("%s, and the frame then had to wait for the next refresh", text.text);
	if (stutter->culprit.segment.cause != CAUSE_DEVICE)
		return text;

	late.from = stutter->from;
	why_frame(&why, streams_paths(streams), &late, &stutter->culprit);
	if (why.suspect_count && !why.suspects[0].only_later)
		text = phrase("%s; the %ssuspect is %s", text.text,
			      why.suspect_count > 1 ? "first " : "",
			      phrase_task(streams->model, why.suspects[0].client).text);
	why_free(&why);
	return text;
}

struct phrase words_stutter(struct streams *streams, const struct stutter *stutter)
{
	return phrase("%s %s for %s at %.2f s (typical frame %s): %s",
		      words_stream(streams, &streams->list.at[stutter->stream]).text,
		      stutter->pause ? "paused" : stutter->open ? "froze" : "stuttered",
		      units_duration(stutter->to - stutter->from).text,
		      model_seconds(streams->model, stutter->from),
		      units_duration(stutter->typical_ns).text,
		      words_stutter_cause(streams, stutter).text);
}
