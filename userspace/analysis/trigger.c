// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "analysis/watch.h"

struct look {
	struct trigger *trigger;
	const struct model *model;
	s64 now;
	s64 oldest_open;	/* when the oldest problem that has not ended began */

	/* The first problem of the worst kind. */
	const struct job *job;
	enum incident_kind kind;
	s64 since;
};

static void add_problem(struct look *look, const struct job *job, enum incident_kind kind,
			s64 since)
{
	struct trigger *trigger = look->trigger;

	if (since <= trigger->covered)
		return;
	if (!trigger->kind && !look->kind) {
		trigger->first_queued = TIME_MAX;
		trigger->began = TIME_MAX;
	}
	trigger->first_queued = min(trigger->first_queued, job->seen);
	trigger->began = min(trigger->began, since);
	trigger->latest = max(trigger->latest, job_last_seen(look->model, job));
	if (job->flags & JOB_OPEN)
		look->oldest_open = min(look->oldest_open, since);
	if (kind > look->kind || (kind == look->kind && since < look->since)) {
		look->job = job;
		look->kind = kind;
		look->since = since;
	}
}

/* A killed job is no incident: its process has exited, and the GPU is not at fault. */
static void look_at_job(struct look *look, const struct job *job)
{
	struct trigger *trigger = look->trigger;
	s64 first = job->seen;

	if (job->flags & JOB_OPEN && first > look->now - TRIGGER_LONGEST_NS)
		trigger->hold = min(trigger->hold, first);
	if (job_state(job) == JOB_STATE_FAILED)
		add_problem(look, job, INCIDENT_FAILED, job->done);
	if (trigger->slow && job_last_seen(look->model, job) - first > trigger->slow)
		add_problem(look, job, INCIDENT_SLOW, first + trigger->slow);
}

/* A hang counts from when the model could tell that it was one. */
static void look_at_timeout(struct look *look, const struct timeout *timeout)
{
	s64 since = time_known(timeout->to) ? timeout->to : timeout->from + JOB_STUCK_NS;

	if (timeout->hang)
		add_problem(look, &look->model->jobs.at[timeout->job], INCIDENT_HUNG,
			    min(since,
				job_last_seen(look->model, &look->model->jobs.at[timeout->job])));
}

static void give_reason(const struct look *look)
{
	const struct model *model = look->model;
	struct trigger *trigger = look->trigger;
	const struct job *job = look->job;
	u32 ring = job_ring(model, job);
	const char *dev = ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev);
	const char *name = ring == NONE ? NULL : model_name(model, model->rings.at[ring].name);
	char what[128];

	if (look->kind == INCIDENT_HUNG)
		snprintf(what, sizeof(what), "hung");
	else if (look->kind == INCIDENT_FAILED && job->error)
		snprintf(what, sizeof(what), "failed with %s", units_errno(job->error).text);
	else if (look->kind == INCIDENT_FAILED)
		snprintf(what, sizeof(what), "was dropped by a reset");
	else
		snprintf(what, sizeof(what), "%s %s",
			 time_known(job->done) ? "took" : "had not finished after",
			 units_duration(job_last_seen(model, job) - job->seen).text);
	snprintf(trigger->reason, sizeof(trigger->reason), "job %s on %.32s%s%.32s %s",
		 fence_text(job->fence).text, dev ?: "", dev ? " " : "", name ?: "?", what);
}

static bool incident_is_over(const struct look *look)
{
	const struct trigger *trigger = look->trigger;
	bool first_goes_on = look->oldest_open <= trigger->began + TRIGGER_QUIET_NS;

	return look->now - trigger->latest >= TRIGGER_QUIET_NS ||
	       look->now - trigger->began >= (first_goes_on ? TRIGGER_LONGEST_NS : trigger->span);
}

static void remember(struct trigger *trigger, struct saved_incident incident)
{
	memmove(trigger->past + 1, trigger->past, sizeof(trigger->past) - sizeof(incident));
	trigger->past[0] = incident;
	trigger->replaced = false;
}

static bool is_near(const struct saved_incident *incident, s64 from, s64 to)
{
	return incident->kind && from < incident->to + TRIGGER_STUTTER_QUIET_NS &&
	       incident->from < to + TRIGGER_STUTTER_QUIET_NS;
}

/* A program freezes long before the job that it waits for times out, and has the snapshot first. */
static enum trigger_action save_jobs(struct trigger *trigger)
{
	struct saved_incident now = { trigger->kind, trigger->first_queued, trigger->latest };
	struct saved_incident *newest = trigger->past;
	bool froze = newest->frozen && !trigger->replaced && is_near(newest, now.from, now.to);

	if (!trigger->saved && !froze) {
		remember(trigger, now);
		return TRIGGER_SAVE;
	}
	now.from = min(now.from, newest->from);
	*newest = now;
	return TRIGGER_UPDATE;
}

static enum trigger_action decide(const struct look *look, bool last)
{
	struct trigger *trigger = look->trigger;
	enum trigger_action action;

	trigger->hold = min(trigger->hold, trigger->first_queued);
	if (last || incident_is_over(look)) {
		action = save_jobs(trigger);
		trigger->covered = look->now;
		trigger->kind = INCIDENT_NONE;
		trigger->saved = INCIDENT_NONE;
		return action;
	}
	if (trigger->saved == trigger->kind || look->now - trigger->began < TRIGGER_PATIENCE_NS)
		return TRIGGER_WAIT;
	action = save_jobs(trigger);
	trigger->saved = trigger->kind;
	return action;
}

enum trigger_action trigger_look(struct trigger *trigger, const struct model *model, bool last)
{
	struct look look = { trigger, model, model->end, TIME_MAX };

	trigger->hold = model->end;
	vec_for_each(job, &model->jobs)
		if (!(job->flags & JOB_PRUNED))
			look_at_job(&look, job);
	vec_for_each(timeout, &model->timeouts)
		look_at_timeout(&look, timeout);

	/* Keeps naming the same job, and updates what is said about it. */
	if (look.kind > trigger->kind || (look.kind && look.kind == trigger->kind &&
					  look.since == trigger->named_since)) {
		trigger->kind = look.kind;
		trigger->named_since = look.since;
		give_reason(&look);
	}
	return trigger->kind ? decide(&look, last) : TRIGGER_WAIT;
}

/* Writing a snapshot takes CPU time, so it is done again only if there is much more to tell. */
static bool is_news(const struct saved_incident *incident, const struct stutter *stutter)
{
	if (incident->kind > INCIDENT_STUTTER)
		return false;
	return stutter->to - stutter->from > incident->stutter_ns + incident->stutter_ns / 2 ||
	       (incident->frozen && stutter->to - stutter->from > incident->stutter_ns);
}

enum trigger_action trigger_stutter(struct trigger *trigger, const struct stutter *stutter,
				    const char *reason)
{
	struct saved_incident now = {
		INCIDENT_STUTTER, stutter->from, stutter->to, stutter->to - stutter->from,
		stutter->open,
	};
	struct saved_incident *past = trigger->past, *end = past + TRIGGER_PAST;

	/* The snapshot of the jobs' incident is still to be written, and will hold the stutter. */
	if (trigger->kind) {
		trigger->first_queued = min(trigger->first_queued, stutter->from);
		return TRIGGER_WAIT;
	}
	while (past < end && !is_near(past, now.from, now.to))
		past++;
	/* Stutters that never stop are cut into incidents. */
	if (past == end || (now.from >= past->to &&
			    now.from - past->from >= max(trigger->span, WATCH_DELAY_NS))) {
		remember(trigger, now);
		snprintf(trigger->reason, sizeof(trigger->reason), "%s", reason);
		return TRIGGER_SAVE;
	}

	past->to = max(past->to, now.to);
	if (past != trigger->past || trigger->replaced || !is_news(past, stutter))
		return TRIGGER_WAIT;
	now.from = min(now.from, past->from);
	now.to = past->to;
	*past = now;
	snprintf(trigger->reason, sizeof(trigger->reason), "%s", reason);
	return TRIGGER_UPDATE;
}

void trigger_other_snapshot(struct trigger *trigger)
{
	trigger->saved = INCIDENT_NONE;
	trigger->replaced = true;
}
