/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The ioctls of gpuline_sim, the test GPU.  They are private to the selftests
 * and change with them.
 */
#ifndef GPULINE_SIM_H
#define GPULINE_SIM_H

#include <linux/types.h>
#ifdef __KERNEL__
#include <uapi/drm/drm.h>
#else
#include <libdrm/drm.h>
#endif

#define SIM_DRIVER_NAME		"gpuline_sim"
#define SIM_DEVICES		2	/* "gpuline_sim.0" and "gpuline_sim.1" */
#define SIM_WAIT_SECONDS	60	/* then an ioctl that waits fails with ETIME */

/*
 * Each device has these rings.  A ring feeds one engine, which runs one job at a time.
 * From Linux 6.17 the kernel's own gpu_scheduler events crash on the nodev ring.
 */
enum sim_ring {
	SIM_RING_GFX,		/* "gfx": holds two jobs */
	SIM_RING_COMPUTE,	/* "compute": holds four */
	SIM_RING_COPY,		/* "copy": holds one */
	SIM_RING_VIDEO0,	/* "video": holds two */
	SIM_RING_VIDEO1,	/* "video" again: only sched_id tells the two apart */
	SIM_RING_NODEV,		/* "nodev": holds two; its scheduler has no struct device */
	SIM_RING_DIRECT,	/* "direct": holds one; no drm_sched, but linux/gpuline.h */
	SIM_RINGS
};

#define SIM_RING_NAMES { "gfx", "compute", "copy", "video", "video", "nodev", "direct" }

enum sim_priority {
	SIM_PRIORITY_NORMAL,
	SIM_PRIORITY_LOW,
	SIM_PRIORITY_HIGH,
	SIM_PRIORITY_KERNEL,
	SIM_PRIORITIES
};

/* Give the queue a scheduler of its own, named as the ring, on the ring's engine. */
#define SIM_QUEUE_OWN_SCHED	(1 << 0)

/**
 * struct sim_queue_create - make a queue, which is a scheduler entity
 * @ring_mask: bit N is ring N; with several, the scheduler moves the queue between them
 * @priority: an enum sim_priority
 * @flags: SIM_QUEUE_*
 * @credit_limit: with SIM_QUEUE_OWN_SCHED, its scheduler's limit; 0 for the ring's
 * @last_seqno: the first job gets the seqno after this one
 * @id: out, the queue
 * @fence_context: out, the context of its jobs' finished fences
 */
struct sim_queue_create {
	__u32 ring_mask;
	__u32 priority;
	__u32 flags;
	__u32 credit_limit;
	__u32 last_seqno;
	__u32 id;
	__u64 fence_context;
};

/* Names a queue, a job or a fence, as the ioctl says. */
struct sim_id {
	__u32 id;
	__u32 pad;
};

/*
 * How a job ends.  A hanging job occupies the engine for its duration; then the
 * engine's watchdog starts the scheduler's timeout handler.
 */
enum sim_outcome {
	SIM_OK,
	SIM_ERROR,		/* its hardware fence gets -EIO */
	SIM_RUN_NULL,		/* run_job() returns NULL */
	SIM_RUN_ERROR,		/* run_job() returns -ENOMEM */
	SIM_HANG_CANCEL,	/* recovery drops it and the ring's other jobs: -ECANCELED */
	SIM_HANG_RESUBMIT,	/* recovery fails it with -ETIME and runs the others again */
	SIM_HANG_RETRY,		/* recovery runs them all again, and it succeeds */
	SIM_OUTCOMES
};

/* Stay on the engine until released.  The duration counts from then. */
#define SIM_SUBMIT_HOLD			(1 << 0)
/* When it hangs, the timeout handler stops the ring, then waits for a release. */
#define SIM_SUBMIT_HOLD_RECOVERY	(1 << 1)
/* Set DRM_SCHED_FENCE_DONT_PIPELINE on its finished fence; EOPNOTSUPP without it. */
#define SIM_SUBMIT_DONT_PIPELINE	(1 << 2)
/* Take the device's dma_resv while submitting. */
#define SIM_SUBMIT_LOCK_RESV		(1 << 3)
/* Have a kernel thread queue it. */
#define SIM_SUBMIT_FROM_KTHREAD		(1 << 4)
/* Give it a client id that drivers keep for their own jobs: 0, or the highest. */
#define SIM_SUBMIT_CLIENT_ZERO		(1 << 5)
#define SIM_SUBMIT_CLIENT_MAX		(1 << 6)
/* Reserve a slot after its dependencies, and leave it unused. */
#define SIM_SUBMIT_RESERVE_DEP		(1 << 7)

/* Do not declare this dependency: return it from prepare_job(). */
#define SIM_SYNC_PREPARE	(1 << 0)
/* It is a scheduler's job; depend on its scheduled fence. */
#define SIM_SYNC_SCHEDULED	(1 << 1)

/* A syncobj, and a point on it if it is a timeline. */
struct sim_sync {
	__u32 handle;
	__u32 flags;
	__u64 point;
};

#define SIM_MAX_DEPS		256
#define SIM_MAX_DEP_COPIES	100000
#define SIM_MAX_DURATION_NS	60000000000ULL

/**
 * struct sim_submit - queue a job
 * @queue: from SIM_IOCTL_QUEUE_CREATE
 * @flags: SIM_SUBMIT_*
 * @duration_ns: time on the engine; with 0 an idle engine ends it inside run_job()
 * @outcome: an enum sim_outcome; the direct ring takes only SIM_OK and SIM_ERROR
 * @credits: 0 means 1; more is EOPNOTSUPP where the scheduler counts jobs
 * @in: address of @in_count struct sim_sync, the dependencies
 * @out: receives the finished fence, unless its handle is 0
 * @in_count: at most SIM_MAX_DEPS
 * @id: out, names the job to any client of this device
 * @fence_context: out, of the finished fence
 * @fence_seqno: out, of the finished fence
 * @ring: out, the ring it went to
 * @dep_copies: list the first dependency this many more times, as if each were another
 * @push_ns: out, how long it took to hand the job to the scheduler
 */
struct sim_submit {
	__u32 queue;
	__u32 flags;
	__u64 duration_ns;
	__u32 outcome;
	__u32 credits;
	__u64 in;
	struct sim_sync out;
	__u32 in_count;
	__u32 id;
	__u64 fence_context;
	__u64 fence_seqno;
	__u32 ring;
	__u32 dep_copies;
	__u64 push_ns;
};

/* A job's progress, in order.  A wait for one stage also ends at any later one. */
enum sim_stage {
	SIM_STAGE_QUEUED,
	SIM_STAGE_RUN,		/* run_job() was called */
	SIM_STAGE_STARTED,	/* it is first on its engine */
	SIM_STAGE_RECOVERY,	/* it hung, and the timeout handler has stopped the ring */
	SIM_STAGE_FREED,	/* its finished fence has signalled, and the driver let go */
	SIM_STAGES
};

struct sim_job_wait {
	__u32 id;
	__u32 stage;
};

/* Put the fence on a context that does not fit in 32 bits. */
#define SIM_FENCE_WIDE_CONTEXT	(1 << 0)

/**
 * struct sim_fence_create - make a fence that belongs to no job
 * @seqno: any 64-bit value
 * @syncobj: receives the fence
 * @flags: SIM_FENCE_*
 * @context: out
 * @id: out, for SIM_IOCTL_FENCE_SIGNAL on this file
 * @pad: zero
 */
struct sim_fence_create {
	__u64 seqno;
	__u32 syncobj;
	__u32 flags;
	__u64 context;
	__u32 id;
	__u32 pad;
};

struct sim_fence_info {
	__s32 fd;		/* any sync_file */
	__u32 pad;
	__u64 context;		/* out */
	__u64 seqno;		/* out */
};

struct sim_time {
	__u64 ns;
};

/* Whether this kernel's scheduler has credits, and DRM_SCHED_FENCE_DONT_PIPELINE. */
#define SIM_FEATURE_CREDITS		(1 << 0)
#define SIM_FEATURE_DONT_PIPELINE	(1 << 1)
/* Whether its jobs carry the DRM client's id. */
#define SIM_FEATURE_CLIENT_ID		(1 << 2)

struct sim_info {
	__u32 index;		/* of the device */
	__u32 features;		/* SIM_FEATURE_* */
	__u64 client_id;	/* of this file, with SIM_FEATURE_CLIENT_ID */
};

#define SIM_IO(nr)		DRM_IO(DRM_COMMAND_BASE + (nr))
#define SIM_IOW(nr, type)	DRM_IOW(DRM_COMMAND_BASE + (nr), struct type)
#define SIM_IOWR(nr, type)	DRM_IOWR(DRM_COMMAND_BASE + (nr), struct type)

/*
 * Closing a file destroys its queues, releases its held jobs, signals its
 * fences and stops the vblank if it started it.
 */
#define SIM_IOCTL_INFO		SIM_IOWR(0, sim_info)
#define SIM_IOCTL_QUEUE_CREATE	SIM_IOWR(1, sim_queue_create)
/* Kills the jobs that have not run; they end once their dependencies have. */
#define SIM_IOCTL_QUEUE_DESTROY	SIM_IOW(2, sim_id)
/* Runs the timeout handler of the queue's scheduler, with nothing hung, and waits for it. */
#define SIM_IOCTL_QUEUE_FAULT	SIM_IOW(3, sim_id)
#define SIM_IOCTL_SUBMIT	SIM_IOWR(4, sim_submit)
#define SIM_IOCTL_JOB_WAIT	SIM_IOW(5, sim_job_wait)
/* Lifts SIM_SUBMIT_HOLD if it still stands, else SIM_SUBMIT_HOLD_RECOVERY.  May come early. */
#define SIM_IOCTL_JOB_RELEASE	SIM_IOW(6, sim_id)
#define SIM_IOCTL_FENCE_CREATE	SIM_IOWR(7, sim_fence_create)
#define SIM_IOCTL_FENCE_SIGNAL	SIM_IOW(8, sim_id)
/* Locks the device's dma_resv, waits until a submitter wants it, and keeps it this much longer. */
#define SIM_IOCTL_RESV_HOLD	SIM_IOW(9, sim_time)
/* Waits until a task is in SIM_IOCTL_RESV_HOLD with the lock. */
#define SIM_IOCTL_RESV_WAIT	SIM_IO(10)
/* Starts the device's display, CRTC 0, with this period; 0 stops it. */
#define SIM_IOCTL_VBLANK_SET	SIM_IOW(11, sim_time)
/* Waits for the next vblank, and returns its time on CLOCK_MONOTONIC. */
#define SIM_IOCTL_VBLANK_WAIT	SIM_IOWR(12, sim_time)
#define SIM_IOCTL_FENCE_INFO	SIM_IOWR(13, sim_fence_info)
/* Waits in dma_fence_wait(), as drivers do, for the sync_file whose descriptor is the id. */
#define SIM_IOCTL_FENCE_WAIT	SIM_IOW(14, sim_id)
/* Sleeps in io_schedule(), in state D, as a task that waits for a disk does. */
#define SIM_IOCTL_IO_WAIT	SIM_IOW(15, sim_time)

#endif
