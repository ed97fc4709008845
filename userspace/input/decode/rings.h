/* SPDX-License-Identifier: GPL-2.0 */
/* Works out what job events omit about a ring: who schedules it, and whether its name is unique. */
#ifndef INPUT_RINGS_H
#define INPUT_RINGS_H

#include "input/file/source.h"

/* One of these exists for every name in the trace. Which members apply depends on what it names. */
struct name_info {
	/* These apply to a ring. */
	u64 newest_id;
	u64 recent_ids;		/* bit n is set if job id newest_id - n has been seen */
	s32 thread;		/* the pid of the scheduler's own thread, or 0 */
	bool ambiguous;		/* several schedulers have this name */
	/* This applies to a device. */
	u32 driver;
	/* This applies to a driver, as in struct gpu_driver. */
	bool firmware;
};

struct rings {
	VEC(struct name_info) by_name;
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

/*
 * Records the id of a job that is being queued. Job ids rise on each scheduler, so a repeated or
 * much older id means that two schedulers share this ring name.
 */
void ring_note_id(struct name_info *ring, u64 id);

#endif
