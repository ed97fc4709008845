// SPDX-License-Identifier: GPL-2.0
/*
 * drm_sched_job_wait_dep names its job by ring name and id, which two GPUs can share. A dependency
 * goes to a job only when the other is ruled out, which may not be until one of them runs.
 */
#include "input/dialects/sched_old.h"

/* How many queued jobs with one ring name and id are told apart, and how many waits are open. */
#define TWINS_MAX	64
#define WAITS_MAX	256
/* How long after a gap a job whose queueing was lost in it is taken to be still waiting. */
#define DOUBT_NS	NSEC_PER_SEC

int old_job_enter_queue(struct old_state *state, u32 index)
{
	struct old_job *job = &state->jobs.at[index], *previous;
	struct old_entity *entity = &state->entities.at[job->entity];

	job->stage = OLD_QUEUED;
	previous = &state->jobs.at[entity->last_job];
	if (previous->serial == entity->last_serial && previous->stage == OLD_QUEUED) {
		previous->next = index;
		job->behind = true;
	}
	entity->last_job = index;
	entity->last_serial = job->serial;

	job->twin = map_get(&state->by_id, job->ring, job->id);
	return map_set(&state->by_id, job->ring, job->id, index);
}

static int send_dep(struct decoder *decoder, const struct old_job *job, struct fence_id on,
		    const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_JOB_DEP, record);
	event.dep = (struct event_dep){ job->fence, on };
	dep_name_job(&event.dep, &old_state(decoder)->finished_contexts);
	return decoder_send(decoder, &event);
}

/* The job whose fence the wait is for, unless its address has been reused since. */
static const struct old_job *wait_target(const struct old_state *state, const struct old_wait *wait)
{
	const struct old_job *job = wait->target == NONE ? NULL : &state->jobs.at[wait->target];

	return job && job->serial == wait->target_serial ? job : NULL;
}

enum dep_match { NOT_ITS, MAYBE_ITS, ITS };

/* Whether an open wait belongs to @job, which has just run. */
static enum dep_match wait_judge(const struct decoder *decoder, const struct old_wait *wait,
				 const struct old_job *job, const struct record *run)
{
	const struct old_job *target = wait_target(old_state(decoder), wait);
	bool sure = wait->time > decoder->maybe_lost_until;

	if (old_is_ring_thread(decoder, run, job->ring))
		return run->pid == wait->pid ? ITS : NOT_ITS;
	/* A worker that meets a signalled fence carries on with the same job. */
	if (wait->was_met && wait->last_of_thread && run->pid == wait->pid &&
	    (sure || (run->cpu == wait->cpu && wait->losses == old_state(decoder)->losses)))
		return ITS;
	if (!sure)
		return MAYBE_ITS;
	/* No job runs before what it depends on is done or, on the same ring, has run. */
	if (target && (target->stage == OLD_QUEUED ||
		       (target->stage == OLD_RUN && target->ring != job->ring)))
		return NOT_ITS;
	return MAYBE_ITS;
}

/* Settles the wait if job @index is one of its two, and says so in @done. */
static int wait_rule_on(struct decoder *decoder, struct old_wait *wait, u32 index,
			const struct record *run, bool *done)
{
	struct old_state *state = old_state(decoder);
	enum dep_match verdict;

	*done = wait->jobs[0] == index || wait->jobs[1] == index;
	if (!*done) {
		wait->last_of_thread &= !run || run->pid != wait->pid;
		return 0;
	}
	verdict = run ? wait_judge(decoder, wait, &state->jobs.at[index], run) : MAYBE_ITS;
	if (verdict == MAYBE_ITS) {
		state->waits_dropped++;
		return 0;
	}
	if (verdict == NOT_ITS)
		index = wait->jobs[wait->jobs[0] == index];
	return index == NONE ? 0 : send_dep(decoder, &state->jobs.at[index], wait->on, run);
}

static int waits_rule_on(struct decoder *decoder, u32 index, const struct record *run)
{
	struct old_state *state = old_state(decoder);
	u32 kept = 0;
	int err = 0;

	vec_for_each(wait, &state->waits) {
		bool done;

		err = err ?: wait_rule_on(decoder, wait, index, run, &done);
		if (!err && !done)
			state->waits.at[kept++] = *wait;
	}
	state->waits.len = kept;
	return err;
}

/* Twins are listed newest first. One too far down to be found stays, and is skipped when met. */
static int twins_remove(struct old_state *state, u32 index)
{
	const struct old_job *job = &state->jobs.at[index];
	u32 at = map_get(&state->by_id, job->ring, job->id);

	if (at == index && job->twin != NONE)
		return map_set(&state->by_id, job->ring, job->id, job->twin);
	if (at == index) {
		map_remove(&state->by_id, job->ring, job->id);
		return 0;
	}
	for (u32 steps = 0; at != NONE && steps < TWINS_MAX; steps++) {
		if (state->jobs.at[at].twin == index) {
			state->jobs.at[at].twin = job->twin;
			break;
		}
		at = state->jobs.at[at].twin;
	}
	return 0;
}

int old_job_leave_queue(struct decoder *decoder, u32 index, const struct record *run)
{
	struct old_state *state = old_state(decoder);
	struct old_job *job = &state->jobs.at[index];

	if (job->stage != OLD_QUEUED)
		return 0;
	job->stage = OLD_RUN;
	if (job->next != NONE && state->jobs.at[job->next].entity == job->entity)
		state->jobs.at[job->next].behind = false;
	return twins_remove(state, index) ?: waits_rule_on(decoder, index, run);
}

/* Only the oldest job of an entity is examined, by its own scheduler, and not for itself. */
static bool job_could_wait(const struct decoder *decoder, const struct old_job *job,
			   const struct old_job *target, const struct record *record)
{
	s32 thread = old_state(decoder)->entities.at[job->entity].thread;

	if (job == target || (thread && thread != record->pid))
		return false;
	return !job->behind || old_job_maybe_lost(decoder, job);
}

/* Leaves the first two jobs that the record may be about in @wait, and returns how many. */
static u32 wait_find_jobs(const struct decoder *decoder, struct old_wait *wait,
			  const struct record *record)
{
	const struct old_state *state = old_state(decoder);
	u32 at = map_get(&state->by_id, record->value[F_RING], record->value[F_ID]), count = 0;

	for (u32 steps = 0; at != NONE; at = state->jobs.at[at].twin) {
		const struct old_job *job = &state->jobs.at[at];

		if (++steps > TWINS_MAX)
			return TWINS_MAX;
		if (job->stage != OLD_QUEUED || job->id != record->value[F_ID] ||
		    job->ring != record->value[F_RING])
			continue;
		/* Even without a twin, the job meant may be one whose queueing the trace lacks. */
		if (decoder->rings.facts.at[job->ring].ambiguous &&
		    !job_could_wait(decoder, job, wait_target(state, wait), record))
			continue;
		if (count < ARRAY_SIZE(wait->jobs))
			wait->jobs[count] = at;
		count++;
	}
	return count;
}

/* Whether the one job that fits may have a twin whose queueing was lost. */
static bool job_may_have_twin(const struct decoder *decoder, const struct old_job *job,
			      const struct record *record)
{
	if (!time_known(decoder->maybe_lost_until) ||
	    old_state(decoder)->entities.at[job->entity].thread == record->pid)
		return false;
	return old_job_maybe_lost(decoder, job) ||
	       (decoder->rings.facts.at[job->ring].ambiguous &&
		record->time - DOUBT_NS <= decoder->maybe_lost_until);
}

/* The fence's address may be a known job's, whose name it then gives. */
static int wait_find_target(struct decoder *decoder, struct old_wait *wait,
			    const struct record *record)
{
	struct old_state *state = old_state(decoder);
	u32 index = map_get(&state->by_address, record->value[F_POINTER], 0);
	struct old_job *job = index == NONE ? NULL : &state->jobs.at[index];
	int err = 0;

	if (job && !old_job_maybe_lost(decoder, job))
		err = old_job_name(decoder, job, wait->on, record);
	if (job && job->fence.context == wait->on.context && job->fence.seqno == wait->on.seqno) {
		wait->target = index;
		wait->target_serial = job->serial;
		wait->was_met = job->stage == OLD_DONE;
	}
	return err;
}

int old_decode_wait(struct decoder *decoder, const struct record *record)
{
	struct old_state *state = old_state(decoder);
	struct old_wait wait = {
		.on = record_fence(record, F_OTHER_CONTEXT),
		.time = record->time,
		.jobs = { NONE, NONE },
		.pid = record->pid,
		.cpu = record->cpu,
		.losses = state->losses,
		.target = NONE,
		.last_of_thread = true,
	};
	int err = wait_find_target(decoder, &wait, record);
	u32 count = wait_find_jobs(decoder, &wait, record);

	vec_for_each(open, &state->waits)
		open->last_of_thread &= open->pid != wait.pid || wait.was_met;
	if (err || !count)
		return err;
	if (count == 1 && !job_may_have_twin(decoder, &state->jobs.at[wait.jobs[0]], record))
		return send_dep(decoder, &state->jobs.at[wait.jobs[0]], wait.on, record);
	if (count > ARRAY_SIZE(wait.jobs) || state->waits.len == WAITS_MAX) {
		state->waits_dropped++;
		return 0;
	}
	if (!vec_add(&state->waits))
		return -ENOMEM;
	state->waits.at[state->waits.len - 1] = wait;
	return 0;
}
