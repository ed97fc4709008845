// SPDX-License-Identifier: GPL-2.0
/* Gaps: the periods in which events may be missing from the trace. */
#include "model/internal.h"

/* A tracer turns its events off one by one, which can take this long. */
#define SHUTDOWN_NS	(20 * NSEC_PER_MSEC)

void gaps_append(struct model *model, u32 types, s64 from, s64 to)
{
	static const u32 gap_types[GAP_KINDS] = {
		[GAP_JOBS] = EVENTS_JOBS_AND_FENCES,
		[GAP_CPU] = EVENTS_CPU,
		[GAP_FRAMES] = EVENTS_FRAMES,
		[GAP_LOCKS] = EVENTS_LOCKS,
	};

	for (int kind = 0; kind < GAP_KINDS; kind++)
		if (types & gap_types[kind])
			vec_push(&model->gaps[kind].list, (struct gap){ from, to });
}

void gaps_add(struct model *model, const struct event *event)
{
	model->lost_types |= event->lost.types;
	gaps_append(model, event->lost.types, min(max(event->lost.since, (s64)0), event->time),
		    event->time);
}

static struct gap *last_suspension(const struct model *model)
{
	return vec_get(&model->suspensions.list, model->suspensions.list.len - 1);
}

void gaps_note_suspend(struct model *model, const struct event *event)
{
	struct gap *last = last_suspension(model);

	if (last && last->to == TIME_MAX)
		last->to = event->time;
	if (event->suspended)
		vec_push(&model->suspensions.list, (struct gap){ event->time, TIME_MAX });
}

void gaps_note_signal(struct model *model, const struct event *event)
{
	u32 context = event->time - model->last_job_event < SHUTDOWN_NS ? NONE :
		      map_get(&model->context_map, event->fence.id.context, 0);

	if (context != NONE && event->fence.id.seqno > model->contexts.at[context].highest_seqno)
		model->unseen_job_signal = event->time;
}

static void gaps_merge(struct gaps *gaps)
{
	struct gap *list = gaps->list.at;
	u32 len = 0;

	vec_sort_by(&gaps->list, UP(from));
	vec_for_each(gap, &gaps->list) {
		if (len && gap->from <= list[len - 1].to)
			list[len - 1].to = max(list[len - 1].to, gap->to);
		else
			list[len++] = *gap;
	}
	gaps->list.len = len;
}

/* A gap that lasts to the end of the trace covers its last event too. */
static void interrupt(struct model *model, struct interruption new)
{
	new.from = max(new.from, model->start);
	if (new.from >= min(new.to, model->end))
		return;
	if (new.cause)
		vec_push(&model->interruptions, new);
	gaps_append(model, recording_types(new.groups), new.from, min(new.to, model->end + 1));
}

void gaps_finalize(struct model *model)
{
	const struct trace_info *info = model->info;

	model->interruptions.len = 0;
	vec_for_each(interruption, &info->interruptions) {
		model->lost_types |= recording_types(interruption->groups);
		interrupt(model, *interruption);
	}
	/* Unloading a module also wipes the buffer that had its events, and the frames in it. */
	if (model->unseen_job_signal > model->last_job_event && !info->interruptions.len &&
	    !info->truncated && !(model->lost_types & EVENTS_JOBS_AND_FENCES))
		interrupt(model, (struct interruption){
			model->last_job_event, TIME_MAX, RECORD_JOBS | RECORD_VBLANKS,
			"jobs went on but their events stopped, as when a module is unloaded",
		});
	vec_for_each(suspension, &model->suspensions.list)
		interrupt(model, (struct interruption){
			suspension->from, suspension->to, RECORD_DEFAULT,
			"the machine was suspended",
		});
	if (info->complete_from > model->start)
		gaps_append(model, EVENTS_ALL, model->start, info->complete_from);
	if (time_known(info->complete_until) && info->complete_until < model->end)
		gaps_append(model, EVENTS_ALL, info->complete_until, model->end);
	for (int kind = 0; kind < GAP_KINDS; kind++)
		gaps_merge(&model->gaps[kind]);
}

/* A suspension loses no event. What is still unfinished long after it has really got stuck. */
bool gaps_hide_end(const struct model *model, s64 from)
{
	const struct gap *last = last_suspension(model);

	if (last && model->end - last->to >= JOB_STUCK_NS &&
	    !(model->lost_types & EVENTS_JOBS_AND_FENCES))
		from = max(from, last->to);
	return model_has_gap(model, GAP_JOBS, from, model->end);
}

/* Returns the start of the first gap that ends after @time, or INT64_MAX. */
static s64 next_gap(const struct gaps *gaps, s64 time)
{
	u32 past = vec_count_until(&gaps->list, to, time);

	return past < gaps->list.len ? gaps->list.at[past].from : INT64_MAX;
}

bool model_has_gap(const struct model *model, enum gap_kind kind, s64 from, s64 to)
{
	return next_gap(&model->gaps[kind], from) < to;
}

s64 model_gapless_until(const struct model *model, enum gap_kind kind, s64 from)
{
	return min(max(next_gap(&model->gaps[kind], from), from), TIME_MAX);
}

bool job_spans_suspension(const struct model *model, const struct job *job)
{
	return !(job->flags & JOB_OPEN) &&
	       next_gap(&model->suspensions, job->seen) < job_last_seen(model, job);
}

bool job_may_follow_lost(const struct model *model, const struct job *job, s64 previous)
{
	s64 ns = job_last_seen(model, job) - job->run;

	return !job->credits && time_known(job->run) &&
	       model_has_gap(model, GAP_JOBS, max(previous, job->run - ns), job->run + ns);
}
