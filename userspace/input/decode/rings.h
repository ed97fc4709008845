/* SPDX-License-Identifier: GPL-2.0 */
/* Works out what events omit about a name: whether a ring's is unique, and what a fence's means. */
#ifndef INPUT_RINGS_H
#define INPUT_RINGS_H

#include "input/file/source.h"
#include "trace/event.h"
#include "util/map.h"

/* One of these exists for every name in the trace. Which members apply depends on what it names. */
struct name_info {
	/* These apply to a ring. */
	u64 newest_id;
	u64 recent_ids;		/* bit n is set if job id newest_id - n has been seen */
	s32 thread;		/* the pid of the scheduler's own thread, or 0 */
	bool ambiguous;		/* several schedulers have this name */
	/* This applies to the driver of a fence. */
	enum fence_kind fence_kind;
};

struct rings {
	VEC(struct name_info) by_name;
	struct map numbered;
};

void rings_add_names(struct rings *rings, const struct source *source);

/* The pointer is valid until the next call. */
static inline struct name_info *rings_lookup(struct rings *rings, const struct source *source,
					     u32 name)
{
	if (name >= rings->by_name.len)
		rings_add_names(rings, source);
	return &rings->by_name.at[name];
}

/* Returns the name @prefix@number, or @prefix alone for NONE. @prefix must be static. */
u32 rings_numbered_name(struct rings *rings, struct source *source, const char *prefix, u32 number);

/*
 * Records the id of a job that is being queued. Job ids rise on each scheduler, so a repeated or
 * much older id means that two schedulers share this ring name.
 */
void ring_note_id(struct name_info *ring, u64 id);

#endif
