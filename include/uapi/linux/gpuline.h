/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The values that appear in the fields of the "gpuline" trace events.
 *
 * There is no record layout here on purpose: a reader finds each field by name
 * in the event's tracefs format file. Values are only ever added, so a reader
 * must ignore flag bits that it does not know.
 */
#ifndef _UAPI_LINUX_GPULINE_H
#define _UAPI_LINUX_GPULINE_H

/*
 * Grows by one with each release that adds an event, a field or a value. The
 * loaded module's is in /sys/kernel/gpuline/abi_version.
 */
#define GPULINE_ABI_VERSION 2

/* How many fences are looked at in one dependency that is an array or a chain. */
#define GPULINE_DEP_MAX_FENCES 32

/* How many fences are looked at in all of a job's dependencies. A container counts as one more. */
#define GPULINE_JOB_MAX_FENCES 128

/* How many fences are looked at in all the planes of a commit, counted in the same way. */
#define GPULINE_FLIP_MAX_FENCES 64

/* How many commits, on all devices together, can be in progress and still have a flip_end. */
#define GPULINE_FLIP_MAX_COMMITS 64

/**
 * enum gpuline_priority - the ``priority`` of a job; higher is more urgent
 * @GPULINE_PRIORITY_LOW: Background work.
 * @GPULINE_PRIORITY_NORMAL: What a client gets unless it asks.
 * @GPULINE_PRIORITY_HIGH: Ahead of ordinary clients, as for a compositor.
 * @GPULINE_PRIORITY_KERNEL: The scheduler's top level. A driver that leaves
 *	priorities to its firmware puts every job here.
 *
 * Two ranks can be compared only if their jobs are on the same scheduler.
 */
enum gpuline_priority {
	GPULINE_PRIORITY_LOW		= 0,
	GPULINE_PRIORITY_NORMAL		= 1,
	GPULINE_PRIORITY_HIGH		= 2,
	GPULINE_PRIORITY_KERNEL		= 3,
};

/**
 * enum gpuline_job_flags - the ``flags`` of job_queue, job_run and job_done
 * @GPULINE_JOB_NO_DEVICE: The ring belongs to no device, and ``dev`` is empty.
 * @GPULINE_JOB_NO_SCHED: The driver reported the job itself, without the DRM
 *	scheduler. ``priority``, ``job_count``, ``credits``, ``credit_limit``
 *	and ``credits_in_flight`` are unknown.
 * @GPULINE_JOB_NO_CLIENT: job_queue only. ``client_id`` is unknown.
 * @GPULINE_JOB_KERNEL: job_queue only. The job is the kernel's own, not a
 *	client's: its ``client_id`` is one that drivers keep for themselves or,
 *	where that is unknown, a kernel thread queued it.
 * @GPULINE_JOB_NO_HW_FENCE: job_done only. The job holds no hardware fence, so
 *	``hw_context`` and ``hw_seqno`` are unknown: it never ran, the driver
 *	returned none, or a reset dropped it.
 *
 * A field that a flag calls unknown holds zero, which means nothing.
 */
enum gpuline_job_flags {
	GPULINE_JOB_NO_DEVICE		= 1 << 0,
	GPULINE_JOB_NO_SCHED		= 1 << 1,
	GPULINE_JOB_NO_CLIENT		= 1 << 2,
	GPULINE_JOB_KERNEL		= 1 << 3,
	GPULINE_JOB_NO_HW_FENCE		= 1 << 4,
};

/**
 * enum gpuline_dep_flags - the ``flags`` of job_dep, job_blocked and flip_dep
 * @GPULINE_DEP_JOB: The dependency is a job of a DRM scheduler, named as in
 *	that job's own events. Otherwise it is any other fence, which may still
 *	be a job that has %GPULINE_JOB_NO_SCHED.
 * @GPULINE_DEP_SIGNALED: Not in job_blocked. What the job or commit waits for
 *	had already happened.
 * @GPULINE_DEP_RUN_ONLY: The wait is for the other job to be handed to the
 *	driver, not for it to finish.
 * @GPULINE_DEP_IN_CONTAINER: The fence was found inside a fence array or chain.
 * @GPULINE_DEP_UNOPENED: The fence is itself an array or a chain node, and some
 *	or all of the fences behind it are not reported.
 * @GPULINE_DEP_CUT: Not in job_blocked. This is the last such event of the job or
 *	commit, but that has more dependencies, which are past
 *	%GPULINE_JOB_MAX_FENCES or %GPULINE_FLIP_MAX_FENCES and not reported.
 */
enum gpuline_dep_flags {
	GPULINE_DEP_JOB			= 1 << 0,
	GPULINE_DEP_SIGNALED		= 1 << 1,
	GPULINE_DEP_RUN_ONLY		= 1 << 2,
	GPULINE_DEP_IN_CONTAINER	= 1 << 3,
	GPULINE_DEP_UNOPENED		= 1 << 4,
	GPULINE_DEP_CUT			= 1 << 5,
};

/**
 * enum gpuline_flip_flags - the ``flags`` of flip_queue
 * @GPULINE_FLIP_ASYNC: The flip was asked not to wait for a vblank.
 * @GPULINE_FLIP_MODESET: The CRTC needs a full modeset.
 * @GPULINE_FLIP_INACTIVE: The CRTC is off after the commit.
 * @GPULINE_FLIP_SAME_FB: No plane on the CRTC, apart from a cursor plane, gets
 *	another framebuffer. So this is no new frame, unless the program draws
 *	into the buffer that is on screen.
 * @GPULINE_FLIP_NO_EVENT: The CRTC has no completion event, not even the kernel's
 *	own, so no ``drm_vblank_event_delivered`` follows. This is so when the CRTC
 *	was off and stays off.
 * @GPULINE_FLIP_NO_VBLANK: The device has no vblank counter, so ``seq`` is unknown
 *	and holds zero.
 * @GPULINE_FLIP_NO_END: %GPULINE_FLIP_MAX_COMMITS others were in progress, so this
 *	commit has no flip_end.
 */
enum gpuline_flip_flags {
	GPULINE_FLIP_ASYNC		= 1 << 0,
	GPULINE_FLIP_MODESET		= 1 << 1,
	GPULINE_FLIP_INACTIVE		= 1 << 2,
	GPULINE_FLIP_SAME_FB		= 1 << 3,
	GPULINE_FLIP_NO_EVENT		= 1 << 4,
	GPULINE_FLIP_NO_VBLANK		= 1 << 5,
	GPULINE_FLIP_NO_END		= 1 << 6,
};

/**
 * enum gpuline_lock_flags - the ``flags`` of lock_wait, lock_pending and lock_holder
 * @GPULINE_LOCK_SPIN: A lock whose waiters spin: a spinlock or an rwlock.
 * @GPULINE_LOCK_READ: The reader's side of a reader-writer lock.
 * @GPULINE_LOCK_WRITE: The writer's side of a reader-writer lock.
 * @GPULINE_LOCK_RT: A lock built on an rtmutex.
 * @GPULINE_LOCK_PERCPU: A percpu-rwsem.
 * @GPULINE_LOCK_MUTEX: A mutex or a ww_mutex.
 * @GPULINE_LOCK_SLEPT: The waiter slept during the wait.
 * @GPULINE_LOCK_NESTED: The wait lies inside another, which includes its time.
 * @GPULINE_LOCK_NO_OWNER: ``owner_pid`` is unknown.
 * @GPULINE_LOCK_NO_STACK: ``caller`` and ``stack`` are unknown.
 * @GPULINE_LOCK_SAMPLED: The wait was shorter than the lock's threshold, and stands
 *	for others that were not recorded: ``weight_ns`` is more than ``wait_ns``.
 *	In lock_holder the same goes for the release and its ``blocked_ns``.
 * @GPULINE_LOCK_IRQ: The waiter was a softirq, a hard interrupt or an NMI, not
 *	the task that the event names.
 * @GPULINE_LOCK_THROTTLED: Not in lock_pending. Recording had used up this lock's
 *	budget, so the lock's threshold was higher than ``lock_threshold_ns``.
 *
 * The low byte is the kind of lock; a semaphore has none of its bits.
 */
enum gpuline_lock_flags {
	GPULINE_LOCK_SPIN		= 1 << 0,
	GPULINE_LOCK_READ		= 1 << 1,
	GPULINE_LOCK_WRITE		= 1 << 2,
	GPULINE_LOCK_RT			= 1 << 3,
	GPULINE_LOCK_PERCPU		= 1 << 4,
	GPULINE_LOCK_MUTEX		= 1 << 5,
	GPULINE_LOCK_SLEPT		= 1 << 8,
	GPULINE_LOCK_NESTED		= 1 << 9,
	GPULINE_LOCK_NO_OWNER		= 1 << 10,
	GPULINE_LOCK_NO_STACK		= 1 << 11,
	GPULINE_LOCK_SAMPLED		= 1 << 12,
	GPULINE_LOCK_IRQ		= 1 << 13,
	GPULINE_LOCK_THROTTLED		= 1 << 14,
};

/**
 * enum gpuline_lock_class - the ``lock_class`` of lock_wait
 * @GPULINE_LOCK_CLASS_MMAP_LOCK: The ``mmap_lock`` of the waiter's own address space.
 * @GPULINE_LOCK_CLASS_SIGLOCK: The ``siglock`` of the process that the event names.
 * @GPULINE_LOCK_CLASS_I_RWSEM: An inode's ``i_rwsem``.
 * @GPULINE_LOCK_CLASS_DMA_RESV: The ``dma_resv`` inside a GEM object. Other buffers
 *	may share it.
 * @GPULINE_LOCK_CLASS_OTHER: Any lock that no other value describes, such as
 *	the ``mmap_lock`` of another process.
 *
 * Treat a value that you do not know as %GPULINE_LOCK_CLASS_OTHER. A later release
 * may recognise more locks.
 */
enum gpuline_lock_class {
	GPULINE_LOCK_CLASS_OTHER	= 0,
	GPULINE_LOCK_CLASS_MMAP_LOCK	= 1,
	GPULINE_LOCK_CLASS_SIGLOCK	= 2,
	GPULINE_LOCK_CLASS_I_RWSEM	= 3,
	GPULINE_LOCK_CLASS_DMA_RESV	= 4,
};

#endif /* _UAPI_LINUX_GPULINE_H */
