// SPDX-License-Identifier: GPL-2.0
/* Both sched_old.c and sched_old_deps.c identify jobs with these functions. */
#include "input/dialects/sched_old.h"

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
