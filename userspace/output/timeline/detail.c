// SPDX-License-Identifier: GPL-2.0
/*
 * A busy machine has millions of task states in a minute, which no browser can hold. This chooses
 * the times at which a timeline keeps each state, and each task's turn on a CPU: those around the
 * stutters. At other times, neighbours on a track are summed up in one span.
 */
#include "output/timeline/timeline.h"

/* The timeline's range is divided into this many equal slots, each kept or summed up as a whole. */
#define SLOTS		65536
/* No sum is longer, so that a long sleep or run can still be seen. */
#define MAX_SUM_SLOTS	(SLOTS / 100)
/* The states become about this many sums, and as many more as their limit in length causes. */
#define SUMS		40000
/* Stutters may keep this many times the states at which summing begins. */
#define ROOM		2

struct slots {
	u32 states[SLOTS];	/* how many begin in each */
	bool kept[SLOTS];
	u64 room;		/* for more states */
};

static u32 slot_of(const struct timeline *tl, s64 time)
{
	return (u32)((min(max(time, tl->from), tl->to) - tl->from) /
		     ((tl->to - tl->from) / SLOTS + 1));
}

/* Keeps the time within @margin of @from..@to, if there is room for all of it. */
static bool keep(const struct timeline *tl, struct slots *slots, s64 from, s64 to, s64 margin)
{
	u32 first = slot_of(tl, from - margin), last = slot_of(tl, to + margin);
	u64 states = 0;

	for (u32 i = first; i <= last; i++)
		states += slots->kept[i] ? 0 : slots->states[i];
	if (states > slots->room)
		return false;
	slots->room -= states;
	memset(&slots->kept[first], true, last - first + 1);
	return true;
}

/* Returns whether all that the page shows of @stutter was kept. If not, its ends may have been. */
static bool keep_stutter(struct timeline *tl, struct slots *slots, const struct stutter *stutter)
{
	s64 margin = 2 * stutter->typical_ns;
	struct comparison near = {};

	stutter_compare(&near, &tl->streams, stutter);
	vec_free(&near.growths);
	if (keep(tl, slots, near.late.from, stutter->to, margin))
		return !near.typical || keep(tl, slots, near.typical->from, near.typical->end, 0);
	keep(tl, slots, stutter->from, stutter->from, margin);
	keep(tl, slots, stutter->to, stutter->to, margin);
	return false;
}

void detail_choose(struct timeline *tl, u32 max_states)
{
	struct slots *slots = xcalloc(1, sizeof(*slots));
	const struct model *model = tl->model;

	vec_for_each(task, &model->tasks) {
		if (!filter_task(tl->filter, model, task - model->tasks.at))
			continue;
		vec_for_each(slice, &task->slices) {
			bool shown = slice->from >= tl->from && slice->from <= tl->to;

			slots->states[slot_of(tl, slice->from)] += shown;
			tl->states += shown;
		}
	}
	if (tl->states > max_states) {
		slots->room = ROOM * (u64)max_states;
		vec_for_each(stutter, &tl->streams.stutters)
			tl->stutters_cut += !keep_stutter(tl, slots, stutter);
		tl->kept_before = xcalloc(SLOTS + 1, sizeof(*tl->kept_before));
		for (u32 i = 0; i < SLOTS; i++)
			tl->kept_before[i + 1] = tl->kept_before[i] + slots->kept[i];
	}
	free(slots);
}

bool detail_may_sum(const struct timeline *tl, const struct track_span *span, s64 to)
{
	u32 first, last;

	/* No slot shows how far a state reaches beyond the range. */
	if (!tl->kept_before || span->summed > tl->states / SUMS || span->from < tl->from ||
	    to > tl->to)
		return false;
	first = slot_of(tl, span->from);
	last = slot_of(tl, to);
	return last - first < MAX_SUM_SLOTS && tl->kept_before[first] == tl->kept_before[last + 1];
}
