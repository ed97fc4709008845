/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Several dialects can report the same jobs, and a trace can have a GPU that only a lesser one
 * reports. So each ring gets the best dialect that is seen to report it.
 */
#ifndef INPUT_RIVALS_H
#define INPUT_RIVALS_H

#include "input/decode/event_queue.h"
#include "input/decode/tracepoints.h"

/* One dialect's view of one ring. */
struct claim {
	const struct dialect *dialect;
	u32 dev, ring;
	u32 rank;		/* 0 is the best */
	u32 next;		/* another claim to a ring of this name, or NONE */
	u32 beaten_by;		/* a better claim to the same ring, or NONE */
	s64 since;
	struct fence_id last_run;
};

/* An event that waits in the queue while a better claim to its ring may still come. */
struct held_event {
	u64 slot;
	u32 claim;
};

struct rivals {
	VEC(struct claim) claims;
	VEC(struct held_event) held;
	struct map by_ring, by_name, by_context;
};

/* Sends a job's or a dependency's event of @dialect, unless a better dialect reports that job. */
void rivals_send(struct rivals *rivals, struct tracepoint_set *set, struct event_queue *queue,
		 const struct dialect *dialect, struct event *event);
/* Returns the job that a dialect better than @dialect last ran on @ring, or NULL. */
const struct fence_id *rivals_last_run(const struct rivals *rivals, const struct dialect *dialect,
				       u32 ring);
/* Marks the dialects that have a ring as used. Warns of a ring whose dialect cannot be decoded. */
void rivals_describe(const struct rivals *rivals, struct tracepoint_set *set,
		     struct source *source);
void rivals_free(struct rivals *rivals);

#endif
