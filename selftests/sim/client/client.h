/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A client of the test GPU, for tests and the workload.
 *
 * Every fence is held as a sync_file descriptor, so it can be merged, polled,
 * inherited by a child and used on either device.  Functions return 0 or a
 * descriptor, or else a negative errno.  Waits give up with -ETIME after
 * SIM_WAIT_SECONDS, so that a broken test fails instead of hanging.
 */
#ifndef SIM_CLIENT_H
#define SIM_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "../gpuline_sim.h"

#define SIM_US			1000ULL
#define SIM_MS			1000000ULL

/* An open render node: one DRM client. */
struct sim_dev {
	int fd;
	unsigned int index;
	unsigned int features;	/* SIM_FEATURE_* */
	uint64_t client_id;
	char name[24];		/* as in the events' dev field */
};

struct sim_queue {
	const struct sim_dev *dev;
	uint32_t id;
	uint64_t context;	/* of its finished fences */
};

struct sim_fence {
	int fd;			/* a sync_file, or -1 */
	uint64_t context;	/* context and seqno are 0 for a container */
	uint64_t seqno;
	int owner_fd;		/* of a foreign fence: the file that can signal it */
	uint32_t id;
	bool vgem;
};

struct sim_job {
	const struct sim_dev *dev;
	uint32_t id;
	enum sim_ring ring;
	struct sim_fence fence;	/* the finished fence */
	uint64_t push_ns;	/* as in struct sim_submit */
};

/* A timeline syncobj.  Its points are dma_fence_chain nodes. */
struct sim_timeline {
	const struct sim_dev *dev;
	uint32_t handle;
	uint64_t last_point;
};

/* A dependency: @fence, or else @point of @timeline, which must be on the job's sim_dev. */
struct sim_dep {
	const struct sim_fence *fence;
	const struct sim_timeline *timeline;
	uint64_t point;
	bool prepare;		/* known only to prepare_job() */
	bool scheduled;		/* not the job's finished fence, but its scheduled one */
};

/* All zeroes is a job that succeeds at once. */
struct sim_job_args {
	uint64_t duration_ns;
	enum sim_outcome outcome;
	uint32_t flags;		/* SIM_SUBMIT_* */
	uint32_t credits;
	const struct sim_fence *after;	/* shorthand for one more dependency */
	const struct sim_dep *deps;
	size_t dep_count;
	uint32_t dep_copies;	/* as in struct sim_submit */
	bool no_fd;		/* leave fence.fd at -1, which makes it a single ioctl */
};

const char *sim_ring_name(enum sim_ring ring);

/* -ENODEV when gpuline_sim is not loaded. */
int sim_open(struct sim_dev *dev, unsigned int index);
void sim_close(struct sim_dev *dev);

int sim_queue_open(struct sim_queue *queue, const struct sim_dev *dev, enum sim_ring ring,
		   enum sim_priority priority);
/* For the rest of struct sim_queue_create: several rings, an own scheduler, the seqno. */
int sim_queue_create(struct sim_queue *queue, const struct sim_dev *dev,
		     const struct sim_queue_create *args);
int sim_queue_destroy(struct sim_queue *queue);
int sim_queue_fault(const struct sim_queue *queue);

/* The caller ends with sim_fence_close(&job->fence). */
int sim_submit(const struct sim_queue *queue, const struct sim_job_args *args,
	       struct sim_job *job);
/* SIM_STAGE_FREED comes after every event of the job. */
int sim_job_wait(const struct sim_job *job, enum sim_stage stage);
int sim_job_release(const struct sim_job *job);

/* An unsignalled fence of the vgem driver, which signals it itself after ten seconds. */
int sim_fence_vgem(struct sim_fence *fence);
/* An unsignalled fence of no job, with any seqno and no time limit.  @flags: SIM_FENCE_*. */
int sim_fence_foreign(struct sim_fence *fence, const struct sim_dev *dev, uint64_t seqno,
		      uint32_t flags);
/* Signals a fence of either kind. */
int sim_fence_signal(const struct sim_fence *fence);
/* A dma_fence_array, if two or more of the fences are unsignalled and differ in context. */
int sim_fence_merge(struct sim_fence *merged, const struct sim_fence *const *fences, size_t count);
int sim_fence_wait(const struct sim_fence *fence);
/* The same through dma_fence_wait(), which has trace events; poll() has none. */
int sim_fence_wait_in_driver(const struct sim_fence *fence, const struct sim_dev *dev);
/*
 * 0 while unsignalled, 1 after success, or the error that userspace sees.  Older kernels
 * read the scheduler's name for this, so a SIM_QUEUE_OWN_SCHED queue must still exist.
 */
int sim_fence_status(const struct sim_fence *fence);
void sim_fence_close(struct sim_fence *fence);

int sim_timeline_create(struct sim_timeline *timeline, const struct sim_dev *dev);
/* Makes @fence, which may be a merged one, the point ++last_point. */
int sim_timeline_add(struct sim_timeline *timeline, const struct sim_fence *fence);
void sim_timeline_destroy(struct sim_timeline *timeline);

int sim_resv_hold(const struct sim_dev *dev, uint64_t ns);
int sim_resv_wait_held(const struct sim_dev *dev);

int sim_io_wait(const struct sim_dev *dev, uint64_t ns);

int sim_vblank_set(const struct sim_dev *dev, uint64_t period_ns);
int sim_vblank_wait(const struct sim_dev *dev);

#endif
