// SPDX-License-Identifier: GPL-2.0
/* Gaps: the periods in which events may be missing from the trace. */
#include "model/internal.h"

static const u32 gap_types[GAP_KINDS] = {
	[GAP_JOBS] = EVENTS_JOBS_AND_FENCES,
	[GAP_CPU] = EVENTS_CPU,
	[GAP_FRAMES] = EVENTS_FRAMES,
};

static void gaps_append(struct gaps *gaps, s64 from, s64 to)
{
	vec_push(&gaps->list, (struct gap){ from, to });
}

void gaps_add(struct model *model, const struct event *event)
{
	s64 since = min(max(event->lost.since, (s64)0), event->time);

	model->lost_types |= event->lost.types;
	for (int kind = 0; kind < GAP_KINDS; kind++)
		if (event->lost.types & gap_types[kind])
			gaps_append(&model->gaps[kind], since, event->time);
}

static int compare_gaps(const void *a, const void *b)
{
	return compare(((const struct gap *)a)->from, ((const struct gap *)b)->from);
}

static void gaps_merge(struct gaps *gaps)
{
	struct gap *list = gaps->list.at;
	u32 len = 0;

	vec_sort(&gaps->list, compare_gaps);
	vec_for_each(gap, &gaps->list) {
		if (len && gap->from <= list[len - 1].to)
			list[len - 1].to = max(list[len - 1].to, gap->to);
		else
			list[len++] = *gap;
	}
	gaps->list.len = len;
}

void gaps_finalize(struct model *model)
{
	const struct trace_info *info = model->info;

	for (int kind = 0; kind < GAP_KINDS; kind++) {
		struct gaps *gaps = &model->gaps[kind];

		if (info->complete_from > model->start)
			gaps_append(gaps, model->start, info->complete_from);
		if (time_known(info->complete_until) && info->complete_until < model->end)
			gaps_append(gaps, info->complete_until, model->end);
		gaps_merge(gaps);
	}
}

bool model_has_gap(const struct model *model, enum gap_kind kind, s64 from, s64 to)
{
	const struct gaps *gaps = &model->gaps[kind];
	u32 before;

	if (!gaps->list.len)
		return false;
	before = vec_count_until(&gaps->list, from, to - 1);
	return before && gaps->list.at[before - 1].to > from;
}

s64 model_gapless_until(const struct model *model, enum gap_kind kind, s64 from)
{
	const struct gaps *gaps = &model->gaps[kind];
	u32 past = vec_count_until(&gaps->list, to, from);

	return past < gaps->list.len ? max(gaps->list.at[past].from, from) : TIME_MAX;
}
