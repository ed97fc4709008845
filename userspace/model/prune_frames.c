// SPDX-License-Identifier: GPL-2.0
/* Drops old vblanks, flips, markers and counter samples from a model. */
#include "model/prune.h"

/* Requests for a vblank are never answered if their file is closed, so forget them at this many. */
#define MAX_VBLANK_REQUESTS	4096

void renumber_map(struct map *map, const u32 *survivors)
{
	struct map old = *map;

	*map = (struct map){};
	for (u32 i = 0; old.len && i <= old.mask; i++) {
		const struct map_slot *slot = &old.slots[i];

		if (slot->used && survivors[slot->value] != NONE)
			map_set(map, slot->a, slot->b, survivors[slot->value]);
	}
	map_free(&old);
}

static void prune_vblanks(struct model *model, struct survivors *alive, s64 time)
{
	alive->old_vblanks = vec_count_until(&model->vblanks, interrupt, time - 1);
	vec_for_each(crtc, &model->crtcs) {
		u32 old = bisect(at, 0, crtc->vblanks.len,
				 crtc->vblanks.at[at] < alive->old_vblanks);

		vec_prune(&crtc->vblanks, 0, old);
		for (u32 i = 0; i < crtc->vblanks.len; i++)
			crtc->vblanks.at[i] -= alive->old_vblanks;
	}
	vec_drop(&model->vblanks, 0, alive->old_vblanks);
	if (model->vblank_request_map.len > MAX_VBLANK_REQUESTS)
		map_clear(&model->vblank_request_map);
}

void display_prune(struct model *model, struct survivors *alive, s64 time)
{
	prune_vblanks(model, alive, time);
	for (u32 i = 0; i < model->flips.len; i++) {
		const struct flip *flip = &model->flips.at[i];

		if (max(flip->queued, flip->shown) < time && flip->ended < time &&
		    model->crtcs.at[flip->crtc].pending != i && alive->flips[i] == NONE)
			continue;
		keep(alive->flips, i);
		keep(alive->flips, flip->commit);
		deps_keep(model, alive, flip->deps);
		deps_keep(model, alive, model->flips.at[flip->commit].deps);
	}
}

void display_renumber(struct model *model, const struct survivors *alive)
{
	vec_for_each(flip, &model->flips) {
		flip->commit = moved(alive->flips, flip->commit);
		flip->deps = moved(alive->deps, flip->deps);
		flip->last_dep = moved(alive->deps, flip->last_dep);
	}
	vec_for_each(crtc, &model->crtcs)
		crtc->pending = moved(alive->flips, crtc->pending);
	renumber_map(&model->flip_map, alive->flips);
}

void counters_index(struct model *model)
{
	map_clear(&model->counter_map);
	vec_for_each(counter, &model->counters)
		map_set(&model->counter_map, counter->name, counter->process,
			counter - model->counters.at);
}

static void prune_counters(struct model *model, s64 time)
{
	vec_for_each(counter, &model->counters) {
		u32 old = vec_count_until(&counter->samples, time, time - 1);

		vec_prune(&counter->samples, 0, old - (old && model->focus));
		if (!counter->samples.len)
			vec_free(&counter->samples);
	}
	vec_filter(counter, &model->counters, counter->samples.len);
	counters_index(model);
}

/*
 * A live model drops even an open slice, because a program may never end it. The slices around it
 * are older still, so a thread's stack loses only its bottom, whose end markers are then ignored.
 */
void markers_prune(struct model *model, s64 time)
{
	u32 *alive = survivors_new(model->markers.len);

	for (u32 i = 0; i < model->markers.len; i++) {
		const struct marker *marker = &model->markers.at[i];

		if (marker->from >= time || (marker->to >= time && marker->to <= model->end) ||
		    (model->focus && (marker->open || marker->to >= time)))
			keep(alive, i);
	}
	vec_slide(&model->markers, alive);
	vec_for_each(marker, &model->markers)
		marker->parent = moved(alive, marker->parent);
	vec_for_each(task, &model->tasks)
		task->open_marker = moved(alive, task->open_marker);
	renumber_map(&model->marker_map, alive);
	free(alive);
	prune_counters(model, time);
}
