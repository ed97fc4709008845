// SPDX-License-Identifier: GPL-2.0
/*
 * The DRM scheduler's own events, before Linux 6.17. They identify a job by the address of its
 * fence, which a later job may reuse, so each job gets a placeholder fence. Its real context and
 * seqno come from the dma_fence_signaled events that follow: that of its scheduled fence after it
 * runs, and that of its finished fence after it is done.
 */
#include "input/dialects/sched_old.h"

enum { EXPECT_RUN, EXPECT_DONE };

static struct old_state *old_state(struct decoder *decoder)
{
	struct old_state *state = decoder_state(decoder, &dialect_sched_old);

	state->decoder = decoder;
	return state;
}

static u32 old_job_new(struct decoder *decoder, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u32 index = map_element(&state->by_address, record->value[F_POINTER], 0, &state->jobs,
				(struct old_job){}) - state->jobs.at;
	u32 entity = map_element(&state->entity_map, record->value[F_ENTITY], 0, &state->entities,
				 (struct old_entity){}) - state->entities.at;

	if (state->jobs.at[index].serial)
		old_job_leave_queue(state, index, NULL);
	state->serial++;
	state->jobs.at[index] = (struct old_job){
		.fence = { FENCE_UNNAMED | entity, state->serial },
		.serial = state->serial,
		.id = record->value[F_ID],
		.entity = entity,
		.ring = record->value[F_RING],
		.seen = record->time,
		.stage = OLD_RUN,
		.twin = NONE,
		.next = NONE,
	};
	return index;
}

static void old_send(struct decoder *decoder, enum event_type type, struct fence_id fence,
		     const struct record *record)
{
	struct event event;

	job_event_init(decoder, &event, type, record);
	event.job.fence = fence;
	job_send(decoder, &dialect_sched_old, &event, record);
}

/* This only shows that the ring has jobs, in case no other dialect reports them. */
static void old_unchosen(struct decoder *decoder, const struct record *record)
{
	old_send(decoder, EVENT_JOB_RUN, (struct fence_id){}, record);
}

/*
 * Returns the key under which a signal is expected. After a run that is the thread, which can
 * migrate. After done it is the CPU, because the signal follows at once.
 */
static u64 old_origin(int kind, const struct record *record)
{
	u32 who = kind == EXPECT_DONE && record->cpu != CPU_UNKNOWN ? record->cpu : record->pid;

	return (u64)kind << 32 | who;
}

static struct old_expectation *old_expectation(struct old_state *state, int kind,
					       const struct record *signal)
{
	u32 index = map_get(&state->expectation_map, old_origin(kind, signal), 0);
	struct old_expectation *expected = vec_get(&state->expectations, index);

	return expected && expected->active && expected->losses == state->losses ? expected : NULL;
}

static void old_expect(struct decoder *decoder, int kind, u32 job, const struct record *record,
		       bool reserve)
{
	struct old_state *state = old_state(decoder);
	struct old_expectation *expected =
		map_element(&state->expectation_map, old_origin(kind, record), 0,
			    &state->expectations, (struct old_expectation){});

	if (expected->active && expected->reserved)
		event_queue_fill(&decoder->queue, expected->slot, NULL);
	*expected = (struct old_expectation){
		.active = true, .reserved = reserve,
		.pid = record->pid, .cpu = record->cpu, .context = record->context,
		.job = { job, job == NONE ? 0 : state->jobs.at[job].serial },
		.losses = state->losses,
		.slot = reserve ? event_queue_reserve(&decoder->queue, record->time) : 0,
	};
}

static void decode_queue(struct decoder *decoder, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u32 index = old_job_new(decoder, record);

	old_job_enter_queue(state, index);
	old_send(decoder, record->type, state->jobs.at[index].fence, record);
}

/* If two ring threads have the same name, two schedulers share that name. */
static void old_note_thread(struct decoder *decoder, const struct old_job *job,
			    const struct record *record)
{
	struct name_info *ring = decoder_name_info(decoder, job->ring);

	if (!old_is_ring_thread(old_state(decoder), record, job->ring))
		return;
	ring->ambiguous |= ring->thread && ring->thread != record->pid;
	ring->thread = record->pid;
	old_state(decoder)->entities.at[job->entity].thread = record->pid;
}

static bool old_job_matches(const struct old_state *state, const struct old_job *job,
			    const struct record *record)
{
	return job->stage == OLD_QUEUED && job->id == record->value[F_ID] &&
	       job->ring == record->value[F_RING] &&
	       job->entity == map_get(&state->entity_map, record->value[F_ENTITY], 0);
}

static void decode_run(struct decoder *decoder, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u32 index = map_get(&state->by_address, record->value[F_POINTER], 0);
	struct fence_id queued;
	struct old_job *job;

	if (index != NONE && old_job_matches(state, &state->jobs.at[index], record))
		old_job_leave_queue(state, index, record);
	else
		index = old_job_new(decoder, record);

	job = &state->jobs.at[index];
	job->seen = record->time;
	queued.context = map_get(&state->other_contexts, job->ring, job->id);
	queued.seqno = map_get(&state->other_seqnos, job->ring, job->id);
	if (queued.context != NONE)
		old_job_name(state, job, queued, record);
	old_note_thread(decoder, job, record);
	old_send(decoder, record->type, job->fence, record);
	old_expect(decoder, EXPECT_RUN, index, record, false);
}

static void decode_done(struct decoder *decoder, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u32 index = map_get(&state->by_address, record->value[F_POINTER], 0);
	struct old_job *job = vec_get(&state->jobs, index);

	/* A later job may have this address by now, so only the signal can say which job ended. */
	if (!job || job->stage == OLD_DONE || old_job_maybe_lost(decoder, job) ||
	    (decoder->maybe_edited && state->has_signals)) {
		old_expect(decoder, EXPECT_DONE, index, record, true);
		return;
	}

	old_job_leave_queue(state, index, NULL);
	job->stage = OLD_DONE;
	job->seen = record->time;
	old_send(decoder, record->type, job->fence, record);
	old_expect(decoder, EXPECT_DONE, index, record, false);
}

static void old_signal_after_done(struct decoder *decoder, struct old_expectation *expected,
				  const struct record *signal)
{
	struct old_job *job = old_job_find(old_state(decoder), expected->job);
	struct event event;

	expected->active = false;
	if (!expected->reserved) {
		if (job)
			old_job_name(old_state(decoder), job, record_fence(signal), signal);
		return;
	}
	/* If the job at that address has no name, this may be its end or another's. */
	if (job && !old_job_named(job) && job->stage != OLD_DONE) {
		event_queue_fill(&decoder->queue, expected->slot, NULL);
		return;
	}
	if (job && job->stage == OLD_RUN)
		job->stage = OLD_DONE;
	/* The signal names the job's finished fence. */
	job_event_init(decoder, &event, EVENT_JOB_DONE, signal);
	event_queue_fill(&decoder->queue, expected->slot, &event);
}

/* Gives @fence to the job that the thread of @record has just run. */
static void old_name_after_run(struct decoder *decoder, const struct record *record,
			       struct fence_id fence)
{
	struct old_state *state = old_state(decoder);
	struct old_expectation *expected = old_expectation(state, EXPECT_RUN, record);
	struct old_job *job = expected ? old_job_find(state, expected->job) : NULL;

	if (!job || job->ring != record_get(record, F_RING) || record->context != CONTEXT_TASK)
		return;
	expected->active = false;
	/* The thread may have run other jobs on a CPU whose events are missing. */
	if (old_job_maybe_lost(decoder, job) && expected->cpu != record->cpu)
		return;
	old_job_name(state, job, fence, record);
}

static void old_other(struct decoder *decoder, enum event_type type, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u64 ring = record_get(record, F_RING), id = record_get(record, F_ID);

	if (type == EVENT_JOB_RUN)
		old_name_after_run(decoder, record, record_fence(record));
	if (type != EVENT_JOB_QUEUE || !id || decoder->tracepoints.job_types & BIT(type))
		return;
	map_set(&state->other_contexts, ring, id, record->value[F_CONTEXT]);
	map_set(&state->other_seqnos, ring, id, record->value[F_SEQNO]);
}

static void old_signal(struct decoder *decoder, const struct record *record)
{
	const char *driver = names_get(decoder->source->names, record->value[F_DRIVER]);
	struct fence_id fence = record_fence(record);
	struct old_state *state = old_state(decoder);
	struct old_expectation *expected;

	if (!driver || strcmp(driver, "drm_sched"))
		return;
	state->has_signals = true;
	expected = old_expectation(state, EXPECT_DONE, record);
	if (expected && expected->pid == record->pid && expected->context == record->context) {
		old_signal_after_done(decoder, expected, record);
	} else if (map_get(&state->finished_contexts, fence.context, 0) == NONE) {
		/* This is a scheduled fence. The job's finished fence has the next context. */
		fence.context = (fence.context + 1) & ~FENCE_UNNAMED;
		old_name_after_run(decoder, record, fence);
	}
}

/* An expected signal may be among the lost events, so this cancels every expectation. */
static void old_lost(struct decoder *decoder)
{
	old_state(decoder)->losses++;
}

static void old_finish(struct decoder *decoder)
{
	const struct old_state *state = old_state(decoder);
	u64 dropped = state->waits_dropped + state->waits.len;

	if (dropped)
		diag_warn(decoder->source->diag,
			  "%s names waiting jobs only by ring and id, which two GPUs can share, so some dependencies (%llu) are left out; gpuline.ko names jobs in full",
			  decoder->source->path, (unsigned long long)dropped);
}

static void old_release(void *context)
{
	struct old_state *state = context;

	vec_free(&state->jobs);
	vec_free(&state->entities);
	vec_free(&state->waits);
	vec_free(&state->expectations);
	map_free(&state->by_address);
	map_free(&state->by_id);
	map_free(&state->entity_map);
	map_free(&state->expectation_map);
	map_free(&state->finished_contexts);
	map_free(&state->other_contexts);
	map_free(&state->other_seqnos);
}

#define JOB_LAYOUT									\
	.fields = {									\
		[F_ENTITY] = "entity", [F_ID] = "id", [F_POINTER] = "fence",		\
		[F_RING] = "name",							\
	},										\
	.patterns = { "entity={entity}, id={id}, fence={fence}, ring={name}, job count:" }

static void decode_wait(struct decoder *decoder, const struct record *record)
{
	old_add_wait(old_state(decoder), record);
}

static const struct tracepoint tracepoints[] = {
	{ "gpu_scheduler", "drm_sched_job", decode_queue, EVENT_JOB_QUEUE, JOB_LAYOUT },
	{ "gpu_scheduler", "drm_run_job", decode_run, EVENT_JOB_RUN, JOB_LAYOUT },
	{
		"gpu_scheduler", "drm_sched_job_wait_dep", decode_wait, EVENT_JOB_DEP,
		.shows = SHOWS_DEPS,
		.fields = {
			[F_RING] = "name", [F_ID] = "id", [F_POINTER] = "fence",
			[F_OTHER_CONTEXT] = "ctx", [F_OTHER_SEQNO] = "seqno",
		},
		.patterns = {
			"job ring={name}, id={id}, depends fence={fence}, context={ctx}, seq={seqno}",
		},
	}, {
		"gpu_scheduler", "drm_sched_process_job", decode_done, EVENT_JOB_DONE,
		.fields = { [F_POINTER] = "fence" },
		.patterns = { "fence={fence} signaled" },
	},
	{}
};

const struct dialect dialect_sched_old = {
	.key = "drm_sched_old",
	.title = "the scheduler's own events (before Linux 6.17)",
	.lacks = "devices, errors, hangs, priorities, and what is inside a fence array or chain",
	.advice = ADVICE_MODULE,
	.family = FAMILY_JOBS,
	.tracepoints = tracepoints,
	.state_size = sizeof(struct old_state),
	.if_bad_field = "before Linux 5.19 it is a pointer, so use the text of 'trace-cmd report'",
	.signal = old_signal,
	.other = old_other,
	.unchosen = old_unchosen,
	.lost = old_lost,
	.finish = old_finish,
	.release = old_release,
};
