// SPDX-License-Identifier: GPL-2.0
/* Chooses the lock waits that the user asked about, and those that never ended. */
#include <fnmatch.h>

#include "analysis/locks/locks.h"

bool lock_types_parse(u64 *kinds, const char *list)
{
	for (*kinds = 0;; list++) {
		size_t len = strcspn(list, ",");
		u64 named = 0;

		for (u32 kind = 0; kind < 64; kind++) {
			const char *type = lock_type_name(kind);

			if (type && !strncmp(type, list, len) && (!type[len] || type[len] == ':'))
				named |= UINT64_C(1) << kind;
		}
		*kinds |= named;
		list += len;
		if (!named || !*list)
			return named;
	}
}

struct short_text lock_address_text(u64 lock)
{
	return short_phrase("0x%" PRIx64, lock);
}

static bool matches(const char *pattern, const char *text)
{
	return text && !fnmatch(pattern, text, 0);
}

/* A lock inside a structure is named "name+0x10", and matches "name" too. */
static bool lock_matches(const char *pattern, const struct model *model,
			 const struct lock_wait *wait)
{
	const char *name = model_name(model, wait->name);
	size_t len = strlen(pattern);

	if (name && !strncmp(name, pattern, len) && name[len] == '+')
		return true;
	return matches(pattern, name) || matches(pattern, lock_address_text(wait->lock).text);
}

bool lock_filter_matches(const struct lock_filter *filter, const struct model *model,
			 const struct lock_wait *wait)
{
	u32 kind = wait->flags & LOCK_KIND;

	if (lock_wait_ns(wait) < filter->min_wait ||
	    (filter->exact && (wait->flags & GPULINE_LOCK_SAMPLED)) ||
	    (wait->flags & GPULINE_LOCK_SLEPT ? filter->spinning : filter->sleeping))
		return false;

	return (!filter->kinds || (kind < 64 && filter->kinds >> kind & 1)) &&
	       (!filter->cpus || cpu_list_has(filter->cpus, wait->cpu)) &&
	       (!filter->caller ||
		matches(filter->caller, model_name(model, wait->caller.function))) &&
	       (!filter->lock || lock_matches(filter->lock, model, wait)) &&
	       filter_span(&filter->common, model, wait->from, wait->to) &&
	       filter_task(&filter->common, model, lock_waiter(wait));
}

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

/* Anyone can make the module report open waits, at any time, so only the last report counts. */
void pending_find(struct pending *pending, const struct model *model,
		  const struct lock_filter *filter)
{
	struct map open = {};

	vec_for_each(wait, &model->locks.waits) {
		if (wait->pending)
			map_set(&open, wait->lock, pending_class(model, wait),
				wait - model->locks.waits.at);
		else if (open.len)
			map_remove(&open, wait->lock, pending_class(model, wait));
	}
	for (u32 i = 0; open.len && i <= open.mask; i++)
		if (open.slots[i].used &&
		    lock_filter_matches(filter, model, &model->locks.waits.at[open.slots[i].value]))
			vec_push(pending, &model->locks.waits.at[open.slots[i].value]);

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
