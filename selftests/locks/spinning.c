// SPDX-License-Identifier: GPL-2.0
/*
 * Spinlocks and rwlocks.
 *
 * The holders go straight to the architecture's lock. That lets them keep
 * interrupts on while they wait for another CPU, which lockdep would forbid.
 */
#include <linux/bits.h>
#include <linux/rbtree.h>
#include <linux/smp.h>
#include <linux/spinlock.h>

#include "locks.h"

static DEFINE_RAW_SPINLOCK(locks_raw_spinlock);
static DEFINE_RAW_SPINLOCK(locks_outer_spinlock);
static DEFINE_SPINLOCK(locks_spinlock);
static DEFINE_RWLOCK(locks_rwlock);
static arch_spinlock_t locks_arch_spinlock = __ARCH_SPIN_LOCK_UNLOCKED;

/* The kernel does not trace a spinlock's first waiter, so the holder plays that part too. */
static void hold_queue(arch_spinlock_t *lock)
{
	preempt_disable();
	arch_spin_lock(lock);
	atomic_or(_Q_PENDING_VAL, &lock->val);
}

static void release_queue(arch_spinlock_t *lock)
{
	atomic_andnot(_Q_PENDING_VAL, &lock->val);
	arch_spin_unlock(lock);
	preempt_enable();
}

static bool has_queue(arch_spinlock_t *lock)
{
	return atomic_read(&lock->val) & _Q_TAIL_MASK;
}

#define DEFINE_QUEUE_HOLDER(name, lock)				\
	static void hold_##name(void) { hold_queue(lock); }		\
	static void release_##name(void) { release_queue(lock); }	\
	static bool name##_queued(void) { return has_queue(lock); }

DEFINE_QUEUE_HOLDER(raw, &locks_raw_spinlock.raw_lock)
DEFINE_QUEUE_HOLDER(outer, &locks_outer_spinlock.raw_lock)
DEFINE_QUEUE_HOLDER(arch, &locks_arch_spinlock)

static noinline void take_raw_spinlock(void)
{
	unsigned long flags;

	raw_spin_lock_irqsave(&locks_raw_spinlock, flags);
	raw_spin_unlock_irqrestore(&locks_raw_spinlock, flags);
}

/* The one kind that lockdep lets an NMI wait for. */
static noinline void take_arch_spinlock(void)
{
	preempt_disable();
	arch_spin_lock(&locks_arch_spinlock);
	arch_spin_unlock(&locks_arch_spinlock);
	preempt_enable();
}

static noinline void take_spinlock(void)
{
	spin_lock_bh(&locks_spinlock);
	spin_unlock_bh(&locks_spinlock);
}

static noinline void take_rwlock_read(void)
{
	unsigned long flags;

	read_lock_irqsave(&locks_rwlock, flags);
	read_unlock_irqrestore(&locks_rwlock, flags);
}

static noinline void take_rwlock_write(void)
{
	unsigned long flags;

	write_lock_irqsave(&locks_rwlock, flags);
	write_unlock_irqrestore(&locks_rwlock, flags);
}

/* Spins with interrupts on. */
static noinline void take_outer_spinlock(void)
{
	raw_spin_lock(&locks_outer_spinlock);
	raw_spin_unlock(&locks_outer_spinlock);
}

/* As take_outer_spinlock(), but an interrupt arrives and waits in take_raw_spinlock(). */
static noinline void take_interrupted_spinlock(void)
{
	raw_spin_lock(&locks_outer_spinlock);
	/* Differs from its twin, so that the compiler does not merge the two. */
	cpu_relax();
	raw_spin_unlock(&locks_outer_spinlock);
}

static void interrupt_handler(void *unused)
{
	take_raw_spinlock();
}

static call_single_data_t interrupt = CSD_INIT(interrupt_handler, NULL);
static bool interrupt_sent;

static void hold_both(void)
{
	interrupt_sent = false;
	hold_outer();
	hold_raw();
}

static void release_both(void)
{
	release_raw();
	release_outer();
}

static bool both_queued(void)
{
	if (!interrupt_sent && outer_queued())
		interrupt_sent = !smp_call_function_single_async(locks_waiter_cpu, &interrupt);
	return raw_queued();
}

#ifdef CONFIG_PREEMPT_RT
#define RWLOCK_CONTEXTS BIT(IN_SOFTIRQ)

static void hold_spinlock(void)
	__acquires(&locks_spinlock)
{
	spin_lock_bh(&locks_spinlock);
}

static void release_spinlock(void)
	__releases(&locks_spinlock)
{
	spin_unlock_bh(&locks_spinlock);
}

static bool spinlock_queued(void)
{
	return !RB_EMPTY_ROOT(&locks_spinlock.lock.waiters.rb_root);
}

static void hold_rwlock(void)
	__acquires(&locks_rwlock)
{
	write_lock_bh(&locks_rwlock);
}

static void release_rwlock(void)
	__releases(&locks_rwlock)
{
	write_unlock_bh(&locks_rwlock);
}

static bool rwlock_queued(void)
{
	return !RB_EMPTY_ROOT(&locks_rwlock.rwbase.rtmutex.waiters.rb_root);
}
#else
#define RWLOCK_CONTEXTS (BIT(IN_SOFTIRQ) | BIT(IN_HARDIRQ))

DEFINE_QUEUE_HOLDER(spinlock, &locks_spinlock.rlock.raw_lock)
DEFINE_QUEUE_HOLDER(rwlock_queue, &locks_rwlock.raw_lock.wait_lock)

static void hold_rwlock(void)
{
	preempt_disable();
	arch_write_lock(&locks_rwlock.raw_lock);
}

static void release_rwlock(void)
{
	arch_write_unlock(&locks_rwlock.raw_lock);
	preempt_enable();
}

static bool rwlock_queued(void)
{
	return arch_spin_is_locked(&locks_rwlock.raw_lock.wait_lock);
}

/* Waits for the rwlock and, inside that wait, for the rwlock's own spinlock. */
static noinline void take_crowded_rwlock(void)
{
	write_lock_irq(&locks_rwlock);
	write_unlock_irq(&locks_rwlock);
}

static void hold_crowded(void)
{
	hold_rwlock();
	hold_rwlock_queue();
}

static void release_crowded(void)
{
	release_rwlock_queue();
	release_rwlock();
}
#endif

const struct scene spinning_scenes[] = {
	SCENE(raw_spinlock, raw, .queued = raw_queued,
	      .contexts = BIT(IN_SOFTIRQ) | BIT(IN_HARDIRQ)),
	SCENE(arch_spinlock, arch, .queued = arch_queued, .contexts = BIT(IN_NMI)),
	SCENE(outer_spinlock, outer, .queued = outer_queued),
	SCENE(interrupted_spinlock, both, .queued = both_queued),
	SCENE(spinlock, spinlock, .queued = spinlock_queued, .contexts = BIT(IN_SOFTIRQ)),
	/* The kernel does not trace a reader in an interrupt. */
	SCENE(rwlock_read, rwlock, .queued = rwlock_queued),
	SCENE(rwlock_write, rwlock, .queued = rwlock_queued, .contexts = RWLOCK_CONTEXTS),
#ifndef CONFIG_PREEMPT_RT
	SCENE(crowded_rwlock, crowded, .queued = rwlock_queue_queued),
#endif
	{}
};
