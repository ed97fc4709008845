// SPDX-License-Identifier: GPL-2.0
/*
 * A job's events: queued, run, done. Any of them can be missing. They can also arrive out of order,
 * because the clocks of two CPUs differ slightly; the earlier step then gets the time of the later
 * one.
 */
#include "model/internal.h"

static u32 context_get(struct model *model, u64 id)
{
	u32 index = map_get(&model->context_map, id, 0);

	if (index != NONE)
		return index;
	map_set(&model->context_map, id, 0, model->contexts.len);
	vec_push(&model->contexts,
		 (struct context){ .id = id, .last_job = NONE, .newest_success = TIME_UNKNOWN });
	return model->contexts.len - 1;
}

static u32 job_new(struct model *model, struct fence_id id, u32 context, s64 time)
{
	u64 *highest = &model->contexts.at[context].highest_seqno;
	u32 index = model->jobs.len;

	*highest = max(*highest, id.seqno);
	vec_push(&model->jobs, (struct job){
		.queued = TIME_UNKNOWN, .ready = TIME_UNKNOWN, .run = TIME_UNKNOWN,
		.start = TIME_UNKNOWN, .done = TIME_UNKNOWN, .seen = time,
		.fence = id, .context = context, .sched = NONE, .task = NONE,
		.deps = NONE, .last_dep = NONE, .context_prev = NONE, .ring_prev = NONE,
	});
	fence_link_job(model, index);
	job_index_add(model, index);
	return index;
}

u32 job_get(struct model *model, struct fence_id id, s64 time)
{
	u32 job = job_find(model, id);

	return job != NONE ? job : job_new(model, id, context_get(model, id.context), time);
}

/* A seqno can wrap, so a second queue event with the same fence is for a new job. */
static u32 job_get_unqueued(struct model *model, struct fence_id id, s64 time)
{
	u32 context = context_get(model, id.context);
	u32 job = id.seqno > model->contexts.at[context].highest_seqno ? NONE : job_find(model, id);

	if (job != NONE && !time_known(model->jobs.at[job].queued))
		return job;
	return job_new(model, id, context, time);
}

static bool job_is_on(const struct model *model, const struct job *job, const struct ring_id *id)
{
	const struct sched *sched = job->sched == NONE ? NULL : &model->scheds.at[job->sched];
	const struct ring *ring = sched ? &model->rings.at[sched->ring] : NULL;

	return ring && sched->id == id->sched_id && ring->name == id->ring && ring->dev == id->dev;
}

/* Copies the flags and the ring, which any job event may carry. */
static void job_describe(struct model *model, struct job *job, const struct event_job *event)
{
	job->flags |= event->flags & JOB_EVENT_FLAGS;
	if (event->flags & JOB_HAS_RING && !job_is_on(model, job, &event->place))
		job->sched = sched_get(model, &event->place);

	if (job->sched != NONE && event->flags & (JOB_FIRMWARE | JOB_AMBIGUOUS_RING))
		ring_set_unordered(&model->rings.at[job_ring(model, job)],
				   event->flags & JOB_FIRMWARE ? RING_FIRMWARE : RING_AMBIGUOUS);
}

static s64 no_later_than(s64 time, s64 limit)
{
	return time_known(limit) ? min(time, limit) : time;
}

static u16 credits_of(u32 credits)
{
	return min(credits, (u32)UINT16_MAX);
}

void job_queued(struct model *model, const struct event *event)
{
	const struct event_job *queued = &event->job;
	u32 index = job_get_unqueued(model, queued->fence, event->time);
	struct job *job = &model->jobs.at[index];
	struct context *context = &model->contexts.at[job->context];

	job_describe(model, job, queued);
	job->task = task_of_event(model, event);
	task_set_process(model, job->task, queued->tgid);

	job->queued = no_later_than(no_later_than(event->time, job->run), job->done);
	if (queued->flags & JOB_HAS_PRIORITY)
		job->priority = (s8)min(max(queued->priority, INT8_MIN), INT8_MAX);

	if (queued->flags & JOB_HAS_CLIENT)
		context->client_id = queued->client_id;
	job->context_prev = context->last_job;
	context->last_job = index;

	if (job->sched == NONE)
		return;
	if (queued->driver)
		model->rings.at[job_ring(model, job)].driver = queued->driver;
	if (queued->flags & JOB_HAS_CREDITS) {
		job->credits = credits_of(queued->credits);
		model->scheds.at[job->sched].credit_limit = queued->credit_limit;
	}
}

void job_ran(struct model *model, const struct event *event)
{
	u32 index = job_get(model, event->job.fence, event->time);
	struct job *job = &model->jobs.at[index];

	/* A driver's own event fires again when the job is resubmitted. */
	if (time_known(job->run))
		return;

	job->run = no_later_than(event->time, job->done);
	job->flags = (job->flags | JOB_RAN) & ~JOB_NEVER_RAN;
	if (event->job.flags & JOB_HAS_CREDITS)
		job->in_flight = credits_of(event->job.in_flight);
	job_describe(model, job, &event->job);
	vec_push(&model->runs, index);
}

static void job_complete(struct model *model, u32 index, s64 time)
{
	struct job *job = &model->jobs.at[index];
	u32 newest = model->contexts.at[job->context].last_job;

	/* An entity changes scheduler only while it has no unfinished job. */
	if (job->sched == NONE && newest != NONE)
		job->sched = model->jobs.at[newest].sched;
	job->done = time;
	vec_push(&model->completions, index);
}

void job_ended(struct model *model, const struct event *event)
{
	const struct event_job *done = &event->job;
	u32 index = job_get(model, done->fence, event->time);
	struct job *job = &model->jobs.at[index];

	if (time_known(job->done) && !(job->flags & JOB_DONE_BY_SIGNAL))
		return;
	job_describe(model, job, done);
	if (!time_known(job->done))
		job_complete(model, index, event->time);

	job->done = event->time;
	job->flags &= ~JOB_DONE_BY_SIGNAL;
	if (done->flags & JOB_HAS_ERROR)
		job->error = done->error;
	if (done->flags & JOB_HAS_HW_FENCE) {
		job->hw_fence = done->hw_fence;
		job->flags |= JOB_RAN;
	}
	if (job->flags & JOB_RAN)
		job->flags &= ~JOB_NEVER_RAN;
	/* Linux 6.1 sets no error on a job that recovery has dropped. */
	if (done->flags & JOB_NO_HARDWARE && timeout_in_progress(model, done->place.sched_id))
		job->flags |= JOB_DROPPED;
	cpu_note_signal(model, event, WAKE_JOB, index);
}

void job_signaled(struct model *model, u32 job, s64 time)
{
	if (time_known(model->jobs.at[job].done))
		return;
	model->jobs.at[job].flags |= JOB_DONE_BY_SIGNAL;
	job_complete(model, job, time);
}

void job_named(struct model *model, const struct event *event)
{
	u32 job = job_find(model, event->named.placeholder);

	if (job == NONE)
		return;
	job_index_remove(model, job);
	model->jobs.at[job].fence = event->named.fence;
	fence_link_job(model, job);
	job_index_add(model, job);
}
