/* SPDX-License-Identifier: GPL-2.0 */
/* Detects the second record that a tracepoint writes when it is enabled in two buffers. */
#ifndef INPUT_DUPLICATES_H
#define INPUT_DUPLICATES_H

#include "trace/dialect.h"
#include "util/vec.h"

/* An interrupt can write a few other records between the two copies. */
#define DUPLICATE_DEPTH	16

struct duplicates_cpu {
	struct recent_record {
		u64 hash;
		s64 time;
		u32 buffer;
		u32 copied_by;	/* the last buffer that had a copy, or else @buffer */
	} recent[DUPLICATE_DEPTH];
	u32 next;
};

struct duplicates {
	VEC(struct duplicates_cpu) cpus;	/* by CPU number plus one */
	bool same_time;		/* they are copies of one buffer, so their times are equal */
};

/* Returns true if another buffer has just delivered the same record. Remembers it otherwise. */
bool is_duplicate(struct duplicates *duplicates, const struct tracepoint *tracepoint,
		  const struct record *record, u32 buffer);

#endif
