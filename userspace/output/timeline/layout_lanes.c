// SPDX-License-Identifier: GPL-2.0
/*
 * Lanes come from a tournament tree of the times at which each becomes free, so that finding the
 * lowest free one stays cheap when a deep queue puts every job in a lane of its own.
 */
#include <errno.h>

#include "output/timeline/layout.h"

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

static bool lanes_grow(struct lane_tree *lanes)
{
	struct lane_tree wider = { .width = lanes->width ? 2 * lanes->width : 1 };

	wider.free_at = calloc(2 * wider.width, sizeof(*wider.free_at));
	if (!wider.free_at)
		return false;
	for (size_t lane = 0; lane < lanes->width; lane++)
		lanes_set(&wider, lane, lanes->free_at[lanes->width + lane]);
	free(lanes->free_at);
	*lanes = wider;
	return true;
}

static bool lanes_take(struct lane_tree *lanes, struct track_span *span)
{
	size_t node = 1;

	if ((!lanes->width || lanes->free_at[1] > span->from) && !lanes_grow(lanes))
		return false;
	while (node < lanes->width)
		node = 2 * node + (lanes->free_at[2 * node] > span->from);
	span->lane = node - lanes->width;
	lanes_set(lanes, span->lane, span->to);
	return true;
}

/* An instant goes first: it takes no room, and must not need a lane of its own. */
static int compare_spans(const void *left, const void *right)
{
	const struct track_span *a = left, *b = right;

	return compare(a->from, b->from) ?: compare(a->to > a->from, b->to > b->from) ?:
	       compare(b->to, a->to) ?: compare(a->ref, b->ref);
}

int track_pack(struct track *track)
{
	struct lane_tree lanes = {};
	int err = 0;

	/* These come in order, and a counter's samples at one time must keep theirs. */
	if (track->kind != TRACK_COUNTER && track->kind != TRACK_STATES)
		vec_sort(&track->spans, compare_spans);
	vec_for_each(span, &track->spans) {
		if (!lanes_take(&lanes, span)) {
			err = -ENOMEM;
			break;
		}
		track->lanes = max(track->lanes, span->lane + 1);
	}
	free(lanes.free_at);
	return err;
}
