/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The lock events. They are uAPI: add to them, and change nothing.
 * The comments on the events are the manual's text for them.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM gpuline

#if !defined(_TRACE_GPULINE_LOCK_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_GPULINE_LOCK_H

#include <linux/tracepoint.h>

#include "lock.h"

TRACE_DEFINE_ENUM(GPULINE_LOCK_CLASS_MMAP_LOCK);
TRACE_DEFINE_ENUM(GPULINE_LOCK_CLASS_SIGLOCK);
TRACE_DEFINE_ENUM(GPULINE_LOCK_CLASS_I_RWSEM);
TRACE_DEFINE_ENUM(GPULINE_LOCK_CLASS_DMA_RESV);

/**
 * DOC: lock_wait
 *
 * A wait for a kernel lock has ended. The event fires in the waiter, after its
 * stack was unwound, so its timestamp is a few microseconds past the end.
 *
 * ``u64 lock``
 *	The lock's address, as in the kernel's ``contention_begin``. The text
 *	shows a hash of it.
 * ``u64 wait_ns``
 *	How long the wait lasted, on the ``mono`` clock. The time spent
 *	unwinding this waiter, also for waits inside this one, is left out. That
 *	of holders ahead of it is not, since it lengthened their hold.
 * ``u64 weight_ns``
 *	The waiting that this event stands for: ``wait_ns``, or the lock's
 *	threshold if the wait was sampled. Add these up, not ``wait_ns``.
 * ``u64 caller``
 *	The return address in the function that asked for the lock.
 * ``u32 flags``
 *	The kind of lock and what is known of the wait: enum gpuline_lock_flags.
 * ``s32 ret``
 *	0 if the lock was taken. Otherwise a negative errno: ``-EDEADLK`` for a
 *	ww_mutex back-off, ``-EINTR`` for a signal, ``-ETIME`` or ``-ETIMEDOUT``.
 * ``s32 owner_pid``
 *	The thread that held the lock when the wait began, in the initial pid
 *	namespace.
 * ``u64 stack[]``
 *	Return addresses from ``caller`` outwards, ``lock_stack_depth`` at most.
 *	The text leaves them out.
 * ``u32 lock_class``
 *	What the lock is part of: enum gpuline_lock_class. The text has a name
 *	such as ``mmap_lock``, and nothing for other locks. Since ABI version 2.
 */
TRACE_EVENT(lock_wait,
	TP_PROTO(const struct gpuline_lock_report *report, u32 lock_class),
	TP_ARGS(report, lock_class),
	TP_STRUCT__entry(
		__field(u64, lock)
		__field(u64, wait_ns)
		__field(u64, weight_ns)
		__field(u64, caller)
		__field(u32, flags)
		__field(s32, ret)
		__field(s32, owner_pid)
		__dynamic_array(u64, stack, report->depth)
		__field(u32, lock_class)
	),
	TP_fast_assign(
		__entry->lock = (unsigned long)report->lock;
		__entry->wait_ns = report->wait_ns;
		__entry->weight_ns = report->weight_ns;
		__entry->caller = report->depth ? report->stack[0] : 0;
		__entry->flags = report->flags;
		__entry->ret = report->ret;
		__entry->owner_pid = report->owner_pid;
		__entry->lock_class = lock_class;
		gpuline_lock_copy_stack(__get_dynamic_array(stack), report);
	),
	TP_printk("lock=%p flags=0x%x ret=%d wait_ns=%llu weight_ns=%llu owner_pid=%d caller=%pS%s%s",
		  (void *)(unsigned long)__entry->lock, __entry->flags, __entry->ret,
		  __entry->wait_ns, __entry->weight_ns, __entry->owner_pid,
		  (void *)(unsigned long)__entry->caller, __entry->lock_class ? " lock_class=" : "",
		  __entry->lock_class ?
		  __print_symbolic(__entry->lock_class,
				   { GPULINE_LOCK_CLASS_MMAP_LOCK, "mmap_lock" },
				   { GPULINE_LOCK_CLASS_SIGLOCK, "siglock" },
				   { GPULINE_LOCK_CLASS_I_RWSEM, "i_rwsem" },
				   { GPULINE_LOCK_CLASS_DMA_RESV, "dma_resv" }) : "")
);

/**
 * DOC: lock_pending
 *
 * A wait is still open. The event fires once for each such wait, whatever its
 * length, in a task that writes to ``/sys/kernel/gpuline/lock_pending``. Only
 * waits that began while a lock event was on are known.
 *
 * ``s32 pid``
 *	The waiter, or with ``GPULINE_LOCK_IRQ`` the thread that it interrupted.
 * ``u64 lock``, ``u32 flags``, ``s32 owner_pid``
 *	As in ``lock_wait``.
 * ``u64 wait_ns``, ``u64 weight_ns``
 *	Both are how long it has waited so far.
 * ``s32 ret``
 *	Always 0.
 * ``u64 caller``, ``u64 stack[]``
 *	As in ``lock_wait``, but known only for a waiter that is asleep.
 */
TRACE_EVENT(lock_pending,
	TP_PROTO(const struct gpuline_lock_report *report, pid_t pid),
	TP_ARGS(report, pid),
	TP_STRUCT__entry(
		__field(u64, lock)
		__field(u64, wait_ns)
		__field(u64, weight_ns)
		__field(u64, caller)
		__field(u32, flags)
		__field(s32, ret)
		__field(s32, owner_pid)
		__field(s32, pid)
		__dynamic_array(u64, stack, report->depth)
	),
	TP_fast_assign(
		__entry->lock = (unsigned long)report->lock;
		__entry->wait_ns = report->wait_ns;
		__entry->weight_ns = report->weight_ns;
		__entry->caller = report->depth ? report->stack[0] : 0;
		__entry->flags = report->flags;
		__entry->ret = report->ret;
		__entry->owner_pid = report->owner_pid;
		__entry->pid = pid;
		gpuline_lock_copy_stack(__get_dynamic_array(stack), report);
	),
	TP_printk("pid=%d lock=%p flags=0x%x ret=%d wait_ns=%llu weight_ns=%llu owner_pid=%d caller=%pS",
		  __entry->pid, (void *)(unsigned long)__entry->lock, __entry->flags,
		  __entry->ret, __entry->wait_ns, __entry->weight_ns, __entry->owner_pid,
		  (void *)(unsigned long)__entry->caller)
);

/**
 * DOC: lock_holder
 *
 * A task woke a waiter as it unlocked a mutex, an rtmutex or a reader-writer
 * semaphore; on PREEMPT_RT, also a ``spinlock_t`` or an rwlock. The event fires
 * in that task. It describes the task's turn, which began at the previous such
 * release or, if that is later, when the lock came to have a queue. A holder that
 * woke nobody has no event, and its time is in the next turn. Since ABI version 2.
 *
 * ``u64 lock``
 *	The lock's address, as in the ``lock_wait`` of those who were waiting.
 * ``u64 held_ns``
 *	How long the turn lasted, up to this event, on the ``mono`` clock.
 * ``u64 blocked_ns``
 *	How long the tasks that are still in the lock's queue waited during the
 *	turn, added up. With several of them it exceeds ``held_ns``. The time
 *	spent unwinding this task is left out.
 * ``u64 weight_ns``
 *	The waiting that this event stands for: ``blocked_ns``, or more if the
 *	release was sampled. Add these up, not ``blocked_ns``.
 * ``u64 caller``
 *	The return address in the function that unlocked. If unlocking was the
 *	last thing that this function did, it may be in that function's caller.
 * ``u32 flags``
 *	The kind of lock, as in the wait of ``waiter_pid``;
 *	``GPULINE_LOCK_SAMPLED`` and ``GPULINE_LOCK_THROTTLED``; and
 *	``GPULINE_LOCK_NO_STACK`` if the unwinder stopped at the unlock function.
 * ``s32 waiter_pid``
 *	The thread that was woken, in the initial pid namespace.
 * ``u64 stack[]``
 *	As in ``lock_wait``.
 */
TRACE_EVENT(lock_holder,
	TP_PROTO(const struct gpuline_lock_report *report, u64 held_ns, pid_t waiter_pid),
	TP_ARGS(report, held_ns, waiter_pid),
	TP_STRUCT__entry(
		__field(u64, lock)
		__field(u64, held_ns)
		__field(u64, blocked_ns)
		__field(u64, weight_ns)
		__field(u64, caller)
		__field(u32, flags)
		__field(s32, waiter_pid)
		__dynamic_array(u64, stack, report->depth)
	),
	TP_fast_assign(
		__entry->lock = (unsigned long)report->lock;
		__entry->held_ns = held_ns;
		__entry->blocked_ns = report->wait_ns;
		__entry->weight_ns = report->weight_ns;
		__entry->caller = report->depth ? report->stack[0] : 0;
		__entry->flags = report->flags;
		__entry->waiter_pid = waiter_pid;
		gpuline_lock_copy_stack(__get_dynamic_array(stack), report);
	),
	TP_printk("lock=%p flags=0x%x held_ns=%llu blocked_ns=%llu weight_ns=%llu waiter_pid=%d caller=%pS",
		  (void *)(unsigned long)__entry->lock, __entry->flags, __entry->held_ns,
		  __entry->blocked_ns, __entry->weight_ns, __entry->waiter_pid,
		  (void *)(unsigned long)__entry->caller)
);

#endif /* _TRACE_GPULINE_LOCK_H */

#undef TRACE_INCLUDE_FILE
#define TRACE_INCLUDE_FILE gpuline_lock
#include <trace/define_trace.h>
