/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for kernel locks. */
#ifndef MODEL_LOCK_H
#define MODEL_LOCK_H

#include <linux/gpuline.h>

#include "trace/event.h"
#include "util/map.h"
#include "util/vec.h"

/* The bits of a wait's flags that say what kind of lock it is. */
#define LOCK_KIND	0xff

struct lock_wait {
	s64 from, to;
	s64 weight_ns;
	u64 lock;
	u32 name;		/* the lock's symbol */
	u32 flags;		/* GPULINE_LOCK_* */
	s32 ret;
	s32 cpu;
	u32 task;		/* or NONE */
	u32 owner;		/* a task, or NONE */
	struct stack_frame caller;
	u32 stack;		/* in locks.stacks, or NONE; equal stacks share an index */
	bool pending;		/* it had not ended by @to */
};

struct lock_stack {
	u32 first;		/* in locks.frames */
	u32 depth;
};

struct locks {
	VEC(struct lock_wait) waits;	/* by end */
	VEC(struct lock_stack) stacks;
	VEC(struct stack_frame) frames;
	struct map stack_map;
};

/* Such as "mutex" or "rwsem:R", for a wait's flags; NULL for a kind that is not known. */
const char *lock_type_name(u32 flags);

static inline s64 lock_wait_ns(const struct lock_wait *wait)
{
	return wait->to - wait->from;
}

/* Returns what the wait adds to a total. A sampled wait also represents unrecorded ones. */
static inline s64 lock_wait_weight(const struct lock_wait *wait)
{
	return wait->flags & GPULINE_LOCK_SAMPLED ? max(wait->weight_ns, lock_wait_ns(wait)) :
						    lock_wait_ns(wait);
}

/* Returns the task that waited, or NONE if an interrupt handler did. */
static inline u32 lock_waiter(const struct lock_wait *wait)
{
	return wait->flags & GPULINE_LOCK_IRQ ? NONE : wait->task;
}

#endif
