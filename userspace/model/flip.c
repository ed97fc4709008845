// SPDX-License-Identifier: GPL-2.0
/*
 * Page flips. gpuline's events say who asked for a flip and what it waited for. The kernel's
 * drm_vblank_event_delivered, the completion event, says when it took effect.
 */
#include "model/internal.h"

/* After this many completion events in a row have woken one process, a file counts as its own. */
#define MAX_VOTES	4

static struct flip *flip_new(struct model *model, u32 crtc, u64 file)
{
	u32 index = model->flips.len;

	vec_push(&model->flips, (struct flip){
		.queued = TIME_UNKNOWN, .shown = TIME_UNKNOWN, .ended = TIME_UNKNOWN, .file = file,
		.crtc = crtc, .task = NONE, .worker = NONE, .commit = index,
		.deps = NONE, .last_dep = NONE,
	});
	return &model->flips.at[index];
}

void flip_queued(struct model *model, const struct event *event)
{
	const struct event_flip *queued = &event->flip;
	u32 commit = map_get(&model->flip_map, queued->id, NONE);
	u32 crtc = crtc_by_device(model, event), index = model->flips.len;
	struct flip *flip;

	if (crtc == NONE)
		return;
	flip = flip_new(model, crtc, queued->file);
	flip->queued = event->time;
	flip->flags = queued->flags;
	flip->task = task_of_event(model, event);
	task_set_process(model, flip->task, queued->tgid);
	model->crtcs.at[crtc].pending = queued->flags & FLIP_NO_EVENT ? NONE : index;
	model->crtcs.at[crtc].file = queued->file;

	/* A commit lists its CRTCs by rising index. Ids start again when the module is reloaded. */
	if (commit != NONE && model->crtcs.at[model->flips.at[commit].crtc].number < queued->crtc)
		flip->commit = commit;
	else
		map_set(&model->flip_map, queued->id, NONE, index);
	map_set(&model->flip_map, queued->id, queued->crtc, index);
}

void flip_dep_add(struct model *model, const struct event *event)
{
	struct flip *flip = vec_get(&model->flips, map_get(&model->flip_map, event->flip.id, NONE));

	if (flip)
		dep_append(model, &flip->deps, &flip->last_dep, event->flip.dep,
			   (event->flip.flags & DEP_EVENT_FLAGS) | DEP_DECLARED);
}

void flip_ended(struct model *model, const struct event *event)
{
	u32 index = map_get(&model->flip_map, event->flip.id, event->flip.crtc);
	struct flip *flip = vec_get(&model->flips, index);

	if (!flip)
		return;
	map_remove(&model->flip_map, event->flip.id, event->flip.crtc);
	map_remove(&model->flip_map, event->flip.id, NONE);
	flip->ended = event->time;
	flip->worker = task_of_event(model, event);
	if (!time_known(flip->shown)) {
		flip->shown = event->time;
		flip->flags |= FLIP_SHOWN_BY_END;
	} else if (model->crtcs.at[flip->crtc].pending == index) {
		model->crtcs.at[flip->crtc].pending = NONE;
	}
}

static u64 vblank_key(const struct event_flip *event)
{
	return (u64)event->crtc << 32 | event->seq;
}

void vblank_requested(struct model *model, const struct event *event)
{
	u32 count = map_get(&model->vblank_request_map, event->flip.file, vblank_key(&event->flip));

	map_set(&model->vblank_request_map, event->flip.file, vblank_key(&event->flip),
		count == NONE ? 1 : count + 1);
}

/* DRM_IOCTL_WAIT_VBLANK gets the same completion event as a flip. */
static bool answers_vblank_request(struct model *model, const struct event_flip *event)
{
	u32 count = map_get(&model->vblank_request_map, event->file, vblank_key(event));

	if (count == 1)
		map_remove(&model->vblank_request_map, event->file, vblank_key(event));
	else if (count != NONE)
		map_set(&model->vblank_request_map, event->file, vblank_key(event), count - 1);
	return count != NONE;
}

/* A file belongs to one device. Only flips that have no file need the counters to choose. */
static struct crtc *crtc_awaiting(struct model *model, const struct event_flip *event)
{
	struct crtc *best = NULL;

	vec_for_each(crtc, &model->crtcs)
		if (crtc->number == event->crtc && crtc->pending != NONE &&
		    crtc->file == event->file &&
		    (!best || event->seq - crtc->seq < event->seq - best->seq))
			best = crtc;
	return best;
}

/* Adds a flip that is known only by its completion event. Returns NULL if it is no flip. */
static struct flip *flip_infer(struct model *model, const struct event *event)
{
	const struct event_flip *done = &event->flip;
	struct crtc *crtc;
	u32 index;

	/* The kernel's own commits, such as the console's or a cursor's, have no file. */
	if (!done->file)
		return NULL;
	index = crtc_by_counter(model, event, done->crtc, done->seq);
	crtc = vec_get(&model->crtcs, index);
	/* This file's flips have a flip_queue, so the event answers some other request. */
	if (!crtc || crtc->file == done->file)
		return NULL;
	return flip_new(model, index, done->file);
}

void flip_completed(struct model *model, const struct event *event)
{
	struct crtc *crtc;
	struct flip *flip;

	if (answers_vblank_request(model, &event->flip)) {
		cpu_note_signal(model, event, WAKE_VBLANK, NONE);
		return;
	}
	crtc = crtc_awaiting(model, &event->flip);
	flip = crtc ? &model->flips.at[crtc->pending] : flip_infer(model, event);
	if (!flip)
		return;

	/* DRM_IOCTL_CRTC_QUEUE_SEQUENCE has no event, so until the commit ends, the last counts. */
	flip->shown = event->time;
	flip->seq = event->flip.seq;
	flip->flags &= ~FLIP_SHOWN_BY_END;
	if (crtc) {
		crtc->seq = flip->seq;
		crtc->seq_time = event->time;
		if (time_known(flip->ended))
			crtc->pending = NONE;
	}
	cpu_note_signal(model, event, WAKE_FLIP, flip - model->flips.at);
}

struct file_owner {
	u32 task;
	u32 votes;
};

static void owner_vote(const struct model *model, struct file_owner *owner, u32 task)
{
	if (task == NONE)
		return;
	if (!owner->votes || model->tasks.at[task].process == model->tasks.at[owner->task].process)
		*owner = (struct file_owner){ task, min(owner->votes + 1, (u32)MAX_VOTES) };
	else
		owner->votes--;
}

/*
 * A completion event wakes nobody if its reader is busy, and an unrelated wake-up can follow it.
 * So an inferred flip goes to the process that most of the nearby events of its file woke.
 */
static void flips_find_owners(struct model *model, bool backwards)
{
	VEC(struct file_owner) owners = {};
	struct map files = {};

	for (u32 i = 0; i < model->flips.len; i++) {
		struct flip *flip = &model->flips.at[backwards ? model->flips.len - 1 - i : i];
		struct file_owner *owner;

		if (time_known(flip->queued))
			continue;
		owner = map_element(&files, flip->file, 0, &owners, (struct file_owner){ NONE });
		owner_vote(model, owner, flip->task);
		if (!backwards || flip->task == NONE)
			flip->task = owner->task;
	}
	vec_free(&owners);
	map_free(&files);
}

void flips_finalize(struct model *model)
{
	flips_find_owners(model, false);
	flips_find_owners(model, true);
}

/* Returns when the fence signalled, with the values of dep_met(). */
static s64 flip_dep_met(const struct model *model, const struct dep *dep)
{
	const struct job *job = vec_get(&model->jobs, dep_job(model, dep));

	if (dep->flags & DEP_SIGNALED)
		return 0;
	if (!job)
		return model->fences.at[dep->target].signaled;
	if (dep->flags & DEP_RUN_ONLY && time_known(job->run))
		return job->run;
	return job->flags & JOB_OPEN ? TIME_MAX : job->done;
}

struct flip_wait flip_last_wait(const struct model *model, const struct flip *flip)
{
	struct flip_wait wait = { flip->queued, NONE, NONE };

	flip_for_each_dep(dep, model, flip) {
		s64 met = flip_dep_met(model, dep);

		if (!time_known(met) && time_known(flip->shown))
			return (struct flip_wait){ TIME_UNKNOWN, NONE, NONE };
		met = time_known(met) ? met : TIME_MAX;
		if (met <= wait.ready)
			continue;
		wait = (struct flip_wait){ met, dep_job(model, dep), NONE };
		if (wait.job == NONE)
			wait.fence = dep->target;
	}
	if (time_known(flip->shown))
		wait.ready = min(wait.ready, flip->shown);
	return wait;
}
