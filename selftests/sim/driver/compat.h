/* SPDX-License-Identifier: GPL-2.0 */
/* Every difference between kernels that the test drivers meet. Kbuild finds HAVE_* by compiling. */
#ifndef SIM_COMPAT_H
#define SIM_COMPAT_H

#include <linux/dma-fence.h>
#include <linux/hrtimer.h>
#include <drm/drm_atomic.h>
#include <drm/drm_file.h>
#include <drm/gpu_scheduler.h>

#include "features.h"

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#ifdef HAVE_DMA_FENCE_INIT64
#define SIM_FENCE_OPS_64BIT
#else
#define SIM_FENCE_OPS_64BIT .use_64bit_seqno = true,
#define dma_fence_init64 dma_fence_init
#endif

#ifdef HAVE_DRM_DRIVER_DATE
#define SIM_DRIVER_DATE .date = "0",
#else
#define SIM_DRIVER_DATE
#endif

#ifndef HAVE_DRM_ATOMIC_COMMIT
#define drm_atomic_commit drm_atomic_state
#endif

#ifndef HAVE_SCHED_PREPARE_JOB
#define prepare_job dependency
#endif

#ifndef HAVE_SCHED_PRIORITY_LOW
#define DRM_SCHED_PRIORITY_LOW DRM_SCHED_PRIORITY_MIN
#endif

#ifndef HAVE_SCHED_STAT_RESET
#define DRM_GPU_SCHED_STAT_RESET DRM_GPU_SCHED_STAT_NOMINAL
#endif

#ifdef DRM_SCHED_FENCE_DONT_PIPELINE
#define SIM_HAS_DONT_PIPELINE SIM_FEATURE_DONT_PIPELINE
#else
#define SIM_HAS_DONT_PIPELINE 0
#define DRM_SCHED_FENCE_DONT_PIPELINE DMA_FENCE_FLAG_USER_BITS
#endif

#ifdef HAVE_SCHED_CREDITS
#define SIM_HAS_CREDITS SIM_FEATURE_CREDITS
#else
#define SIM_HAS_CREDITS 0
#endif

#ifdef HAVE_SCHED_CLIENT_ID
#define SIM_HAS_CLIENT_ID SIM_FEATURE_CLIENT_ID
#else
#define SIM_HAS_CLIENT_ID 0
#endif

static inline u64 sim_client_id(const struct drm_file *file)
{
#ifdef HAVE_SCHED_CLIENT_ID
	return file->client_id;
#else
	return 0;
#endif
}

static inline int sim_compat_job_init(struct drm_sched_job *job, struct drm_sched_entity *entity,
				      u32 credits, struct drm_file *file, u64 client_id)
{
#if defined(HAVE_SCHED_CLIENT_ID)
	return drm_sched_job_init(job, entity, credits, file, client_id);
#elif defined(HAVE_SCHED_CREDITS)
	return drm_sched_job_init(job, entity, credits, file);
#else
	return drm_sched_job_init(job, entity, file);
#endif
}

/* The scheduler's own timer stays off: the engine's watchdog reports hangs. */
static inline int sim_compat_sched_init(struct drm_gpu_scheduler *sched,
					const struct drm_sched_backend_ops *ops,
					struct workqueue_struct *submit_wq,
					struct workqueue_struct *timeout_wq, u32 credit_limit,
					const char *name, struct device *dev)
{
#if defined(HAVE_SCHED_INIT_ARGS)
	const struct drm_sched_init_args args = {
		.ops = ops,
#ifdef HAVE_SCHED_SUBMIT_WQ
		.submit_wq = submit_wq,
#endif
#ifdef HAVE_SCHED_NUM_RQS
		.num_rqs = DRM_SCHED_PRIORITY_COUNT,
#endif
		.timeout_wq = timeout_wq,
		.credit_limit = credit_limit,
		.timeout = MAX_SCHEDULE_TIMEOUT,
		.name = name,
		.dev = dev,
	};

	return drm_sched_init(sched, &args);
#elif defined(HAVE_SCHED_SUBMIT_WQ)
	return drm_sched_init(sched, ops, submit_wq, DRM_SCHED_PRIORITY_COUNT, credit_limit, 0,
			      MAX_SCHEDULE_TIMEOUT, timeout_wq, NULL, name, dev);
#elif defined(HAVE_SCHED_NUM_RQS)
	return drm_sched_init(sched, ops, DRM_SCHED_PRIORITY_COUNT, credit_limit, 0,
			      MAX_SCHEDULE_TIMEOUT, timeout_wq, NULL, name, dev);
#else
	return drm_sched_init(sched, ops, credit_limit, 0, MAX_SCHEDULE_TIMEOUT, timeout_wq, NULL,
			      name, dev);
#endif
}

static inline void sim_compat_sched_start(struct drm_gpu_scheduler *sched)
{
#if defined(HAVE_SCHED_START_ERRNO)
	drm_sched_start(sched, 0);
#elif defined(HAVE_SCHED_START_ALONE)
	drm_sched_start(sched);
#else
	drm_sched_start(sched, true);
#endif
}

/*
 * What a timeout handler returns when nothing hung.  The scheduler has taken
 * @job off its list; an older one leaves it to the driver to put it back, and
 * must then be woken in case the job finished meanwhile.
 */
static inline enum drm_gpu_sched_stat sim_compat_no_hang(struct drm_sched_job *job)
{
#ifdef HAVE_SCHED_STAT_NO_HANG
	return DRM_GPU_SCHED_STAT_NO_HANG;
#else
	struct drm_gpu_scheduler *sched = job->sched;

	spin_lock(&sched->job_list_lock);
	list_add(&job->list, &sched->pending_list);
	spin_unlock(&sched->job_list_lock);
#ifdef HAVE_SCHED_SUBMIT_WQ
	drm_sched_wqueue_start(sched);
#else
	wake_up_interruptible(&sched->wake_up_worker);
#endif
	return DRM_GPU_SCHED_STAT_RESET;
#endif
}

#endif
