/* SPDX-License-Identifier: GPL-2.0 */
/* The waits that have begun and not ended. Nothing here locks or allocates. */
#ifndef GPULINE_LOCK_TABLE_H
#define GPULINE_LOCK_TABLE_H

#include <linux/types.h>

struct task_struct;

/* Only the waiter writes to its slot. Others read a copy, through gpuline_waits_for_each(). */
struct open_wait {
	const void *lock;
	struct task_struct *task;	/* current when it began, or NULL; holds no reference */
	u64 start;
	u64 excluded_ns;		/* the time spent recording waits inside it */
	unsigned long switches;		/* task->nvcsw when it began */
	pid_t pid;
	pid_t owner_pid;
	u32 flags;
	unsigned int sequence;		/* odd while it is open */
	/* These are lock_holder.c's. It clears @queue before the slot closes. */
	u32 queue;			/* its id in lock_queue.c, or 0 */
	u32 queued_after_ns;		/* from @start until it joined that */
};

/* @slot is where @copy came from. @cpu is the waiter's if it spins. */
typedef void (*open_wait_fn)(const struct open_wait *copy, struct open_wait *slot, int cpu);

/* For the waiter, in any context. */
void gpuline_wait_open_spinning(const void *lock, u32 kind);
void gpuline_wait_open_sleeping(const void *lock, u32 kind);
struct open_wait *gpuline_wait_find(const void *lock);
void gpuline_wait_close(struct open_wait *wait);
void gpuline_waits_exclude(u64 ns);

/* For anyone. */
bool gpuline_wait_is_open(const struct task_struct *task);
bool gpuline_wait_copy_queued(const struct task_struct *task, struct open_wait *copy);
bool gpuline_wait_is_nested(const struct open_wait *copy, int cpu);
bool gpuline_wait_still_open(const struct open_wait *copy, const struct open_wait *slot);
void gpuline_waits_for_each(open_wait_fn fn);
unsigned long gpuline_waits_dropped(void);
void gpuline_waits_unqueue(void);
void gpuline_waits_clear(void);

#endif /* GPULINE_LOCK_TABLE_H */
