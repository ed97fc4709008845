/* SPDX-License-Identifier: GPL-2.0 */
/* Waits for kernel locks, and who held the locks meanwhile. */
#ifndef MODEL_LOCK_H
#define MODEL_LOCK_H

#include <linux/gpuline.h>

#include "trace/event.h"
#include "util/map.h"
#include "util/vec.h"

struct model;

/* The bits of a wait's flags that say what kind of lock it is. */
#define LOCK_KIND	0xff

struct lock_wait {
	s64 from, to;
	s64 weight_ns;
	u64 lock;
	u32 name;		/* the lock's symbol or class */
	u32 flags;		/* GPULINE_LOCK_* */
	s32 ret;
	s32 cpu;
	u32 task;		/* or NONE */
	u32 owner;		/* the task that held the lock at @from, or NONE */
	struct stack_frame caller;
	u32 stack;		/* in locks.stacks, or NONE; equal stacks share an index */
	bool pending;		/* it had not ended by @to */
};

struct lock_stack {
	u32 first;		/* in locks.frames */
	u32 depth;
};

/* What shows who held a lock, the strongest first. */
enum lock_evidence {
	BY_RELEASE,		/* a lock_holder event */
	BY_SAMPLE,		/* a later one, which stands for those that were not recorded */
	BY_WAKE_UP,		/* it woke a waiter, which went on to get the lock */
	BY_ACQUISITION,		/* its own wait ended with the lock */
	BY_OWNER,		/* it held the lock when a wait began */
	BY_NOTHING,
};

/* A time for which one task held a lock. */
struct lock_turn {
	s64 from, to;
	u64 lock;
	u32 task;		/* or NONE */
	u32 woken;		/* the waiter that its release woke, or NONE */
	u32 stack;		/* where it released the lock, or NONE */
	u8 evidence;
	bool throttled;
	bool over;		/* it had released the lock, and the waiter had yet to run */
};

#define LOCK_TURN_UNKNOWN \
	((struct lock_turn){ .task = NONE, .stack = NONE, .evidence = BY_NOTHING })

/* Releases; those that were sampled; and the other evidence, which has only an instant. */
enum { TURNS_RELEASED, TURNS_SAMPLED, TURNS_SEEN, TURN_LISTS };

struct locks {
	VEC(struct lock_wait) waits;	/* by end */
	VEC(struct lock_turn) turns[TURN_LISTS];	/* by lock and end, once finalized */
	VEC(struct lock_stack) stacks;
	VEC(struct stack_frame) frames;
	struct map stack_map;
};

/* Such as "mutex" or "rwsem:R", for a wait's flags; NULL for a kind that is not known. */
const char *lock_type_name(u32 flags);

/* Returns the part of @wait that ends at @time and has one holder, who may be unknown. */
struct lock_turn lock_turn_at(const struct model *model, const struct lock_wait *wait, s64 time);
/* Returns the longest of those parts. */
struct lock_turn lock_main_turn(const struct model *model, const struct lock_wait *wait);
/* Returns a frame of @stack, which may be NONE. The innermost is at depth 0. */
struct stack_frame lock_frame(const struct model *model, u32 stack, u32 depth);

/* Returns the holder, or NONE. A sample is good for totals, but not for one moment. */
static inline u32 lock_holder(const struct lock_turn *turn)
{
	return turn->evidence == BY_SAMPLE ? NONE : turn->task;
}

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
