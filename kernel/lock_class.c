// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises locks that have no symbol because they are inside an allocated object.
 *
 * The current task's own locks are known by their address. For the others this assumes
 * the object around the lock, and checks pointers in it that must lead back to it.
 */
#include <drm/drm_device.h>
#include <drm/drm_gem.h>
#include <linux/fs.h>
#include <linux/mm.h>
#include <linux/sched/signal.h>
#include <linux/uaccess.h>

#include "lock.h"

/* Return: the pointer at @address, which can be anywhere; or NULL unless that is in RAM. */
static const void *peek(const void *address)
{
	const void *value;

	/* A read that does not fault can still have an effect on a device. */
	if (!IS_ALIGNED((unsigned long)address, sizeof(value)) || !virt_addr_valid(address) ||
	    copy_from_kernel_nofault(&value, address, sizeof(value)))
		return NULL;
	return value;
}

/* It takes no typed pointer, because the object may be misaligned or not exist. */
#define PEEK(object, type, member) peek((object) + offsetof(type, member))

static bool is_inode(const void *inode)
{
	return inode && PEEK(inode, struct inode, i_data.host) == inode;
}

/* Any object may keep a pointer to its lock just before it, so look for the device too. */
static bool is_gem_resv(const void *lock)
{
	const void *resv = lock - offsetof(struct dma_resv, lock.base);
	const void *object = resv - offsetof(struct drm_gem_object, _resv), *device;

	if (PEEK(object, struct drm_gem_object, resv) != resv)
		return false;
	device = PEEK(object, struct drm_gem_object, dev);
	return device && is_inode(PEEK(device, struct drm_device, anon_inode));
}

#ifdef CONFIG_PREEMPT_RT
/* Each of these locks is traced as an rtmutex, and an rwsem also under its own address. */
static const void *as_rwsem(const void *lock, u32 kind)
{
	if (kind == GPULINE_LOCK_RT)
		return lock - offsetof(struct rw_semaphore, rwbase.rtmutex);
	return kind & GPULINE_LOCK_RT ? lock : NULL;
}

#define MUTEX_KIND	GPULINE_LOCK_RT
#else
static const void *as_rwsem(const void *lock, u32 kind)
{
	return kind == GPULINE_LOCK_READ || kind == GPULINE_LOCK_WRITE ? lock : NULL;
}

#define MUTEX_KIND	GPULINE_LOCK_MUTEX
#endif

/* Context: any, in the waiter for @lock, which keeps it alive. */
enum gpuline_lock_class gpuline_lock_class(const void *lock, u32 flags)
{
	const struct sighand_struct *sighand = rcu_access_pointer(current->sighand);
	const u32 kind = flags & GPULINE_LOCK_KIND_BITS;
	const void *rwsem = as_rwsem(lock, kind);
	const struct mm_struct *mm = current->mm;

	if (sighand && lock == &sighand->siglock)
		return GPULINE_LOCK_CLASS_SIGLOCK;
	if (mm && rwsem == &mm->mmap_lock)
		return GPULINE_LOCK_CLASS_MMAP_LOCK;
	if (rwsem && is_inode(rwsem - offsetof(struct inode, i_rwsem)))
		return GPULINE_LOCK_CLASS_I_RWSEM;
	if (kind == MUTEX_KIND && is_gem_resv(lock))
		return GPULINE_LOCK_CLASS_DMA_RESV;
	return GPULINE_LOCK_CLASS_OTHER;
}
