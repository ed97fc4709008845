// SPDX-License-Identifier: GPL-2.0
/*
 * Drops old objects from a model. A finished job that something newer refers to stays, as
 * JOB_PRUNED, but loses its own references, so that no chain of jobs keeps everything alive.
 */
#include "model/prune.h"

static bool job_is_past(const struct model *model, u32 index, s64 time)
{
	const struct job *job = &model->jobs.at[index];

	return !(job->flags & JOB_OPEN) && job_last_seen(model, job) < time;
}

static void mark_jobs(struct model *model, struct survivors *alive, s64 time)
{
	for (u32 i = 0; i < model->jobs.len; i++) {
		struct job *job = &model->jobs.at[i];

		if (job_is_past(model, i, time)) {
			job->flags |= JOB_PRUNED;
			job->deps = NONE;
			job->last_dep = NONE;
			continue;
		}
		keep(alive->jobs, i);
		keep(alive->jobs, job->context_prev);
		keep(alive->jobs, job->ring_prev);
		if (job->sched != NONE)
			keep(alive->jobs, model->scheds.at[job->sched].last_done);
		deps_keep(model, alive, job->deps);
	}
	for (u32 i = 0; i < model->fences.len; i++)
		if (alive->fences[i] != NONE)
			keep(alive->jobs, model->fences.at[i].job);
	for (u32 i = 0; i < model->jobs.len; i++) {
		if (alive->jobs[i] == NONE)
			continue;
		keep(alive->contexts, model->jobs.at[i].context);
		keep(alive->scheds, model->jobs.at[i].sched);
	}
}

static void prune_timeouts(struct model *model, struct survivors *alive, s64 time)
{
	/* While its job lives, a timeout is the evidence that the job hung. */
	vec_filter(timeout, &model->timeouts, !time_known(timeout->to) || timeout->to >= time ||
		   (timeout->job != NONE && !job_is_past(model, timeout->job, time)));
	map_clear(&model->timeout_map);
	vec_for_each(timeout, &model->timeouts) {
		keep(alive->scheds, timeout->sched);
		keep(alive->jobs, timeout->job);
		if (!time_known(timeout->to))
			map_set(&model->timeout_map, model->scheds.at[timeout->sched].id, 0,
				timeout - model->timeouts.at);
	}
}

static void prune_fence_waits(struct model *model, struct survivors *alive, s64 time)
{
	u32 kept = 0;

	for (u32 i = 0; i < model->fence_waits.len; i++) {
		struct fence_wait *wait = &model->fence_waits.at[i];
		struct task *task = &model->tasks.at[wait->task];

		if (task->open_wait == i)
			task->open_wait = kept;
		else if (max(wait->from, wait->to) < time)
			continue;
		keep(alive->fences, wait->fence);
		model->fence_waits.at[kept++] = *wait;
	}
	model->fence_waits.len = kept;
}

/* Merges the old gaps into one, which must stay because an unfinished job may span it. */
static void prune_gaps(struct gaps *gaps, s64 time)
{
	u32 old = vec_count_until(&gaps->list, to, time);

	if (old < 2)
		return;
	gaps->list.at[old - 1].from = gaps->list.at[0].from;
	vec_drop(&gaps->list, 0, old - 1);
}

static void renumber_jobs(struct model *model, const struct survivors *alive)
{
	vec_for_each(job, &model->jobs) {
		job->context = moved(alive->contexts, job->context);
		job->sched = moved(alive->scheds, job->sched);
		job->deps = moved(alive->deps, job->deps);
		job->last_dep = moved(alive->deps, job->last_dep);
		job->context_prev = moved(alive->jobs, job->context_prev);
		job->ring_prev = moved(alive->jobs, job->ring_prev);
	}
	vec_for_each(dep, &model->deps) {
		dep->next = moved(alive->deps, dep->next);
		dep->target = moved(dep->flags & DEP_ON_FENCE ? alive->fences : alive->jobs,
				    dep->target);
	}
	vec_for_each(timeout, &model->timeouts) {
		timeout->sched = moved(alive->scheds, timeout->sched);
		timeout->job = moved(alive->jobs, timeout->job);
	}
	vec_for_each(wait, &model->fence_waits)
		wait->fence = moved(alive->fences, wait->fence);
	vec_filter(job, &model->runs, (*job = alive->jobs[*job]) != NONE);
	vec_filter(job, &model->completions, (*job = alive->jobs[*job]) != NONE);
	job_index_rebuild(model);
}

static void renumber_maps(struct model *model, const struct survivors *alive)
{
	vec_for_each(fence, &model->fences)
		fence->job = moved(alive->jobs, fence->job);
	vec_for_each(context, &model->contexts)
		context->last_job = moved(alive->jobs, context->last_job);
	vec_for_each(sched, &model->scheds) {
		sched->last_done = moved(alive->jobs, sched->last_done);
		sched->oldest_open = moved(alive->jobs, sched->oldest_open);
	}
	renumber_map(&model->fence_map, alive->fences);
	renumber_map(&model->context_map, alive->contexts);
	renumber_map(&model->sched_map, alive->scheds);
}

void model_prune(struct model *model, s64 time)
{
	size_t count = (size_t)model->jobs.len + model->deps.len + model->fences.len +
		       model->contexts.len + model->scheds.len + model->flips.len;
	struct survivors alive = { .jobs = survivors_new(count) };

	alive.deps = alive.jobs + model->jobs.len;
	alive.fences = alive.deps + model->deps.len;
	alive.contexts = alive.fences + model->fences.len;
	alive.scheds = alive.contexts + model->contexts.len;
	alive.flips = alive.scheds + model->scheds.len;

	/* A ring's only scheduler stays, or its return would look like a second one. */
	for (u32 i = 0; i < model->scheds.len; i++)
		if (model->rings.at[model->scheds.at[i].ring].scheds == 1)
			keep(alive.scheds, i);
	prune_timeouts(model, &alive, time);
	prune_fence_waits(model, &alive, time);
	cpus_prune(model, &alive, time);
	display_prune(model, &alive, time);
	mark_jobs(model, &alive, time);

	vec_slide(&model->jobs, alive.jobs);
	vec_slide(&model->deps, alive.deps);
	vec_slide(&model->fences, alive.fences);
	vec_slide(&model->contexts, alive.contexts);
	vec_slide(&model->scheds, alive.scheds);
	vec_slide(&model->flips, alive.flips);
	renumber_jobs(model, &alive);
	renumber_maps(model, &alive);
	cpus_renumber(model, &alive);
	display_renumber(model, &alive);

	markers_prune(model, time);
	for (int kind = 0; kind < GAP_KINDS; kind++)
		prune_gaps(&model->gaps[kind], time);
	vec_filter(gap, &model->suspensions.list, gap->to > time || model->focus);
	vec_drop(&model->locks.waits, 0, vec_count_until(&model->locks.waits, to, time - 1));
	for (int list = 0; list < TURN_LISTS; list++)
		vec_filter(turn, &model->locks.turns[list], turn->to >= time);
	model->pruned_until = max(model->pruned_until, time);
	free(alive.jobs);
}

#define vec_bytes(vec)	((u64)(vec)->len * sizeof(*(vec)->at))

u64 model_size(const struct model *model)
{
	u64 size = vec_bytes(&model->jobs) + vec_bytes(&model->deps) + vec_bytes(&model->fences) +
		   vec_bytes(&model->fence_waits) + vec_bytes(&model->markers) +
		   vec_bytes(&model->vblanks) + vec_bytes(&model->flips) +
		   vec_bytes(&model->locks.waits);

	for (int list = 0; list < TURN_LISTS; list++)
		size += vec_bytes(&model->locks.turns[list]);
	vec_for_each(task, &model->tasks)
		size += vec_bytes(&task->slices);
	vec_for_each(cpu, &model->cpus)
		size += vec_bytes(&cpu->switches);
	vec_for_each(counter, &model->counters)
		size += vec_bytes(&counter->samples);
	return size;
}
