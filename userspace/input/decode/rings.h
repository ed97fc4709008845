/* SPDX-License-Identifier: GPL-2.0 */
/* What job events leave unsaid about a ring: who schedules it, and whether its name is unique. */
#ifndef INPUT_RINGS_H
#define INPUT_RINGS_H

#include "trace/info.h"

/* What is known of one name, as a ring's, a driver's or a device's. */
struct name_facts {
	u64 newest_id;
	u64 recent_ids;		/* bit n: newest_id - n has been seen */
	s32 thread;		/* the scheduler's own, if it has one */
	u32 driver;		/* of the device */
	bool ambiguous;
	bool firmware;		/* of the driver */
};

struct rings {
	VEC(struct name_facts) facts;	/* by name */
};

struct name_facts *rings_add_facts(struct rings *rings, const struct names *names,
				   const struct trace_info *info, u32 name);

/* NULL when out of memory. The pointer holds until the next call. */
static inline struct name_facts *rings_facts(struct rings *rings, const struct names *names,
					     const struct trace_info *info, u32 name)
{
	if (name < rings->facts.len)
		return &rings->facts.at[name];
	return rings_add_facts(rings, names, info, name);
}

/* Notes the id of a job being queued. Each scheduler counts for itself, which gives two away. */
void ring_note_id(struct name_facts *ring, u64 id);

#endif
