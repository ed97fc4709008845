/* SPDX-License-Identifier: GPL-2.0 */
/* Finds who holds a lock, for the kinds that record it. It is inline, as every wait asks. */
#ifndef GPULINE_LOCK_OWNER_H
#define GPULINE_LOCK_OWNER_H

#include <linux/mm.h>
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

#define OWNER_UNKNOWN		(-1)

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

/*
 * On these architectures copy_from_kernel_nofault() allows the whole linear map, where tasks
 * are allocated. Others may refuse parts of it, or not let a module read it inline.
 */
static inline bool in_linear_map(const void *address)
{
	if (IS_ENABLED(CONFIG_UML) || !(IS_ENABLED(CONFIG_X86_64) || IS_ENABLED(CONFIG_ARM64)))
		return false;
	return (unsigned long)address >= PAGE_OFFSET && address < high_memory;
}

/* This is apart, so that its callers take no variable's address, and need no stack canary. */
static noinline pid_t read_pid_anywhere(const pid_t *from)
{
	pid_t pid;

	return copy_from_kernel_nofault(&pid, from, sizeof(pid)) ? OWNER_UNKNOWN : pid;
}

/*
 * Within the linear map, this does inline just what copy_from_kernel_nofault() would. It must
 * not do so elsewhere: the kernel does not recover from a fault on a user address, for one.
 */
static inline pid_t read_pid(const pid_t *from)
{
	pid_t pid;

	if (unlikely(!in_linear_map(from)))
		return read_pid_anywhere(from);

	pagefault_disable();
	__get_kernel_nofault(&pid, from, pid_t, fault);
	pagefault_enable();
	return pid;
fault:
	pagefault_enable();
	return OWNER_UNKNOWN;
}

static inline pid_t read_owner(const unsigned long *word, u32 kind)
{
	const struct task_struct *owner;
	unsigned long value = READ_ONCE(*word);

	/* An rwsem remembers one of its readers, who may have left long ago. */
	if ((kind == GPULINE_LOCK_READ || kind == GPULINE_LOCK_WRITE) && (value & OWNER_IS_READER))
		return OWNER_UNKNOWN;

	/* A task that exited with the lock held is gone, so this may point anywhere. */
	owner = (const void *)(value & ~OWNER_STATE_BITS);
	return owner ? read_pid(&owner->pid) : OWNER_UNKNOWN;
}

/*
 * @kind is the low byte of the event's flags.
 *
 * Context: a task that waits for @lock, which keeps it alive. RCU does the same
 * for the owner, should it unlock and exit meanwhile.
 * Return: the owner's pid, or a negative number.
 */
static inline pid_t gpuline_lock_owner(const void *lock, u32 kind)
{
	const unsigned long *word = owner_word(lock, kind);
	pid_t pid;

	if (!word)
		return OWNER_UNKNOWN;

	rcu_read_lock_sched();
	pid = read_owner(word, kind);
	rcu_read_unlock_sched();
	return pid;
}

#endif /* GPULINE_LOCK_OWNER_H */
