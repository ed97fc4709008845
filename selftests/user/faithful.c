// SPDX-License-Identifier: GPL-2.0
#include "user/faithful.h"

static const char *differs(const struct job *job, const char *what)
{
	static char text[128];

	snprintf(text, sizeof(text), "job %s: %s", fence_text(job->fence).text, what);
	return text;
}

static bool names_job(struct fence_id id, const struct gen_job *truth)
{
	return id.context == truth->context && id.seqno == truth->seqno;
}

/* A job with a placeholder fence is identified by its ring and its times. */
static bool is_job(const struct model *model, const struct job *job, const struct gen_job *truth)
{
	u32 ring = job_ring(model, job);

	if (!(job->fence.context & FENCE_UNNAMED))
		return names_job(job->fence, truth);
	if (time_known(job->queued))
		return job->queued == truth->queued;
	return job->run == truth->run && ring != NONE &&
	       !strcmp(model_name(model, model->rings.at[ring].name), gen_ring(truth->ring)) &&
	       (!time_known(job->done) || job->done == truth->done);
}

static bool agrees(s64 time, s64 truth, bool full)
{
	return time == truth || (!full && !time_known(time));
}

static const char *check_deps(const struct model *model, const struct job *job,
			      const struct gen *gen, const struct gen_job *truth, bool full)
{
	u32 count = 0;

	job_for_each_dep(dep, model, job) {
		bool found = false;

		for (u32 i = 0; i < truth->dep_count; i++)
			found |= names_job(dep_fence(model, dep), &gen->jobs[truth->deps[i]]);
		if (!found)
			return "a dependency that it never had";
		count++;
	}
	return full && model->info->shows & SHOWS_DEPS && count != truth->dep_count ?
		"a dependency is missing" : NULL;
}

static s64 true_start(const struct gen *gen, const struct gen_job *truth)
{
	for (const struct gen_job *before = truth; before-- > gen->jobs;)
		if (before->ring == truth->ring)
			return max(truth->run, before->done);
	return truth->run;
}

static const char *check_ring(const struct model *model, const struct job *job,
			      const struct gen_job *truth, bool full)
{
	u32 ring = job_ring(model, job);
	const char *dev = ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev);

	if (ring == NONE)
		return full ? "no ring" : NULL;
	if (strcmp(model_name(model, model->rings.at[ring].name) ?: "", gen_ring(truth->ring)))
		return "wrong ring";
	if (dev ? strcmp(dev, gen_dev(truth->ring)) : full && model->info->shows & SHOWS_DEVICES)
		return "wrong device";
	return NULL;
}

static const char *check_job(const struct model *model, const struct job *job,
			     const struct gen *gen, const struct gen_job *truth, bool full)
{
	s32 pid = task_pid(model, job->task);

	if (!agrees(job->queued, truth->queued, full) || !agrees(job->run, truth->run, full) ||
	    !agrees(job->done, truth->done, full))
		return "wrong or missing time";
	if (!agrees(job->start, true_start(gen, truth), full && model->info->shows & SHOWS_DEVICES))
		return "wrong or missing start";
	if (job->flags & JOB_OPEN && truth->done < model->end)
		return "called unfinished, but had ended";
	if (job->flags & JOB_NEVER_RAN)
		return "called killed";
	if (job->flags & JOB_HAS_ERROR ? job->error != truth->error :
					 full && model->info->shows & SHOWS_ERRORS)
		return "wrong or missing error";
	if (pid != truth->pid && (full || pid != PID_UNKNOWN))
		return "wrong pid";
	if (full && strcmp(task_comm(model, job->task) ?: "", gen_comm(gen, pid)))
		return "wrong name of its task";
	return check_ring(model, job, truth, full) ?: check_deps(model, job, gen, truth, full);
}

static const char *faithful(const struct loaded *loaded, const struct gen *gen, bool full)
{
	bool *taken = xcalloc(gen->config.jobs + 1, sizeof(*taken));
	const char *problem = NULL;

	vec_for_each(job, &loaded->model->jobs) {
		u32 i = 0;

		while (i < gen->config.jobs &&
		       (taken[i] || !is_job(loaded->model, job, &gen->jobs[i])))
			i++;
		taken[i] = true;
		problem = i == gen->config.jobs ? "there is no such job, or it is there twice" :
			  check_job(loaded->model, job, gen, &gen->jobs[i], full);
		if (problem) {
			problem = differs(job, problem);
			break;
		}
	}
	free(taken);
	return problem;
}

const char *faithful_in_part(const struct loaded *loaded, const struct gen *gen)
{
	return loaded->info ? faithful(loaded, gen, false) : NULL;
}

const char *faithful_in_full(const struct loaded *loaded, const struct gen *gen)
{
	if (!loaded->info)
		return loaded->diag.error;
	if (loaded->diag.warnings.len)
		return loaded->diag.warnings.at[0];
	if (loaded->model->jobs.len != gen->config.jobs)
		return "wrong number of jobs";
	return faithful(loaded, gen, true);
}
