// SPDX-License-Identifier: GPL-2.0
/*
 * drm_sched_job_wait_dep names its job by ring name and id, which two GPUs can share. Such jobs
 * are called twins here. A dependency is assigned to one twin only when the other is ruled out,
 * which may not happen until one of them runs.
 */
#include "input/dialects/sched_old.h"

/* These limit the twins that are searched and the dependencies that are still unassigned. */
#define TWINS_MAX	64
#define WAITS_MAX	256
/* For this long after a gap, a job whose queue event was lost in it may still be queued. */
#define DOUBT_NS	NSEC_PER_SEC

void old_job_name(struct old_state *state, struct old_job *job, struct fence_id fence,
		  const struct record *record)
{
	u64 *context = &state->entities.at[job->entity].context;

	if (old_job_named(job))
		return;
	/* An entity's address is reused too, so its context can change. */
	if (old_job_maybe_lost(state->decoder, job) && *context && *context != fence.context)
		return;

	decoder_emit(state->decoder, EVENT_JOB_NAMED, record, named, job->fence, fence);
	job->fence = fence;
	*context = fence.context;
	map_set(&state->finished_contexts, fence.context, 0, 0);
}

bool old_is_ring_thread(const struct old_state *state, const struct record *record, u32 ring)
{
	const struct known_task *known = decoder_find_task(state->decoder, record->pid);
	const char *comm = names_get(state->decoder->source->names, known ? known->task.comm : 0);
	const char *name = names_get(state->decoder->source->names, ring);

	if (!comm || !name)
		return false;
	return !strncmp(comm, name, strlen(comm) == SHORT_COMM_LEN ? SHORT_COMM_LEN : COMM_LEN);
}

void old_job_enter_queue(struct old_state *state, u32 index)
{
	struct old_job *job = &state->jobs.at[index];
	struct old_entity *entity = &state->entities.at[job->entity];
	struct old_job *previous = old_job_find(state, entity->last);

	job->stage = OLD_QUEUED;
	if (previous && previous->stage == OLD_QUEUED) {
		previous->next = index;
		job->behind = true;
	}
	entity->last = (struct old_ref){ index, job->serial };

	job->twin = map_get(&state->by_id, job->ring, job->id);
	map_set(&state->by_id, job->ring, job->id, index);
}

static void send_dep(struct old_state *state, const struct old_job *job, struct fence_id on,
		     const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_JOB_DEP, record);
	event.dep = (struct event_dep){ job->fence, on };
	dep_name_job(&event.dep, &state->finished_contexts);
	decoder_send(state->decoder, &event);
}

enum dep_match { MATCH_NO, MATCH_UNKNOWN, MATCH_YES };

/* Decides whether an unassigned dependency belongs to @job, which has just run. */
static enum dep_match wait_judge(const struct old_state *state, const struct old_wait *wait,
				 const struct old_job *job, const struct record *run)
{
	const struct old_job *target = old_job_find(state, wait->target);
	bool no_gap = wait->time > state->decoder->maybe_lost_until;

	if (old_is_ring_thread(state, run, job->ring))
		return run->pid == wait->pid ? MATCH_YES : MATCH_NO;
	/* A worker that finds the dependency already signalled goes on with the same job. */
	if (wait->was_met && wait->last_of_thread && run->pid == wait->pid &&
	    (no_gap || (run->cpu == wait->cpu && wait->losses == state->losses)))
		return MATCH_YES;
	if (!no_gap)
		return MATCH_UNKNOWN;
	/* No job runs before what it depends on is done or, on the same ring, has run. */
	if (target && (target->stage == OLD_QUEUED ||
		       (target->stage == OLD_RUN && target->ring != job->ring)))
		return MATCH_NO;
	return MATCH_UNKNOWN;
}

/* Job @index has left the queue. If it is one of the two in @wait, this assigns or drops that. */
static bool wait_settle(struct old_state *state, struct old_wait *wait, u32 index,
			const struct record *run)
{
	enum dep_match match;

	if (wait->jobs[0] != index && wait->jobs[1] != index) {
		wait->last_of_thread &= !run || run->pid != wait->pid;
		return false;
	}
	match = run ? wait_judge(state, wait, &state->jobs.at[index], run) : MATCH_UNKNOWN;
	if (match == MATCH_NO)
		index = wait->jobs[wait->jobs[0] == index];
	if (match == MATCH_UNKNOWN)
		state->waits_dropped++;
	else if (index != NONE)
		send_dep(state, &state->jobs.at[index], wait->on, run);
	return true;
}

/* Twins are listed newest first. One beyond TWINS_MAX stays in the list, and searches skip it. */
static void twins_remove(struct old_state *state, u32 index)
{
	const struct old_job *job = &state->jobs.at[index];
	u32 at = map_get(&state->by_id, job->ring, job->id);

	if (at == index) {
		if (job->twin != NONE)
			map_set(&state->by_id, job->ring, job->id, job->twin);
		else
			map_remove(&state->by_id, job->ring, job->id);
		return;
	}
	for (u32 steps = 0; at != NONE && steps < TWINS_MAX; steps++) {
		if (state->jobs.at[at].twin == index) {
			state->jobs.at[at].twin = job->twin;
			break;
		}
		at = state->jobs.at[at].twin;
	}
}

void old_job_leave_queue(struct old_state *state, u32 index, const struct record *run)
{
	struct old_job *job = &state->jobs.at[index];

	if (job->stage != OLD_QUEUED)
		return;
	job->stage = OLD_RUN;
	if (job->next != NONE && state->jobs.at[job->next].entity == job->entity)
		state->jobs.at[job->next].behind = false;
	twins_remove(state, index);
	vec_filter(wait, &state->waits, !wait_settle(state, wait, index, run));
}

/* A scheduler checks only the oldest job of each of its entities, and no job waits for itself. */
static bool job_could_wait(const struct old_state *state, const struct old_job *job,
			   const struct old_job *target, const struct record *record)
{
	s32 thread = state->entities.at[job->entity].thread;

	if (job == target || (thread && thread != record->pid))
		return false;
	return !job->behind || old_job_maybe_lost(state->decoder, job);
}

/* Counts the jobs that the record could be about, and stores the first two in @wait. */
static u32 wait_find_jobs(const struct old_state *state, struct old_wait *wait,
			  const struct record *record)
{
	u32 at = map_get(&state->by_id, record->value[F_RING], record->value[F_ID]), count = 0;

	for (u32 steps = 0; at != NONE; at = state->jobs.at[at].twin) {
		const struct old_job *job = &state->jobs.at[at];

		if (++steps > TWINS_MAX)
			return TWINS_MAX;
		if (job->stage != OLD_QUEUED || job->id != record->value[F_ID] ||
		    job->ring != record->value[F_RING])
			continue;
		/* Even without a twin, the record may be about a job with no queue event. */
		if (decoder_name_info(state->decoder, job->ring)->ambiguous &&
		    !job_could_wait(state, job, old_job_find(state, wait->target), record))
			continue;
		if (count < ARRAY_SIZE(wait->jobs))
			wait->jobs[count] = at;
		count++;
	}
	return count;
}

/* Returns true if the only matching job may have a twin whose queue event was lost. */
static bool job_may_have_twin(const struct old_state *state, const struct old_job *job,
			      const struct record *record)
{
	if (!time_known(state->decoder->maybe_lost_until) ||
	    state->entities.at[job->entity].thread == record->pid)
		return false;
	return old_job_maybe_lost(state->decoder, job) ||
	       (decoder_name_info(state->decoder, job->ring)->ambiguous &&
		record->time - DOUBT_NS <= state->decoder->maybe_lost_until);
}

/* If a known job has the dependency's fence address, the record names that job's real fence. */
static void wait_find_target(struct old_state *state, struct old_wait *wait,
			     const struct record *record)
{
	u32 index = map_get(&state->by_address, record->value[F_POINTER], 0);
	struct old_job *job = vec_get(&state->jobs, index);

	if (job && !old_job_maybe_lost(state->decoder, job))
		old_job_name(state, job, wait->on, record);
	if (job && job->fence.context == wait->on.context && job->fence.seqno == wait->on.seqno) {
		wait->target = (struct old_ref){ index, job->serial };
		wait->was_met = job->stage == OLD_DONE;
	}
}

void old_add_wait(struct old_state *state, const struct record *record)
{
	struct old_wait wait = {
		.on = record_other_fence(record),
		.time = record->time,
		.jobs = { NONE, NONE },
		.pid = record->pid,
		.cpu = record->cpu,
		.losses = state->losses,
		.last_of_thread = true,
	};
	u32 count;

	wait_find_target(state, &wait, record);
	count = wait_find_jobs(state, &wait, record);
	vec_for_each(open, &state->waits)
		open->last_of_thread &= open->pid != wait.pid || wait.was_met;
	if (!count)
		return;
	if (count == 1 && !job_may_have_twin(state, &state->jobs.at[wait.jobs[0]], record))
		send_dep(state, &state->jobs.at[wait.jobs[0]], wait.on, record);
	else if (count > ARRAY_SIZE(wait.jobs) || state->waits.len == WAITS_MAX)
		state->waits_dropped++;
	else
		vec_push(&state->waits, wait);
}
