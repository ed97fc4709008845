// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "output/common/phrase.h"

struct phrase phrase(const char *fmt, ...)
{
	struct phrase out;
	va_list args;

	va_start(args, fmt);
	vsnprintf(out.text, sizeof(out.text), fmt, args);
	va_end(args);
	return out;
}

struct phrase phrase_quoted(const char *word)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:/@%=";
	struct phrase out = { "" };

	if (*word && !word[strspn(word, plain)])
		return phrase("%s", word);
	for (const char *quote; (quote = strchr(word, '\'')); word = quote + 1)
		out = phrase("%s%.*s'\\''", out.text, (int)(quote - word), word);
	return phrase("'%s%s'", out.text, word);
}

static struct phrase name_option(const char *option, const char *value)
{
	return phrase_if(value, " --%s %s", option, phrase_quoted(value).text);
}

static struct phrase time_option(const char *option, s64 ns, s64 unset)
{
	return phrase_if(ns != unset, " --%s %s", option, ns % NSEC_PER_USEC ?
			 phrase("%" PRId64 "ns", ns).text : units_seconds(ns).text);
}

struct phrase phrase_arguments(const char *path, const struct filter *filter)
{
	struct phrase pid = phrase("%d", filter->pid);

	return phrase("%s%s%s%s%s%s%s%s", name_option("dev", filter->dev).text,
		      name_option("ring", filter->ring).text,
		      name_option("comm", filter->comm).text,
		      name_option("pid", filter->pid == PID_UNKNOWN ? NULL : pid.text).text,
		      time_option("from", filter->from, 0).text,
		      time_option("to", filter->to, TIME_MAX).text, path ? " " : "",
		      path ? phrase_quoted(path).text : "");
}

struct phrase phrase_ring(const struct model *model, u32 ring)
{
	const char *dev = ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev);
	const char *name = ring == NONE ? NULL : model_name(model, model->rings.at[ring].name);

	return phrase("%.60s%s%.60s", dev ?: "", dev ? " " : "", name ?: "an unknown ring");
}

bool task_is_recorder(const struct model *model, u32 task)
{
	return !strcmp(task_comm(model, task) ?: "", "gpuline");
}

struct phrase phrase_task_name(const struct model *model, u32 task)
{
	const char *comm = task_comm(model, task);

	if (task == NONE)
		return phrase("an unknown task");
	if (!comm)
		return phrase("pid %d", task_pid(model, task));
	return phrase("%.60s (pid %d)", comm, task_pid(model, task));
}

struct phrase phrase_task(const struct model *model, u32 task)
{
	if (task_is_recorder(model, task))
		return phrase("gpuline's recorder (pid %d)", task_pid(model, task));
	return phrase_task_name(model, task);
}

struct phrase phrase_job_owner(const struct model *model, u32 job)
{
	const char *kind = job_kernel_kind(model, &model->jobs.at[job]);
	u32 client = job_client(model, &model->jobs.at[job]);
	struct phrase text = { "" };

	if (model->jobs.at[job].flags & JOB_KERNEL)
		text = kind ? phrase(" of the kernel (%s)", kind) : phrase(" of the kernel");
	if (client == NONE)
		return text;
	return phrase("%s %s %s", text.text, *text.text ? "for" : "of",
		      phrase_task(model, client).text);
}

struct phrase phrase_job_ring(const struct model *model, u32 job)
{
	u32 ring = job_ring(model, &model->jobs.at[job]);

	return phrase_if(ring != NONE, " on %s", phrase_ring(model, ring).text);
}

struct phrase phrase_job(const struct model *model, u32 job)
{
	if (job == NONE)
		return phrase("a job that the trace does not show");
	return phrase("job %s%s%s", fence_text(model->jobs.at[job].fence).text,
		      phrase_job_owner(model, job).text, phrase_job_ring(model, job).text);
}

struct phrase phrase_fence(const struct model *model, u32 index)
{
	const struct fence *fence;

	if (index == NONE)
		return phrase("a fence");
	fence = &model->fences.at[index];
	if (fence->job != NONE)
		return phrase_job(model, fence->job);
	if (!fence->driver)
		return phrase("fence %s", fence_text(fence->id).text);
	return phrase("fence %s (%.60s)", fence_text(fence->id).text,
		      model_name(model, fence->driver));
}

const char *const evidence_names[BY_NOTHING + 1] = {
	"lock_holder", "sample", "wakeup", "acquisition", "owner_pid",
};

struct phrase phrase_in(const struct model *model, u32 function)
{
	return phrase_if(function && function != NONE, " in %.100s", model_name(model, function));
}

struct phrase phrase_holder(const struct model *model, const struct lock_turn *turn)
{
	return phrase("held by %s%s", phrase_task(model, turn->task).text,
		      phrase_in(model, lock_frame(model, turn->stack, 0).function).text);
}

struct phrase phrase_lock(const struct model *model, const struct lock_wait *wait, s64 time,
			  bool mostly)
{
	struct lock_turn turn = lock_turn_at(model, wait, time);

	return phrase("%.60s%s%s", model_name(model, wait->name) ?: "a lock",
		      phrase_in(model, wait->caller.function).text,
		      phrase_if(lock_holder(&turn) != NONE, ", %s%s", mostly ? "mostly " : "",
				phrase_holder(model, &turn).text).text);
}

struct phrase phrase_link(const struct model *model, const struct blocker *blocker)
{
	switch (blocker->kind) {
	case BLOCKER_FENCE:
		return phrase("depends on %s", phrase_fence(model, blocker->fence).text);
	case BLOCKER_CONTEXT:
		return phrase("follows job %s in its context",
			      fence_text(blocker_fence(model, blocker)).text);
	case BLOCKER_RING:
		return phrase("is behind %s", phrase_job(model, blocker->job).text);
	default:
		return phrase("depends on %s", phrase_job(model, blocker->job).text);
	}
}

struct phrase phrase_blocker(const struct model *model, u32 index)
{
	const struct job *job = &model->jobs.at[index];
	struct blocker blocker = blocker_of(model, index);

	if (blocker.kind != BLOCKER_NONE)
		return phrase_link(model, &blocker);
	if (job->flags & JOB_MAY_HAVE_RUN)
		return phrase("is waiting or running: the trace does not show jobs run");
	if (job->flags & JOB_RAN)
		return phrase("%s on the hardware", job->flags & JOB_HUNG ? "hangs" : "is");
	return phrase(time_known(job->ready) ? "is ready, and waits for the scheduler" :
					      "waits for something that the trace does not show");
}
