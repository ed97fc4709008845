// SPDX-License-Identifier: GPL-2.0
/*
 * Assigns spans to lanes. A tournament tree holds the time at which each lane becomes free, so the
 * lowest free lane is found quickly even when a deep queue gives every job a lane of its own.
 */
#include "output/timeline/timeline.h"

/* Node 1 is the root, and lane N is node @width + N. A node holds the least of its children. */
static void take_lane(s64 *free_at, size_t width, struct track_span *span)
{
	size_t node = 1;

	while (node < width)
		node = 2 * node + (free_at[2 * node] > span->from);
	span->lane = node - width;
	free_at[node] = span->to;
	for (node /= 2; node; node /= 2)
		free_at[node] = min(free_at[2 * node], free_at[2 * node + 1]);
}

/* An instant sorts before a span with the same start, so that it needs no extra lane. */
static int compare_spans(const void *left, const void *right)
{
	const struct track_span *a = left, *b = right;

	return compare(a->from, b->from) ?: compare(a->to > a->from, b->to > b->from) ?:
	       compare(b->to, a->to) ?: compare(a->ref, b->ref);
}

void track_assign_lanes(struct track *track)
{
	size_t width = 1;
	s64 *free_at;

	while (width < track->spans.len)
		width *= 2;
	free_at = xcalloc(2 * width, sizeof(*free_at));
	/* These are in order already. Sorting could swap counter samples with equal times. */
	if (track->kind != TRACK_COUNTER && track->kind != TRACK_STATES)
		vec_sort(&track->spans, compare_spans);
	vec_for_each(span, &track->spans) {
		take_lane(free_at, width, span);
		track->lanes = max(track->lanes, span->lane + 1);
	}
	free(free_at);
}
