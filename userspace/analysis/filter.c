// SPDX-License-Identifier: GPL-2.0
#include <fnmatch.h>

#include "analysis/filter.h"

/* Names such as "<...>" or "kworker/u8:2[gfx]" must also match themselves. */
static bool name_matches(const struct model *model, const char *pattern, u32 name)
{
	const char *text = model_name(model, name);

	return !pattern || (text && (!strcmp(pattern, text) || !fnmatch(pattern, text, 0)));
}

bool filter_is_all(const struct filter *filter)
{
	return !filter->dev && !filter->ring && !filter->comm && filter->pid == PID_UNKNOWN &&
	       !filter->from && filter->to == TIME_MAX && !filter->client;
}

s64 filter_from(const struct filter *filter, const struct model *model)
{
	return min(model->start + filter->from, model->end);
}

s64 filter_to(const struct filter *filter, const struct model *model)
{
	return min(model->start + filter->to, model->end);
}

bool filter_ring(const struct filter *filter, const struct model *model, u32 ring)
{
	if (ring == NONE)
		return !filter->dev && !filter->ring;
	return name_matches(model, filter->dev, model->rings.at[ring].dev) &&
	       name_matches(model, filter->ring, model->rings.at[ring].name);
}

bool filter_crtc(const struct filter *filter, const struct model *model, u32 crtc)
{
	return !filter->ring && name_matches(model, filter->dev, model->crtcs.at[crtc].dev);
}

bool filter_task(const struct filter *filter, const struct model *model, u32 index)
{
	const struct task *task = vec_get(&model->tasks, index);

	if (!task)
		return !filter->comm && !filter->client && filter->pid == PID_UNKNOWN;
	if (filter->client && strcmp(filter->client, task_comm(model, task->process) ?: "") != 0)
		return false;
	if (filter->pid != PID_UNKNOWN && filter->pid != task->pid && filter->pid != task->tgid)
		return false;
	return name_matches(model, filter->comm, task->comm) ||
	       name_matches(model, filter->comm, model->tasks.at[task->process].comm);
}

bool filter_span(const struct filter *filter, const struct model *model, s64 from, s64 to)
{
	return from <= model->start + filter->to && max(from, to) >= model->start + filter->from;
}

bool filter_job(const struct filter *filter, const struct model *model, const struct job *job)
{
	if (job->flags & JOB_PRUNED)
		return false;
	return filter_is_all(filter) ||
	       (filter_span(filter, model, job->seen, job_last_seen(model, job)) &&
		filter_ring(filter, model, job_ring(model, job)) &&
		filter_task(filter, model, job->task));
}
