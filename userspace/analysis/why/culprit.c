// SPDX-License-Identifier: GPL-2.0
/*
 * Finds who owns the most time on a path. A flood of short jobs has no single long job to blame, so
 * owners are also added up in groups: the jobs of one client, the tasks that kept one task off a
 * CPU, and the holders of the locks that one function waited for.
 */
#include "analysis/why/walk.h"
#include "analysis/why/why.h"

struct share {
	s64 ns;
	u32 parts;
};

enum {
	KEY_OWN_JOB = BIT(16),
	KEY_MEMBER = BIT(17),
};

/*
 * Numbers the group that @segment is in, or with @member its owner within that group. A job has its
 * own index, since a path may have millions, and all else comes after the jobs.
 */
static u32 share_number(struct map *map, const struct why *why, const struct segment *segment,
			bool member)
{
	u64 kind = segment->cause, owner = segment->task;

	if (member && cause_is_job(segment->cause))
		return segment->job;
	if (member && (segment->cause == CAUSE_CPU || segment->cause == CAUSE_LOCK))
		kind |= (u64)segment->rival << 32 | KEY_MEMBER | segment->detail << 8;

	if (cause_is_job(segment->cause) && why_is_own(why, segment))
		kind |= KEY_OWN_JOB;
	else if (cause_is_ring(segment->cause))
		owner = why->model->jobs.at[segment->job].sched;
	else if (segment->cause == CAUSE_FENCE)
		owner = segment->fence;
	else if (segment->cause == CAUSE_LOCK)
		owner = why->model->locks.waits.at[segment->lock_wait].caller.function;
	else if (segment->cause == CAUSE_UNKNOWN)
		owner = 0;
	return why->model->jobs.len + map_number(map, kind, owner);
}

static void consider(struct growth *best, s64 ns, const struct segment *segment)
{
	if (ns > best->ns || (ns == best->ns && segment_ns(segment) > segment_ns(&best->segment)))
		*best = (struct growth){ ns, .parts = 1, *segment };
}

void why_find_culprit(struct why *why)
{
	size_t count = why->model->jobs.len + 2 * (size_t)why->path.segments.len;
	struct share *shares = xcalloc(count, sizeof(*shares)), *top = NULL;
	struct growth owner = { .segment = segment_of(CAUSE_UNKNOWN, DETAIL_LOST) };
	struct growth member = owner;
	struct map map = {};

	vec_for_each(segment, &why->path.segments) {
		struct share *own = &shares[share_number(&map, why, segment, true)];
		struct share *group = &shares[share_number(&map, why, segment, false)];

		group->parts += !own->ns;
		group->ns += segment_ns(segment);
		own->ns += own == group ? 0 : segment_ns(segment);
		if (group->parts > 1 && (!top || group->ns > top->ns))
			top = group;
	}
	vec_for_each(segment, &why->path.segments) {
		s64 ns = shares[share_number(&map, why, segment, true)].ns;

		consider(&owner, ns, segment);
		if (top == &shares[share_number(&map, why, segment, false)])
			consider(&member, ns, segment);
	}

	if (!top || top->ns <= owner.ns || (owner.ns > top->ns / 2 && owner.ns == member.ns))
		why->culprit = owner;
	else
		why->culprit = (struct growth){ top->ns, .parts = top->parts, member.segment };
	free(shares);
	map_free(&map);
}
