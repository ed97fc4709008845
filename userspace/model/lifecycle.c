// SPDX-License-Identifier: GPL-2.0
/*
 * A job's events: queued, run, done. Any of them can be missing, and with CPUs' clocks slightly
 * apart they can come in the wrong order; an earlier step then takes the time of the later one.
 */
#include "model/internal.h"

static int context_get(struct model *model, u64 id, u32 *index)
{
	struct context *context;

	*index = map_get(&model->context_map, id, 0);
	if (*index != NONE)
		return 0;

	*index = model->contexts.len;
	context = vec_add(&model->contexts);
	if (!context)
		return -ENOMEM;
	*context = (struct context){ .id = id, .last_job = NONE, .newest_success = TIME_UNKNOWN };
	return map_set(&model->context_map, id, 0, *index);
}

static int job_new(struct model *model, struct fence_id id, u32 context, s64 time, u32 *index)
{
	u64 *highest = &model->contexts.at[context].highest_seqno;

	if (!vec_reserve(&model->jobs, (size_t)model->jobs.len + 1))
		return -ENOMEM;
	*highest = max(*highest, id.seqno);

	*index = model->jobs.len++;
	model->jobs.at[*index] = (struct job){
		.queued = TIME_UNKNOWN, .ready = TIME_UNKNOWN, .run = TIME_UNKNOWN,
		.start = TIME_UNKNOWN, .done = TIME_UNKNOWN, .seen = time,
		.fence = id, .context = context, .sched = NONE, .task = NONE,
		.deps = NONE, .last_dep = NONE, .context_prev = NONE, .ring_prev = NONE,
	};
	fence_adopt(model, *index);
	return job_index_add(model, *index);
}

int job_get(struct model *model, struct fence_id id, s64 time, u32 *job)
{
	u32 context;

	*job = job_find(model, id);
	if (*job != NONE)
		return 0;
	return context_get(model, id.context, &context) ?: job_new(model, id, context, time, job);
}

/* A name comes round again when a seqno wraps, so one that was queued already is another job's. */
static int job_get_unqueued(struct model *model, struct fence_id id, s64 time, u32 *job)
{
	u32 context;

	if (context_get(model, id.context, &context))
		return -ENOMEM;
	*job = id.seqno > model->contexts.at[context].highest_seqno ? NONE : job_find(model, id);
	if (*job != NONE && !time_known(model->jobs.at[*job].queued))
		return 0;
	return job_new(model, id, context, time, job);
}

static bool job_is_at(const struct model *model, const struct job *job,
		      const struct ring_id *place)
{
	const struct sched *sched = job->sched == NONE ? NULL : &model->scheds.at[job->sched];
	const struct ring *ring = sched ? &model->rings.at[sched->ring] : NULL;

	return ring && sched->id == place->sched_id && ring->name == place->ring &&
	       ring->dev == place->dev;
}

/* Takes what every job event may carry. */
static int job_describe(struct model *model, struct job *job, const struct event_job *event)
{
	struct ring *ring;

	job->flags |= event->flags & JOB_EVENT_FLAGS;
	if (event->flags & JOB_HAS_RING && !job_is_at(model, job, &event->place) &&
	    sched_get(model, &event->place, &job->sched))
		return -ENOMEM;

	if (job->sched == NONE || !(event->flags & (JOB_FIRMWARE | JOB_AMBIGUOUS_RING)))
		return 0;
	ring = &model->rings.at[job_ring(model, job)];
	ring_lose_order(ring, event->flags & JOB_FIRMWARE ? RING_FIRMWARE : RING_AMBIGUOUS);
	return 0;
}

static s64 no_later_than(s64 time, s64 limit)
{
	return time_known(limit) ? min(time, limit) : time;
}

static u16 credits_of(u32 credits)
{
	return min(credits, (u32)UINT16_MAX);
}

int job_queued(struct model *model, const struct event *event)
{
	const struct event_job *queued = &event->job;
	struct context *context;
	struct job *job;
	u32 index;

	if (job_get_unqueued(model, queued->fence, event->time, &index))
		return -ENOMEM;
	job = &model->jobs.at[index];
	if (job_describe(model, job, queued) || task_of_event(model, event, &job->task) ||
	    task_join(model, job->task, queued->tgid))
		return -ENOMEM;

	job->queued = no_later_than(no_later_than(event->time, job->run), job->done);
	if (queued->flags & JOB_HAS_PRIORITY)
		job->priority = (s8)min(max(queued->priority, INT8_MIN), INT8_MAX);

	context = &model->contexts.at[job->context];
	if (queued->flags & JOB_HAS_CLIENT)
		context->client_id = queued->client_id;
	job->context_prev = context->last_job;
	context->last_job = index;

	if (job->sched == NONE)
		return 0;
	if (queued->driver)
		model->rings.at[job_ring(model, job)].driver = queued->driver;
	if (queued->flags & JOB_HAS_CREDITS) {
		job->credits = credits_of(queued->credits);
		model->scheds.at[job->sched].credit_limit = queued->credit_limit;
	}
	return 0;
}

int job_ran(struct model *model, const struct event *event)
{
	struct job *job;
	u32 index;

	if (job_get(model, event->job.fence, event->time, &index))
		return -ENOMEM;
	job = &model->jobs.at[index];
	/* A driver's own event fires again when the job is resubmitted. */
	if (time_known(job->run))
		return 0;

	job->run = no_later_than(event->time, job->done);
	job->flags = (job->flags | JOB_RAN) & ~JOB_NEVER_RAN;
	if (event->job.flags & JOB_HAS_CREDITS)
		job->in_flight = credits_of(event->job.in_flight);
	return job_describe(model, job, &event->job) ?: job_list_add(&model->runs, index);
}

static int job_complete(struct model *model, u32 index, s64 time)
{
	struct job *job = &model->jobs.at[index];
	u32 newest = model->contexts.at[job->context].last_job;

	/* An entity changes scheduler only while it has no unfinished job. */
	if (job->sched == NONE && newest != NONE)
		job->sched = model->jobs.at[newest].sched;
	job->done = time;
	return job_list_add(&model->completions, index);
}

int job_ended(struct model *model, const struct event *event)
{
	const struct event_job *done = &event->job;
	struct job *job;
	u32 index;

	if (job_get(model, done->fence, event->time, &index))
		return -ENOMEM;
	job = &model->jobs.at[index];
	if (time_known(job->done) && !(job->flags & JOB_DONE_BY_SIGNAL))
		return 0;
	if (job_describe(model, job, done) ||
	    (!time_known(job->done) && job_complete(model, index, event->time)))
		return -ENOMEM;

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
	/* Linux 6.1 gives such a job no error. */
	if (done->flags & JOB_NO_HARDWARE && timeout_in_progress(model, done->place.sched_id))
		job->flags |= JOB_DROPPED;
	cpu_note_signal(model, event, WAKE_JOB, index);
	return 0;
}

int job_signaled(struct model *model, u32 job, s64 time)
{
	if (time_known(model->jobs.at[job].done))
		return 0;
	model->jobs.at[job].flags |= JOB_DONE_BY_SIGNAL;
	return job_complete(model, job, time);
}

int job_named(struct model *model, const struct event *event)
{
	u32 job = job_find(model, event->named.placeholder);

	if (job == NONE)
		return 0;
	job_index_remove(model, job);
	model->jobs.at[job].fence = event->named.fence;
	fence_adopt(model, job);
	return job_index_add(model, job);
}
