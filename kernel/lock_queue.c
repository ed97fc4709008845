// SPDX-License-Identifier: GPL-2.0
/*
 * Adds up how long the waiters of a sleeping lock have waited since its last release, in
 * a time that does not depend on their number. A lock's address is only ever a key here.
 *
 * A turn lasts from one release, or from the first waiter's arrival, to the next release.
 * A waiter's share of it began when it joined, or with the turn if that is later. So the
 * total is waiters * now - the sum of those beginnings. The count and the sum share one
 * word, and change together. Since the word holds nanoseconds, a cmpxchg() on it also
 * fails if the queue has meanwhile been given to another lock.
 *
 * Waiters that arrive together can each start a queue for the same lock. That is harmless,
 * because a release looks at all of them.
 */
#include <linux/atomic.h>
#include <linux/bitops.h>
#include <linux/cache.h>
#include <linux/hash.h>
#include <linux/minmax.h>
#include <linux/string.h>

#include "lock_queue.h"

#define SET_BITS	8
#define WAYS		4

/* The count is wide enough for every slot in lock_table.c. The sum may wrap. */
#define COUNT_BITS	13
#define COUNT_MASK	(BIT(COUNT_BITS) - 1)
/* In place of a count: the first waiter is filling the queue in. */
#define STARTING	COUNT_MASK

struct lock_queue {
	atomic64_t state;	/* the queue is free if the count is 0 */
	const void *lock;
	u64 since;		/* when the present turn began */
};

static struct lock_queue queues[WAYS << SET_BITS] ____cacheline_aligned;

/* Return: the first of the WAYS queues that @lock can have. */
static struct lock_queue *set_of(const void *lock)
{
	return &queues[hash_ptr(lock, SET_BITS) * WAYS];
}

/* Return: the state of @count waiters whose shares began at @time. States can be added. */
static u64 state_of(u64 count, u64 time)
{
	return (count * time << COUNT_BITS) + count;
}

/* Return: how many wait in @queue for @lock, and in @state what that was read from. */
static unsigned int count_waiters(struct lock_queue *queue, const void *lock, s64 *state)
{
	unsigned int count;

	/* Pairs with start(), and with the cmpxchg() in gpuline_queue_end_turn(). */
	*state = atomic64_read_acquire(&queue->state);
	count = *state & COUNT_MASK;
	return count != STARTING && READ_ONCE(queue->lock) == lock ? count : 0;
}

static u64 turn_length(const struct lock_queue *queue, u64 now)
{
	return max_t(s64, now - READ_ONCE(queue->since), 0);
}

static bool join(struct lock_queue *queue, const void *lock, u64 time)
{
	s64 state;

	while (count_waiters(queue, lock, &state))
		if (atomic64_try_cmpxchg(&queue->state, &state, state + state_of(1, time)))
			return true;
	return false;
}

static bool start(struct lock_queue *queue, const void *lock, u64 time)
{
	s64 state = atomic64_read(&queue->state);

	if ((state & COUNT_MASK) || !atomic64_try_cmpxchg(&queue->state, &state, STARTING))
		return false;

	WRITE_ONCE(queue->lock, lock);
	WRITE_ONCE(queue->since, time);
	/* Pairs with count_waiters(). */
	atomic64_set_release(&queue->state, state_of(1, time));
	return true;
}

/* Return: the id to leave with, or 0 if too many other locks have waiters. */
u32 gpuline_queue_join(const void *lock, u64 time)
{
	struct lock_queue *set = set_of(lock), *queue;

	for (queue = set; queue < set + WAYS; queue++)
		if (join(queue, lock, time))
			return queue - queues + 1;
	for (queue = set; queue < set + WAYS; queue++)
		if (start(queue, lock, time))
			return queue - queues + 1;
	return 0;
}

/* The waiter takes its share of the present turn with it. */
void gpuline_queue_leave(u32 id, u64 joined)
{
	struct lock_queue *queue = &queues[id - 1];
	s64 state;
	u64 began;

	do {
		/* Pairs with gpuline_queue_end_turn(): its state comes with its queue->since. */
		state = atomic64_read_acquire(&queue->state);
		began = max(joined, READ_ONCE(queue->since));
	} while (!atomic64_try_cmpxchg(&queue->state, &state, state - state_of(1, began)));
}

/* Return: how long the waiters for @lock have waited in the present turn, added up. */
u64 gpuline_queue_blocked_ns(const void *lock, u64 now)
{
	struct lock_queue *set = set_of(lock), *queue;
	u64 total_ns = 0;

	for (queue = set; queue < set + WAYS; queue++) {
		s64 state, ns;
		u64 count = count_waiters(queue, lock, &state);

		if (!count)
			continue;
		ns = (s64)(state_of(count, now) - state) >> COUNT_BITS;
		/* A waiter that raced with the last release leaves the sum a little off. */
		total_ns += min_t(u64, max_t(s64, ns, 0), count * turn_length(queue, now));
	}
	return total_ns;
}

/* Begins a new turn for those who wait for @lock. Return: the length of the old one. */
u64 gpuline_queue_end_turn(const void *lock, u64 now)
{
	struct lock_queue *set = set_of(lock), *queue;
	unsigned int count;
	u64 held_ns = 0;
	s64 state;

	for (queue = set; queue < set + WAYS; queue++) {
		while ((count = count_waiters(queue, lock, &state))) {
			held_ns = max(held_ns, turn_length(queue, now));
			/* If another lock has just taken the queue, its turn begins now too. */
			WRITE_ONCE(queue->since, now);
			if (atomic64_try_cmpxchg(&queue->state, &state, state_of(count, now)))
				break;
		}
	}
	return held_ns;
}

/* No probe that uses the queues may be running. */
void gpuline_queues_clear(void)
{
	memset(queues, 0, sizeof(queues));
}
