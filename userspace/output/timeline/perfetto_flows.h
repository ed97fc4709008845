/* SPDX-License-Identifier: GPL-2.0 */
/* Which events of a Perfetto file carry the two ends of each dependency's flow. */
#ifndef OUTPUT_PERFETTO_FLOWS_H
#define OUTPUT_PERFETTO_FLOWS_H

#include "output/timeline/layout.h"

/* The event that begins a span, by its number in the scene, and the event that ends it. */
#define ANCHOR_BEGIN(span)	((u64)(span) * 2)
#define ANCHOR_END(span)	((u64)(span) * 2 + 1)
#define ANCHOR_NONE		UINT64_MAX

struct flow_end {
	u64 anchor;
	u64 id;
	bool terminates;
};

struct flows {
	VEC(struct flow_end) ends;	/* by anchor */
};

/* One flow for each dependency whose two sides are in @layout. Returns 0 or -ENOMEM. */
int flows_build(struct flows *flows, const struct layout *layout);
/* Gives the first end at @anchor, and how many there are. */
const struct flow_end *flows_at(const struct flows *flows, u64 anchor, u32 *count);

#endif
