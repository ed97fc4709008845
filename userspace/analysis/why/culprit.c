// SPDX-License-Identifier: GPL-2.0
/*
 * Finds who owns the most time on a path. A flood of short jobs has no single long job to blame, so
 * owners are also added up in groups: the jobs of one client, and the tasks that kept one task off
 * a CPU.
 */
#include "analysis/why/walk.h"
#include "analysis/why/why.h"

struct key {
	u64 a, b;
};

struct share {
	s64 ns;
	u32 parts;
};

struct culprit_total {
	const struct why *why;
	s64 *of_job;
	struct map map;
	VEC(struct share) shares;
};

enum {
	KEY_OWN_JOB = BIT(8),
	KEY_RIVAL = BIT(9),
};

static struct key group_key(const struct why *why, const struct segment *segment)
{
	const struct model *model = why->model;
	struct key key = { segment->cause, segment->task };

	if (cause_is_job(segment->cause) && why_is_own(why, segment))
		key.a |= KEY_OWN_JOB;
	else if (cause_is_ring(segment->cause))
		key.b = model->jobs.at[segment->job].sched;
	else if (segment->cause == CAUSE_FENCE)
		key.b = segment->fence;
	else if (segment->cause == CAUSE_LOCK)
		key.b = model->locks.waits.at[segment->lock_wait].caller.function;
	else if (segment->cause == CAUSE_UNKNOWN)
		key.b = 0;
	return key;
}

static struct key rival_key(const struct segment *segment)
{
	return (struct key){ KEY_RIVAL, (u64)segment->task << 32 | segment->rival };
}

/* Finds or adds a share. Adding one moves the others. */
static struct share *share_of(struct culprit_total *total, struct key key)
{
	u32 index = map_get(&total->map, key.a, key.b);

	if (index != NONE)
		return &total->shares.at[index];
	map_set(&total->map, key.a, key.b, total->shares.len);
	return vec_add(&total->shares);
}

/* Returns the total of the segment's owner. */
static s64 *owner_ns(struct culprit_total *total, const struct segment *segment)
{
	if (cause_is_job(segment->cause))
		return &total->of_job[segment->job];
	return &share_of(total, segment->cause == CAUSE_CPU ? rival_key(segment) :
							      group_key(total->why, segment))->ns;
}

static void count(struct culprit_total *total, const struct segment *segment)
{
	s64 *owner = owner_ns(total, segment);
	bool first = !*owner;
	struct share *group;

	*owner += segment_ns(segment);
	if (!cause_is_job(segment->cause) && segment->cause != CAUSE_CPU)
		return;

	group = share_of(total, group_key(total->why, segment));
	group->ns += segment_ns(segment);
	group->parts += first;
}

static void consider(struct culprit *best, s64 ns, const struct segment *segment)
{
	if (ns > best->ns || (ns == best->ns && segment_ns(segment) > segment_ns(&best->segment)))
		*best = (struct culprit){ ns, 1, *segment };
}

/* Every share exists by now, so no look-up moves them. */
static struct culprit choose(struct culprit_total *total)
{
	struct culprit owner = { .segment = segment_of(CAUSE_UNKNOWN, DETAIL_LOST) };
	struct culprit member = owner;
	const struct share *top = NULL;

	vec_for_each(share, &total->shares)
		if (share->parts > 1 && (!top || share->ns > top->ns))
			top = share;
	vec_for_each(segment, &total->why->path.segments) {
		s64 ns = *owner_ns(total, segment);

		consider(&owner, ns, segment);
		if (top && ns >= member.ns &&
		    share_of(total, group_key(total->why, segment)) == top)
			consider(&member, ns, segment);
	}
	if (!top || top->ns <= owner.ns || (owner.ns > top->ns / 2 && owner.ns == member.ns))
		return owner;
	return (struct culprit){ top->ns, top->parts, member.segment };
}

void why_find_culprit(struct why *why)
{
	struct culprit_total total = { why, xcalloc(why->model->jobs.len, sizeof(*total.of_job)) };

	vec_for_each(segment, &why->path.segments)
		count(&total, segment);
	why->culprit = choose(&total);
	free(total.of_job);
	map_free(&total.map);
	vec_free(&total.shares);
}
