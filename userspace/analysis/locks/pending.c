// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the lock waits that never ended. Anyone can make the module report open waits, at any time,
 * so only the last report of each wait counts.
 */
#include "analysis/locks/locks.h"

static int compare_pending(const void *left, const void *right)
{
	const struct lock_wait *a = *(const struct lock_wait * const *)left;
	const struct lock_wait *b = *(const struct lock_wait * const *)right;

	return compare(lock_wait_ns(b), lock_wait_ns(a)) ?: compare(a, b);
}

/* The idle tasks all have pid 0, so their waits are never matched with each other. */
static u64 pending_class(const struct model *model, const struct lock_wait *wait)
{
	if (wait->task == NONE)
		return (u64)(wait - model->locks.waits.at) << 32 | NONE;
	return (u64)(wait->flags & (LOCK_KIND | GPULINE_LOCK_IRQ)) << 32 | wait->task;
}

void pending_find(struct pending *pending, const struct model *model,
		  const struct lock_filter *filter)
{
	const struct locks *locks = &model->locks;
	struct map open = {};

	for (u32 i = 0; i < locks->waits.len; i++) {
		const struct lock_wait *wait = &locks->waits.at[i];

		if (wait->pending)
			map_set(&open, wait->lock, pending_class(model, wait), i);
		else if (open.len)
			map_remove(&open, wait->lock, pending_class(model, wait));
	}

	for (u32 i = 0; i < locks->waits.len && open.len; i++) {
		const struct lock_wait *wait = &locks->waits.at[i];

		if (wait->pending && map_get(&open, wait->lock, pending_class(model, wait)) == i &&
		    lock_filter_matches(filter, model, wait))
			vec_push(pending, wait);
	}

	vec_sort(pending, compare_pending);
	map_free(&open);
}

void lock_waits_find(struct pending *waits, const struct model *model,
		     const struct lock_filter *filter)
{
	pending_find(waits, model, filter);
	vec_for_each(wait, &model->locks.waits)
		if (!wait->pending && lock_filter_matches(filter, model, wait))
			vec_push(waits, wait);
}
