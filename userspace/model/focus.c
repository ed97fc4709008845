// SPDX-License-Identifier: GPL-2.0
/* Decides what to drop of a long trace, and when. */
#include "model/prune.h"

/* A frame is judged by 64 on each side, and a program that draws makes 8 a second. */
#define MARGIN_NS	(8 * NSEC_PER_SEC)
/* A process with fewer jobs, flips and markers than this has no frames. */
#define FEW_DRAWINGS	4
#define FEW_TASKS	2048

#define EVENTS_DRAWING	(BIT(EVENT_JOB_QUEUE) | BIT(EVENT_JOB_RUN) | BIT(EVENT_FENCE_WAIT) |	\
			 BIT(EVENT_FLIP_QUEUE) | BIT(EVENT_FLIP_END) | EVENTS_MARKERS)

static void note_drawing(struct model *model, u32 task, s64 time, bool of_frame)
{
	struct task *process = vec_get(&model->tasks, task_process(model, task));
	s64 offset = time - model->focus->info->start;

	if (!process)
		return;
	process->draws_since = process->draws_since ?: time;
	if (!of_frame || !model->focus->frames)
		return;
	process->drawings += offset <= model->focus->to;
	if (offset < model->focus->from - MARGIN_NS)
		process->drew_before = time;
	else if (offset > model->focus->to)
		process->drew_after = process->drew_after ?: time;
}

static void note_event(struct model *model, const struct event *event)
{
	const struct cpu *cpu = cpu_find(model, event->cpu);

	/* Without flip events, a program's frames are the completion events that wake it. */
	if (event->type == EVENT_WAKE && cpu && cpu->signal.cause == WAKE_FLIP)
		note_drawing(model, model->flips.at[cpu->signal.by].task, event->time,
			     !time_known(model->flips.at[cpu->signal.by].queued));
	if (BIT(event->type) & EVENTS_DRAWING && !event->in_irq)
		note_drawing(model, task_find(model, event->pid), event->time,
			     event->type == EVENT_JOB_QUEUE ? !(event->job.flags & JOB_KERNEL) :
			     event->type == EVENT_FLIP_QUEUE || event->type == EVENT_MARKER);
	/* A path asks which thread ran a job. */
	if (event->type == EVENT_JOB_RUN && cpu && cpu->switches.len)
		cpu->switches.at[cpu->switches.len - 1].needed = true;
	/* The states of the lock's holders are gone. */
	if (BIT(event->type) & EVENTS_LOCKS && model->focus->thinned_until &&
	    event->lock.wait_ns > event->time - model->focus->thinned_until)
		model->focus->missed = true;
}

/* A frame is open until its program draws again, however long that takes. */
static bool has_frames(const struct task *process)
{
	return process->drawings > FEW_DRAWINGS && task_state(process) != TASK_DEAD;
}

/* Returns when the first job, flip, timeout or fence wait began that lasted beyond @time. */
static s64 open_since(struct model *model, s64 time)
{
	s64 since = TIME_MAX;

	/* A job whose end was lost is over once a later one of its context has succeeded. */
	for (u32 i = model->jobs.len; i--;) {
		const struct job *job = &model->jobs.at[i];
		s64 *success = &model->contexts.at[job->context].newest_success;

		if (time_known(job->done) && !job->error &&
		    (job->flags & (JOB_RAN | JOB_NO_HARDWARE | JOB_NEVER_RAN)) == JOB_RAN)
			*success = max(*success, job->queued);
		if (time_known(job->done) ? job->done > time :
		    *success <= max(job->queued, 0) && !(job->flags & JOB_RETIRED))
			since = min(since, job->seen);
	}
	vec_for_each(crtc, &model->crtcs)
		if (crtc->pending != NONE)
			since = min(since, model->flips.at[crtc->pending].queued);
	vec_for_each(timeout, &model->timeouts)
		if (!time_known(timeout->to) || timeout->to > time)
			since = min(since, timeout->from);
	vec_for_each(task, &model->tasks)
		if (task->open_wait != NONE)
			since = min(since, model->fence_waits.at[task->open_wait].from);
	return since;
}

/* What is still open near the window needs all that it was behind, and so a margin of its own. */
static void drop_past(struct model *model, s64 window_from)
{
	s64 past = min(model->end, window_from - MARGIN_NS);
	s64 worthwhile = max(model->pruned_until, model->start) + MARGIN_NS + MARGIN_NS / 4;
	u32 jobs = model->jobs.len;

	vec_for_each(task, &model->tasks)
		if (has_frames(task) && task->drew_before)
			past = min(past, task->drew_before);
	if (past > worthwhile)
		past = min(past, open_since(model, past));
	if (past <= worthwhile)
		return;
	rings_check_order(model);
	model_prune(model, past - MARGIN_NS);
	model->focus->jobs_dropped += jobs - model->jobs.len;
}

/* Whether all that began by @time has ended, and each program has drawn for a margin since. */
static bool is_settled(struct model *model, s64 time)
{
	bool open = false;

	vec_for_each(task, &model->tasks)
		open |= has_frames(task) && (task->drew_after ?: TIME_MAX) > model->end - MARGIN_NS;
	for (u32 i = 0; i < model->markers.len && model->markers.at[i].from <= time; i++)
		open |= model->markers.at[i].open;
	return !open && open_since(model, TIME_MAX) > time;
}

static void end_period(struct model *model)
{
	struct focus *focus = model->focus;
	s64 start = focus->info->start, now = model->end - start;

	if (focus->thin && focus->period_start && model->cpus.len) {
		model_thin(model, focus->thinned_until, focus->period_start);
		focus->thinned_until = focus->period_start;
	}
	focus->period_start = model->end;
	/* These look at every job, so the more there are, the rarer they are done. */
	if (++focus->periods * focus->period < model->jobs.len)
		return;
	focus->periods = 0;
	drop_past(model, start + focus->from);
	if (model->tasks.len > 2 * focus->tasks_kept + FEW_TASKS + model->jobs.len / 16) {
		model_prune_tasks(model);
		focus->tasks_kept = model->tasks.len;
	}
	if (now - focus->to > MARGIN_NS && is_settled(model, start + focus->to)) {
		focus->closed_at = model->end;
		gaps_append(model, EVENTS_ALL, model->end, TIME_MAX);
	}
}

static bool state_began_by(const struct model *model, s32 pid, s64 time)
{
	const struct task *task = vec_get(&model->tasks, task_find(model, pid));

	return task && task->slices.len && task_slice_at(task, TIME_MAX)->from <= time;
}

/* Whether @event, which is long after the window, still tells of something in it. */
static bool reaches_window(const struct model *model, const struct event *event)
{
	s64 to = model->focus->info->start + model->focus->to;

	switch (event->type) {
	case EVENT_SWITCH:
		return state_began_by(model, event->sched_switch.prev_pid, to) ||
		       state_began_by(model, event->sched_switch.next_pid, to);
	case EVENT_WAKE:
		return state_began_by(model, event->wake.pid, to);
	case EVENT_MARKER:
		return event->marker.kind == MARKER_COUNTER;
	case EVENT_TASK:
		return task_find(model, event->task.pid) != NONE;
	default:
		return BIT(event->type) & EVENTS_LOCKS ? event->lock.wait_ns >= event->time - to :
		       event->type == EVENT_SUSPEND || event->type == EVENT_LOST;
	}
}

static void focus_take(void *context, const struct event *event)
{
	struct model *model = context;
	struct focus *focus = model->focus;

	if (focus->closed_at && !reaches_window(model, event)) {
		focus->jobs_dropped += event->type == EVENT_JOB_QUEUE;
		if (BIT(event->type) & EVENTS_SCHEDULER)
			model->last_job_event = event->time;
		return;
	}
	model_add(model, event);
	if (!focus->period)
		return;
	if (event->type != EVENT_SWITCH)
		note_event(model, event);
	if (++focus->events == focus->period && !focus->closed_at) {
		focus->events = 0;
		end_period(model);
	}
}

struct event_sink focus_sink(struct focus *focus, struct model *model,
			     const struct trace_info *info)
{
	focus->info = info;
	model->focus = focus;
	return (struct event_sink){ focus_take, model };
}
