/* SPDX-License-Identifier: GPL-2.0 */
/* Finds who holds a lock, for the kinds that record it. It is inline, as every wait asks. */
#ifndef GPULINE_LOCK_OWNER_H
#define GPULINE_LOCK_OWNER_H

#include <linux/mutex.h>
#include <linux/rcupdate.h>
#include <linux/rtmutex.h>
#include <linux/rwsem.h>
#include <linux/sched.h>
#include <linux/uaccess.h>
#include <uapi/linux/gpuline.h>

/* Each kind of lock keeps flags in the low bits of its owner; no public header names them. */
#define OWNER_STATE_BITS	7UL
#define OWNER_IS_READER		1UL

static inline const void *rtmutex_owner_word(const struct rt_mutex_base *rtmutex)
{
	return &rtmutex->owner;
}

#ifdef CONFIG_PREEMPT_RT
static inline const void *owner_word(const void *lock, u32 kind)
{
	const struct rwbase_rt *rwbase = lock;

	if (kind == GPULINE_LOCK_RT)
		return rtmutex_owner_word(lock);
	/* Until the readers have left, the rtmutex's owner is itself only waiting. */
	if (kind == (GPULINE_LOCK_RT | GPULINE_LOCK_READ) &&
	    atomic_read(&rwbase->readers) == WRITER_BIAS)
		return rtmutex_owner_word(&rwbase->rtmutex);
	return NULL;
}
#else
static inline const void *owner_word(const void *lock, u32 kind)
{
	switch (kind) {
	case GPULINE_LOCK_RT:
		return rtmutex_owner_word(lock);
	case GPULINE_LOCK_MUTEX:
		return &((const struct mutex *)lock)->owner;
	case GPULINE_LOCK_READ:
	case GPULINE_LOCK_WRITE:
		return &((const struct rw_semaphore *)lock)->owner;
	default:
		return NULL;
	}
}
#endif

static inline bool read_owner(const unsigned long *word, u32 kind, pid_t *pid)
{
	const struct task_struct *owner;
	unsigned long value = READ_ONCE(*word);

	/* An rwsem remembers one of its readers, who may have left long ago. */
	if ((kind == GPULINE_LOCK_READ || kind == GPULINE_LOCK_WRITE) && (value & OWNER_IS_READER))
		return false;

	/* A task that exited with the lock held is gone, so this may point anywhere. */
	owner = (const void *)(value & ~OWNER_STATE_BITS);
	return owner && !copy_from_kernel_nofault(pid, &owner->pid, sizeof(*pid));
}

/*
 * @kind is the low byte of the event's flags. Leaves @pid alone on failure.
 *
 * Context: a task that waits for @lock, which keeps it alive. RCU does the same
 * for the owner, should it unlock and exit meanwhile.
 */
static inline bool gpuline_lock_owner(const void *lock, u32 kind, pid_t *pid)
{
	const unsigned long *word = owner_word(lock, kind);
	bool known;

	if (!word)
		return false;

	rcu_read_lock_sched();
	known = read_owner(word, kind, pid);
	rcu_read_unlock_sched();
	return known;
}

#endif /* GPULINE_LOCK_OWNER_H */
