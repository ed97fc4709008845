// SPDX-License-Identifier: GPL-2.0
/* What is wrong in a trace, worst first: a sentence for each, and the command that tells more. */
#include "output/frames/frames.h"
#include "output/report/report.h"

/* Of the causes of stutters, and of the interruptions, this many get a sentence. */
#define MAX_CAUSES	3

static void add(struct findings *findings, const char *kind, u32 job, struct phrase text,
		struct phrase command)
{
	vec_push(&findings->list, (struct finding){ kind, job, text, command });
}

static struct phrase words_others(u32 count)
{
	return phrase_if(count > 1, ", and so did %u more job%s", count - 1, plural(count - 1));
}

static struct phrase why_command(const struct model *model, u32 job, const char *path)
{
	return phrase("gpuline why %s %s", phrase_quoted(path ?: "trace.dat").text,
		      phrase_quoted(fence_text(model->jobs.at[job].fence).text).text);
}

static void add_hangs(struct findings *findings, const struct summary *summary, const char *path)
{
	const struct model *model = summary->model;
	const struct timeout *first;

	if (!summary->hangs.len)
		return;
	first = &model->timeouts.at[summary->hangs.at[0]];
	add(findings, "hang", summary->hangs.len == 1 ? first->job : NONE,
	    phrase("%s hung at %.2f s%s", phrase_job(model, first->job).text,
		   model_seconds(model, first->from), words_others(summary->hangs.len).text),
	    why_command(model, first->job, path));
}

static void add_stuck(struct findings *findings, const struct summary *summary, const char *path)
{
	const struct model *model = summary->model;

	vec_for_each(index, &summary->open) {
		const struct job *job = &model->jobs.at[*index];

		if (!job_is_stuck(model, job) || job->flags & JOB_HUNG)
			continue;
		add(findings, "stuck", *index,
		    phrase("%s had not finished after %s; it %s", phrase_job(model, *index).text,
			   units_duration(model->end - job->seen).text,
			   phrase_blocker(model, *index).text),
		    why_command(model, *index, path));
		return;
	}
}

/* A task can wait for a GPU whose jobs are not in the trace. */
static void add_waiter(struct findings *findings, const struct summary *summary, const char *path)
{
	const struct model *model = summary->model;

	vec_for_each(waiter, &summary->waiters) {
		if (findings->list.len || waiter->fence == NONE ||
		    model->end - waiter->since < JOB_STUCK_NS)
			continue;
		add(findings, "stuck", NONE,
		    phrase("%s had waited %s for %s when the trace ended",
			   phrase_task(model, waiter->task).text,
			   units_duration(model->end - waiter->since).text,
			   phrase_fence(model, waiter->fence).text),
		    phrase("gpuline report --all%s",
			   phrase_arguments(path, &summary->filter).text));
	}
}

static void add_stutters(struct findings *findings, struct streams *streams, const char *path)
{
	struct phrase arguments = phrase_arguments(path, &streams->filter);
	u32 rest = 0;

	for (u32 i = 0; i < streams->causes.len; i++) {
		const struct stutter_cause *cause = &streams->causes.at[i];
		struct phrase text;

		if (i >= MAX_CAUSES) {
			rest += cause->count;
			continue;
		}
		text = words_stutter(streams, &streams->stutters.at[cause->worst]);
		if (cause->count > 1)
			text = phrase("%s; %u more had the same cause", text.text,
				      cause->count - 1);
		add(findings, "stutter", NONE, text,
		    phrase("gpuline why --stutter=%u%s", cause->worst + 1, arguments.text));
	}
	if (rest)
		add(findings, "stutter", NONE,
		    phrase("%u more stutter%s had other causes", rest, plural(rest)),
		    phrase("gpuline frames%s", arguments.text));
}

static void add_errors(struct findings *findings, const struct summary *summary, const char *path)
{
	const struct model *model = summary->model;

	vec_for_each(index, &summary->failures) {
		const struct job *job = &model->jobs.at[*index];

		if (job_state(job) != JOB_STATE_FAILED)
			continue;
		add(findings, "error", NONE,
		    phrase("%s failed at %.2f s %s%s%s", phrase_job(model, *index).text,
			   model_seconds(model, job->done), job->error ? "with " : "at a reset",
			   job->error ? units_errno(job->error).text : "",
			   words_others(summary->all.states[JOB_STATE_FAILED]).text),
		    phrase("gpuline jobs --state failed%s",
			   phrase_arguments(path, &summary->filter).text));
		return;
	}
}

struct phrase words_interruption(const struct model *model, const struct interruption *what)
{
	if (what->to >= model->end)
		return phrase("%s, so the trace is incomplete after %.2f s", what->cause,
			      model_seconds(model, what->from));
	return phrase("%s, so nothing is blamed for the time from %.2f s to %.2f s", what->cause,
		      model_seconds(model, what->from), model_seconds(model, what->to));
}

static void add_losses(struct findings *findings, const struct model *model, const char *path)
{
	const struct trace_info *info = model->info;
	const struct filter all = FILTER_ALL;
	struct phrase command = phrase("gpuline timeline%s", phrase_arguments(path, &all).text);

	for (u32 i = 0; i < min(model->interruptions.len, (u32)MAX_CAUSES); i++)
		add(findings, "interrupted", NONE,
		    words_interruption(model, &model->interruptions.at[i]), command);
	if (info->lost_events)
		add(findings, "lost", NONE,
		    phrase("at least %" PRIu64 " event%s lost, so there may be more to find",
			   info->lost_events, info->lost_events == 1 ? " was" : "s were"), command);
	else if (info->truncated)
		add(findings, "lost", NONE,
		    phrase("the trace is cut short or damaged, so there may be more to find"),
		    command);
}

/* Claims the absence only of what this trace could have shown. */
static struct phrase words_healthy(const struct summary *summary, const struct streams *streams)
{
	u32 shows = summary->model->info->shows, both = SHOWS_TIMEOUTS | SHOWS_ERRORS;
	bool draws = false;

	vec_for_each(ring, &summary->rings)
		shows &= ring_shows(summary->model, ring->ring);
	vec_for_each(stream, &streams->list)
		draws |= !stream->background;
	if (summary->overruns.len)
		return phrase("No fault is known, but %u job%s timed out and then succeeded.",
			      summary->overruns.len, plural(summary->overruns.len));
	return phrase("Nothing is wrong%s: no %sstuck job%s or lost event.%s",
		      (shows & both) == both ? "" : " that this trace can show",
		      draws ? "stutter, " : "", (shows & both) == both ? ", hang, error" : "",
		      draws ? "" : " No program draws frames.");
}

void findings_make(struct findings *findings, const struct summary *summary,
		   struct streams *streams, const char *path)
{
	*findings = (struct findings){ .healthy = words_healthy(summary, streams) };
	add_hangs(findings, summary, path);
	add_stuck(findings, summary, path);
	add_waiter(findings, summary, path);
	add_stutters(findings, streams, path);
	add_errors(findings, summary, path);
	add_losses(findings, summary->model, path);
}

void findings_write_text(const struct findings *findings, FILE *out)
{
	vec_for_each(finding, &findings->list) {
		text_printf(out, "* %s.\n", finding->text.text);
		text_printf(out, "    %s\n", finding->command.text);
	}
	if (!findings->list.len)
		fprintf(out, "%s\n", findings->healthy.text);
}
