// SPDX-License-Identifier: GPL-2.0
/*
 * Assigns spans to lanes. A tournament tree holds the time at which each lane becomes free, so the
 * lowest free lane is found quickly even when a deep queue gives every job a lane of its own.
 */
#include "output/timeline/timeline.h"

/* Node 1 is the root, and lane N is node width + N. A node holds the least of its children. */
struct lane_tree {
	s64 *free_at;
	size_t width;
};

static void lanes_set(struct lane_tree *lanes, size_t lane, s64 time)
{
	size_t node = lanes->width + lane;

	lanes->free_at[node] = time;
	for (node /= 2; node; node /= 2)
		lanes->free_at[node] = min(lanes->free_at[2 * node], lanes->free_at[2 * node + 1]);
}

static void lanes_grow(struct lane_tree *lanes)
{
	struct lane_tree wider = { .width = lanes->width ? 2 * lanes->width : 1 };

	wider.free_at = xcalloc(2 * wider.width, sizeof(*wider.free_at));
	for (size_t lane = 0; lane < lanes->width; lane++)
		lanes_set(&wider, lane, lanes->free_at[lanes->width + lane]);
	free(lanes->free_at);
	*lanes = wider;
}

static void lanes_take(struct lane_tree *lanes, struct track_span *span)
{
	size_t node = 1;

	if (!lanes->width || lanes->free_at[1] > span->from)
		lanes_grow(lanes);
	while (node < lanes->width)
		node = 2 * node + (lanes->free_at[2 * node] > span->from);
	span->lane = node - lanes->width;
	lanes_set(lanes, span->lane, span->to);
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
	struct lane_tree lanes = {};

	/* These are in order already. Sorting could swap counter samples with equal times. */
	if (track->kind != TRACK_COUNTER && track->kind != TRACK_STATES)
		vec_sort(&track->spans, compare_spans);
	vec_for_each(span, &track->spans) {
		lanes_take(&lanes, span);
		track->lanes = max(track->lanes, span->lane + 1);
	}
	free(lanes.free_at);
}
