// SPDX-License-Identifier: GPL-2.0
#include "input/decode/decoder.h"

/*
 * A driver's own event comes before the scheduler's, in the same system call. So a lesser dialect's
 * first events on a ring are held for this long.
 */
#define DOUBT_NS	(100 * NSEC_PER_MSEC)
/* A new claim is compared with this many others to rings of its name. */
#define MAX_NAMESAKES	64

/* A dialect that does not name fences is decoded only if it is the best of the trace. */
static bool is_decoded(const struct tracepoint_set *set, const struct dialect *dialect)
{
	return !dialect->unchosen || tracepoints_use(set, dialect);
}

static u32 dialect_rank(const struct tracepoint_set *set, const struct dialect *dialect)
{
	if (!is_decoded(set, dialect))
		return NONE;
	if (tracepoints_use(set, dialect))
		return 0;
	return 1 + (tracepoints_state(set, dialect) - set->dialects.at);
}

static void claim_compare(struct rivals *rivals, u32 index)
{
	struct claim *claims = rivals->claims.at, *own = &claims[index];

	for (u32 at = own->next, steps = 0; at != NONE && steps < MAX_NAMESAKES;
	     at = claims[at].next, steps++) {
		if (own->dev && claims[at].dev && own->dev != claims[at].dev)
			continue;
		if (own->rank < claims[at].rank && claims[at].beaten_by == NONE)
			claims[at].beaten_by = index;
		else if (own->rank > claims[at].rank &&
			 (own->beaten_by == NONE || claims[at].rank < claims[own->beaten_by].rank))
			own->beaten_by = at;
	}
}

static u32 claim_find(const struct rivals *rivals, const struct dialect *dialect, u32 dev, u32 ring)
{
	return map_get(&rivals->by_ring, (uintptr_t)dialect, (u64)dev << 32 | ring);
}

static u32 claim_get(struct rivals *rivals, const struct tracepoint_set *set,
		     struct event_queue *queue, const struct dialect *dialect,
		     const struct event *event)
{
	const struct ring_id *place = &event->job.place;
	u32 index = claim_find(rivals, dialect, place->dev, place->ring), kept = 0;

	if (index != NONE)
		return index;
	index = rivals->claims.len;
	vec_push(&rivals->claims, (struct claim){
		dialect, place->dev, place->ring, dialect_rank(set, dialect),
		.next = map_get(&rivals->by_name, place->ring, 0), .beaten_by = NONE,
		.since = event->time,
	});
	map_set(&rivals->by_ring, (uintptr_t)dialect, (u64)place->dev << 32 | place->ring, index);
	map_set(&rivals->by_name, place->ring, 0, index);
	claim_compare(rivals, index);

	vec_for_each(held, &rivals->held) {
		if (rivals->claims.at[held->claim].beaten_by != NONE)
			event_queue_withdraw(queue, held->slot);
		else if (held->slot >= queue->first_slot)
			rivals->held.at[kept++] = *held;
	}
	rivals->held.len = kept;
	return index;
}

/* The best dialect may lack one of its events. Another can supply it, if both name the fence. */
static bool fills_in(const struct tracepoint_set *set, const struct claim *claim,
		     const struct event *event)
{
	bool owns = claim && claim->beaten_by == NONE;

	if (set->job_types & BIT(event->type) || event->job.fence.context & FENCE_UNNAMED)
		return false;
	return event->type == EVENT_JOB_QUEUE || (!owns && !set->chosen[FAMILY_JOBS]->unchosen);
}

static void send_lesser(struct rivals *rivals, struct event_queue *queue, u32 index,
			struct event *event)
{
	s64 certain = rivals->claims.at[index].since + DOUBT_NS;

	if (event->time > certain) {
		event_queue_send(queue, event);
		return;
	}
	vec_push(&rivals->held,
		 (struct held_event){ event_queue_offer(queue, event, certain), index });
}

void rivals_send(struct rivals *rivals, struct tracepoint_set *set, struct event_queue *queue,
		 const struct dialect *dialect, struct event *event)
{
	bool is_dep = event->type == EVENT_JOB_DEP || event->type == EVENT_JOB_BLOCKED;
	u64 context = is_dep ? event->dep.fence.context : event->job.fence.context;
	u32 index = is_dep || event->type == EVENT_JOB_DONE ?
		    map_get(&rivals->by_context, (uintptr_t)dialect, context) :
		    claim_get(rivals, set, queue, dialect, event);
	struct claim *claim = vec_get(&rivals->claims, index);

	if (claim && event->type == EVENT_JOB_RUN)
		claim->last_run = event->job.fence;
	if (!is_decoded(set, dialect))
		return;

	if (tracepoints_use(set, dialect)) {
		event_queue_send(queue, event);
	} else if (!is_dep && fills_in(set, claim, event)) {
		/* The job's other events describe its ring. */
		event->job.flags &= ~(JOB_HAS_RING | JOB_NO_DEPS);
		tracepoints_state(set, dialect)->used |= event->type != EVENT_JOB_DONE;
		event_queue_send(queue, event);
	} else if (claim && claim->beaten_by == NONE) {
		map_set(&rivals->by_context, (uintptr_t)dialect, context, index);
		send_lesser(rivals, queue, index, event);
	}
}

const struct fence_id *rivals_last_run(const struct rivals *rivals, const struct dialect *dialect,
				       u32 ring)
{
	u32 index = claim_find(rivals, dialect, NAME_UNKNOWN, ring);
	u32 better = index == NONE ? NONE : rivals->claims.at[index].beaten_by;

	return better == NONE ? NULL : &rivals->claims.at[better].last_run;
}

void rivals_describe(const struct rivals *rivals, struct tracepoint_set *set, struct source *source)
{
	vec_for_each(claim, &rivals->claims) {
		if (claim->beaten_by != NONE)
			continue;
		if (is_decoded(set, claim->dialect))
			tracepoints_state(set, claim->dialect)->used = true;
		else
			source_warn(source,
				    "the jobs of ring %s are left out: only %s report them, and those cannot be mixed with others; record them alone",
				    names_get(source->names, claim->ring) ?: "",
				    claim->dialect->title);
	}
}

void rivals_free(struct rivals *rivals)
{
	vec_free(&rivals->claims);
	vec_free(&rivals->held);
	map_free(&rivals->by_ring);
	map_free(&rivals->by_name);
	map_free(&rivals->by_context);
}
