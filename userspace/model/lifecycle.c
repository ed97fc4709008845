// SPDX-License-Identifier: GPL-2.0
/*
 * A job's events: queued, run, done. Any of them can be missing. They can also arrive out of order,
 * because the clocks of two CPUs differ slightly; the earlier step then gets the time of the later
 * one.
 */
#include "model/internal.h"

/* Jobs of one context that run within this time are taken to go to the hardware together. */
#define BATCH_NS	(5 * NSEC_PER_MSEC)

static u32 context_get(struct model *model, u64 id)
{
	return map_element(&model->context_map, id, 0, &model->contexts, (struct context){
		.last_job = NONE, .newest_success = TIME_UNKNOWN,
	}) - model->contexts.at;
}

static u32 job_new(struct model *model, struct fence_id id, u32 context, s64 time)
{
	u64 *highest = &model->contexts.at[context].highest_seqno;
	u32 index = model->jobs.len;

	*highest = max(*highest, id.seqno);
	vec_push(&model->jobs, (struct job){
		.queued = TIME_UNKNOWN, .ready = TIME_UNKNOWN, .run = TIME_UNKNOWN,
		.start = TIME_UNKNOWN, .done = TIME_UNKNOWN, .returned = TIME_UNKNOWN, .seen = time,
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
	const struct sched *sched = vec_get(&model->scheds, job->sched);
	const struct ring *ring = sched ? &model->rings.at[sched->ring] : NULL;

	return ring && sched->id == id->sched_id && ring->name == id->ring && ring->dev == id->dev;
}

/* Copies the flags, the client and the ring, which any job event may carry. */
static void job_describe(struct model *model, struct job *job, const struct event *event)
{
	const struct event_job *from = &event->job;
	struct ring *ring;

	job->flags |= from->flags & JOB_EVENT_FLAGS;
	if (from->flags & JOB_HAS_CLIENT)
		model->contexts.at[job->context].client_id = from->client_id;
	if (from->flags & JOB_KERNEL && -from->client_id <= UINT8_MAX)
		job->kernel_id = -from->client_id;
	if (!(from->flags & JOB_HAS_RING))
		return;
	if (!job_is_on(model, job, &from->place))
		job->sched = sched_get(model, &from->place);

	ring = &model->rings.at[model->scheds.at[job->sched].ring];
	ring->driver = from->driver ?: ring->driver;
	ring->own_events |= from->flags & JOB_OWN_EVENTS;
	ring->types |= BIT(event->type);
	if (from->flags & JOB_AMBIGUOUS_RING)
		ring->mode = max(ring->mode, (enum ring_mode)RING_AMBIGUOUS);
	if (from->flags & JOB_UNSEEN_START)
		ring->mode = max(ring->mode, (enum ring_mode)RING_UNSEEN);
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

	job_describe(model, job, event);
	job->task = task_of_event(model, event);
	task_set_process(model, job->task, queued->tgid);

	job->queued = no_later_than(no_later_than(event->time, job->run), job->done);
	if (queued->flags & JOB_HAS_PRIORITY)
		job->priority = (s8)min(max(queued->priority, INT8_MIN), INT8_MAX);

	job->context_prev = context->last_job;
	context->last_job = index;

	if (job->sched != NONE && queued->flags & JOB_HAS_CREDITS) {
		job->credits = credits_of(queued->credits);
		model->scheds.at[job->sched].credit_limit = queued->credit_limit;
	}
}

/* The event comes from a callback of the last dependency, so that job has just ended. */
void job_became_runnable(struct model *model, const struct event *event)
{
	const struct last_signal *signal = signal_before(model, event, CALLBACK_NS);
	u32 index = job_get(model, event->job.fence, event->time);
	u32 other = signal ? job_find_narrow(model, signal->fence.id) : NONE;
	struct job *job = &model->jobs.at[index];

	job_describe(model, job, event);
	if (!time_known(job->queued) || time_known(job->run) || time_known(job->done) ||
	    job->flags & JOB_READY_SEEN)
		return;
	job->ready = event->time;
	job->flags |= JOB_READY_SEEN;
	if (other != NONE && other != index && signal->time > job->queued)
		dep_append(model, &job->deps, &job->last_dep, model->jobs.at[other].fence,
			   DEP_BLOCKED | DEP_IS_JOB);
}

void job_ran(struct model *model, const struct event *event)
{
	u32 index = job_get(model, event->job.fence, event->time);
	struct job *job = &model->jobs.at[index];

	job_describe(model, job, event);
	/* A driver's own event fires again when the job is resubmitted. */
	if (time_known(job->run))
		return;

	job->run = no_later_than(event->time, job->done);
	job->flags = (job->flags | JOB_RAN) & ~JOB_NEVER_RAN;
	job->run_cpu = (s16)event->cpu;
	if (event->job.flags & JOB_HAS_CREDITS)
		job->in_flight = credits_of(event->job.in_flight);
	vec_push(&model->runs, index);
}

/* The scheduled fence signals when run_job returns. The finished fence has the next context. */
void job_scheduled(struct model *model, const struct event *event)
{
	struct fence_id finished = { event->fence.id.context + 1, event->fence.id.seqno };
	u32 index = event->in_irq ? NONE : job_find_narrow(model, finished);
	struct job *job = vec_get(&model->jobs, index);

	if (!job || job->flags & JOB_OWN_EVENTS || job->sched == NONE || !time_known(job->run) ||
	    time_known(job->done))
		return;
	job->returned = event->time;
	model->scheds.at[job->sched].shows_returns = true;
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

/* i915 reports one end for the jobs of a context that went to the hardware together. */
static void batch_complete(struct model *model, const struct job *last)
{
	for (u32 at = last->context_prev; at != NONE; at = model->jobs.at[at].context_prev) {
		struct job *job = &model->jobs.at[at];

		if (time_known(job->done) || !time_known(job->run) || job->run > last->run ||
		    last->run - job->run > BATCH_NS)
			return;
		job->flags |= JOB_DONE_WITH_NEXT | JOB_DONE_BY_SIGNAL;
		job_complete(model, at, last->done);
	}
}

/* Sets the job's end, or replaces one that had JOB_DONE_BY_SIGNAL. */
static void job_set_end(struct model *model, u32 index, s64 time, s64 ago)
{
	struct job *job = &model->jobs.at[index];

	if (ago) {
		s64 ready = job->flags & JOB_READY_SEEN ? job->ready : job->queued;

		time = max(max(time - ago, job->seen), max(ready, job->run));
		model->completions_unsorted = true;
	}
	if (!time_known(job->done))
		job_complete(model, index, time);
	job->done = time;
	job->flags &= ~(JOB_DONE_BY_SIGNAL | JOB_DONE_WITH_NEXT);
	if (job->flags & JOB_LAZY_SIGNAL)
		batch_complete(model, job);
}

/* A hardware fence signals just before its job ends, and names the driver. */
static void job_note_end(struct model *model, const struct job *job, const struct event *event)
{
	const struct last_signal *signal = signal_before(model, event, CALLBACK_NS);

	if (signal && signal->fence.kind == FENCE_OF_GPU && job->sched != NONE)
		model->rings.at[job_ring(model, job)].fence_driver = signal->fence.driver;
	signal_note(model, event, (struct event_fence){ job->fence });
}

void job_ended(struct model *model, const struct event *event)
{
	const struct event_job *done = &event->job;
	u32 index = job_get(model, done->fence, event->time);
	struct job *job = &model->jobs.at[index];
	bool by_driver = done->flags & (JOB_OWN_EVENTS | JOB_MEASURED);

	/* Two dialects can report one end. The one that has the outcome counts. */
	if (!time_known(job->done) || job->flags & JOB_DONE_BY_SIGNAL ||
	    done->flags & ~job->flags & JOB_HAS_ERROR) {
		job_describe(model, job, event);
		job_set_end(model, index, event->time, by_driver ? done->ago : 0);
	} else if (!(done->flags & JOB_MEASURED)) {
		return;
	}
	if (done->flags & JOB_MEASURED) {
		job->flags |= JOB_MEASURED;
		job->start = time_known(job->run) ? max(job->run, job->done - done->execution_ns) :
						    TIME_UNKNOWN;
		return;
	}

	if (done->flags & JOB_HAS_ERROR)
		job->error = done->error;
	if (done->flags & JOB_HAS_HW_FENCE) {
		job->hw_fence = done->hw_fence;
		job->flags |= JOB_RAN;
	}
	if (job->flags & JOB_RAN)
		job->flags &= ~JOB_NEVER_RAN;
	/* Linux 6.1 sets no error on a job that recovery, in a timeout's handler, has dropped. */
	if (done->flags & JOB_NO_HARDWARE &&
	    map_get(&model->timeout_map, done->place.sched_id, 0) != NONE)
		job->flags |= JOB_DROPPED;
	if (!by_driver)
		job_note_end(model, job, event);
	cpu_note_signal(model, event, WAKE_JOB, index);
}

void job_retired(struct model *model, const struct event *event)
{
	u32 index = job_find(model, event->job.fence);
	struct job *job = vec_get(&model->jobs, index);

	if (!job)
		return;
	job_describe(model, job, event);
	job->flags |= JOB_RETIRED;
	if (!event->job.ago || (time_known(job->done) && !(job->flags & JOB_DONE_BY_SIGNAL)))
		return;
	if (!time_known(job->done) || event->time - event->job.ago <= job->done)
		job_set_end(model, index, event->time, event->job.ago);
}

/* i915 asks for an interrupt only if the fence is awaited. Otherwise it finds out much later. */
static bool signal_is_late(const struct job *job, const struct event *event)
{
	return job->flags & JOB_LAZY_SIGNAL &&
	       (job->flags & JOB_RETIRED ||
		!(job->flags & JOB_AWAITED || event->in_irq || !event->pid));
}

void job_signaled(struct model *model, u32 index, const struct event *event)
{
	struct job *job = &model->jobs.at[index];

	if (signal_is_late(job, event)) {
		job->flags |= JOB_RETIRED;
		return;
	}
	cpu_note_signal(model, event, WAKE_JOB, index);
	if (time_known(job->done))
		return;
	job_set_end(model, index, event->time, 0);
	job->flags |= JOB_DONE_BY_SIGNAL;
}

/* In a trace without signals, this is the best sign. A later wait shows that it was wrong. */
void job_wait_ended(struct model *model, u32 index, s64 began, s64 time)
{
	struct job *job = &model->jobs.at[index];

	if (!(job->flags & JOB_LAZY_SIGNAL) || !(job->flags & JOB_RAN) ||
	    model->types & BIT(EVENT_FENCE_SIGNAL) ||
	    (time_known(job->done) && (!(job->flags & JOB_DONE_BY_SIGNAL) || job->done > began)))
		return;
	model->completions_unsorted |= time_known(job->done);
	job_set_end(model, index, time, 0);
	job->flags |= JOB_DONE_BY_SIGNAL;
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
