/* SPDX-License-Identifier: GPL-2.0 */
/* A tracepoint that is on in two buffers leaves a record in each, one straight after the other. */
#ifndef INPUT_DUPLICATES_H
#define INPUT_DUPLICATES_H

#include "input/decode/dialect.h"
#include "util/vec.h"

/* An interrupt can put a few others between the two. */
#define DUPLICATE_DEPTH	16

struct duplicates_cpu {
	struct {
		u64 hash;
		s64 time;
		u32 buffer;
	} recent[DUPLICATE_DEPTH];
	u32 next;
};

struct duplicates {
	VEC(struct duplicates_cpu) cpus;	/* by number */
};

/* Returns 1 if another buffer has just given the same record, 0 if not, or -ENOMEM. */
int duplicates_check(struct duplicates *duplicates, const struct tracepoint *tracepoint,
		     const struct record *record, u32 buffer);

#endif
