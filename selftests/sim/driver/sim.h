/* SPDX-License-Identifier: GPL-2.0 */
/*
 * gpuline_sim: a DRM driver on the real scheduler, with timers for hardware.
 *
 * Lock order: a queue's lock, an engine's lock, fence locks.
 */
#ifndef SIM_H
#define SIM_H

#include <linux/dma-resv.h>
#include <linux/hrtimer.h>
#include <linux/kref.h>
#include <linux/xarray.h>
#include <drm/drm_device.h>
#include <drm/drm_file.h>
#include <drm/drm_gem.h>
#include <drm/gpu_scheduler.h>

#include "../gpuline_sim.h"
#include "compat.h"

#define SIM_WAIT_JIFFIES (SIM_WAIT_SECONDS * HZ)

struct sim_display;

enum sim_engine_state {
	SIM_ENGINE_IDLE,	/* it has no job, or the first one is held */
	SIM_ENGINE_BUSY,	/* the timer will end the first job */
	SIM_ENGINE_HUNG,	/* the timer is the watchdog */
	SIM_ENGINE_RESET,	/* a timeout handler owns it */
};

/* The hardware: runs its jobs one at a time, in order. */
struct sim_engine {
	spinlock_t lock;	/* all below, and the state of the jobs on the list */
	struct list_head jobs;
	enum sim_engine_state state;
	struct hrtimer timer;
	u64 context;
	u64 seqno;
};

struct sim_sched {
	struct drm_gpu_scheduler base;
	struct sim_hw_ring *ring;
};

struct sim_hw_ring {
	struct sim_device *sdev;
	enum sim_ring index;
	const char *name;
	u32 credit_limit;
	struct sim_engine engine;
	struct sim_sched sched;		/* not on the direct ring */
	struct workqueue_struct *wq;	/* ordered; feeds the engine */
};

struct sim_resv {
	struct drm_gem_object buffer;	/* empty; only its dma_resv is used */
	wait_queue_head_t wait;
	atomic_t submitters;		/* that want the lock */
	bool held;			/* by SIM_IOCTL_RESV_HOLD */
};

struct sim_device {
	struct drm_device drm;
	unsigned int index;
	struct sim_hw_ring rings[SIM_RINGS];
	struct workqueue_struct *wq;	/* for work that may block for long */
	struct xarray jobs;
	u32 next_job_id;
	atomic_t users;		/* open files and queues */
	struct sim_resv resv;
	struct sim_display *display;
};

struct sim_client {
	struct xarray queues;
	struct xarray fences;		/* foreign ones, not yet signalled */
};

/* Each job holds a reference, so a queue's own scheduler outlives its jobs. */
struct sim_queue {
	struct kref ref;
	struct sim_device *sdev;
	struct mutex lock;		/* keeps seqnos in queue order; @dead, @seqno */
	bool dead;
	u32 credit_limit;
	u64 context;

	struct drm_sched_entity entity;
	struct drm_gpu_scheduler *scheds[SIM_RINGS];
	struct sim_sched *own_sched;
	struct work_struct kill_work;
	struct completion killed;
	struct work_struct free_work;

	bool direct;			/* then it has no entity */
	u64 seqno;
};

struct sim_job {
	struct drm_sched_job base;	/* not on the direct ring */
	struct kref ref;
	u32 id;
	struct sim_queue *queue;
	const struct drm_file *file;	/* only compared: it may be gone */
	struct sim_hw_ring *ring;	/* set before the job can be looked up */

	/* Under the engine's lock. */
	struct list_head link;
	struct dma_fence *hw_fence;
	u64 duration_ns;
	enum sim_outcome outcome;
	int error;
	u32 holds;			/* SIM_SUBMIT_HOLD* */
	enum sim_stage stage;
	wait_queue_head_t wait;		/* for @holds and @stage */

	/* The direct ring. */
	struct work_struct work;
	struct dma_fence *finished;

	/* The dependencies that the driver waits for itself. */
	u32 dep_count;
	u32 next_dep;
	struct dma_fence *deps[];
};

static inline struct sim_device *to_sim_device(struct drm_device *drm)
{
	return container_of(drm, struct sim_device, drm);
}

/* Turns the result of wait_event_interruptible_timeout() into an ioctl's. */
static inline int sim_wait_result(long left)
{
	if (left > 0)
		return 0;
	return left ?: -ETIME;
}

/* direct.c */
int sim_direct_prepare(struct sim_job *job);
void sim_direct_push(struct sim_job *job);
void sim_direct_fault(struct sim_device *sdev);

/* display.c */
int sim_display_init(struct sim_device *sdev);
void sim_display_close(struct sim_display *display, const struct drm_file *file);
int sim_vblank_set_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_vblank_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

/* engine.c */
void sim_engine_init(struct sim_engine *engine);
void sim_engine_fini(struct sim_engine *engine);
struct dma_fence *sim_engine_run(struct sim_job *job);
void sim_engine_release(struct sim_job *job, u32 holds);
void sim_engine_sync(struct sim_engine *engine);
struct sim_job *sim_engine_claim_hang(struct sim_sched *sched);
void sim_engine_reset(struct sim_sched *sched, struct sim_job *guilty);
void sim_engine_resume(struct sim_engine *engine);

/* fence.c */
void sim_fences_init(void);
struct dma_fence *sim_fence_alloc(const char *timeline);
void sim_fence_init(struct dma_fence *fence, u64 context, u64 seqno);
void sim_fence_signal(struct dma_fence *fence, int error);
void sim_fences_close(struct sim_client *client);
int sim_fence_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_fence_signal_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_fence_info_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_fence_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

/* job.c */
struct sim_job *sim_job_create(struct sim_queue *queue, const struct drm_file *file,
			       const struct sim_submit *args);
void sim_job_publish(struct sim_job *job);
void sim_job_set_stage(struct sim_job *job, enum sim_stage stage);
void sim_job_retire(struct sim_job *job);
void sim_jobs_close(struct sim_device *sdev, const struct drm_file *file);
int sim_job_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_job_release_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

/* queue.c */
struct sim_queue *sim_queue_get(struct drm_file *file, u32 id);
void sim_queue_put(struct sim_queue *queue);
void sim_queues_close(struct sim_client *client);
int sim_queue_create_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_queue_destroy_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_queue_fault_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

/* resv.c */
void sim_resv_init(struct sim_resv *resv);
int sim_resv_reserve(struct sim_resv *resv);
int sim_resv_hold_ioctl(struct drm_device *drm, void *data, struct drm_file *file);
int sim_resv_wait_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

/* sched.c */
int sim_sched_init(struct sim_sched *sched, struct sim_hw_ring *ring, u32 credit_limit);
void sim_sched_fini(struct sim_sched *sched);

/* submit.c */
int sim_submit_ioctl(struct drm_device *drm, void *data, struct drm_file *file);

#endif
