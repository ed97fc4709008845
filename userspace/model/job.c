// SPDX-License-Identifier: GPL-2.0
/* The state and the times of one job in a finalized model. */
#include "model/model.h"

enum job_state job_state(const struct job *job)
{
	if (job->flags & JOB_HUNG)
		return JOB_STATE_HUNG;
	if (job->flags & JOB_MAY_HAVE_RUN)
		return JOB_STATE_UNFINISHED;
	if (job->flags & JOB_OPEN)
		return job->flags & JOB_RAN ? JOB_STATE_RUNNING : JOB_STATE_WAITING;
	if (!time_known(job->done))
		return JOB_STATE_UNKNOWN;
	if (job->flags & JOB_NEVER_RAN)
		return JOB_STATE_KILLED;
	return job->error || job->flags & JOB_DROPPED ? JOB_STATE_FAILED : JOB_STATE_DONE;
}

const char *const job_state_names[JOB_STATES] = {
	[JOB_STATE_DONE] = "done",
	[JOB_STATE_FAILED] = "failed",
	[JOB_STATE_KILLED] = "killed",
	[JOB_STATE_HUNG] = "hung",
	[JOB_STATE_WAITING] = "waiting",
	[JOB_STATE_RUNNING] = "running",
	[JOB_STATE_UNFINISHED] = "unfinished",
	[JOB_STATE_UNKNOWN] = "unknown",
};

const char *const job_phase_names[JOB_PHASES] = {
	[PHASE_DEPENDENCY] = "dependency",
	[PHASE_SCHEDULER] = "scheduler",
	[PHASE_HW_QUEUE] = "hw_queue",
	[PHASE_EXECUTION] = "execution",
	[PHASE_DEVICE] = "device",
	[PHASE_WAIT] = "wait",
	[PHASE_LATENCY] = "latency",
};

s64 job_last_seen(const struct model *model, const struct job *job)
{
	if (job->flags & JOB_OPEN)
		return model->end;
	return max(job->done, max(job->run, job->seen));
}

bool job_is_stuck(const struct model *model, const struct job *job)
{
	return job->flags & JOB_OPEN && model->end - job->seen >= JOB_STUCK_NS;
}

bool job_context_is_stalled(const struct model *model, const struct job *job)
{
	return job->context_prev != NONE && job_still_queued(&model->jobs.at[job->context_prev]);
}

bool job_lists_deps(const struct model *model, const struct job *job)
{
	return model->info->shows & SHOWS_DEPS && !(job->flags & (JOB_NO_DEPS | JOB_DEPS_CUT));
}

struct short_text fence_text(struct fence_id id)
{
	if (id.context & FENCE_UNNAMED)
		return short_phrase("?:%" PRIu64, id.seqno);
	return short_phrase("%" PRIu64 ":%" PRIu64, id.context, id.seqno);
}
