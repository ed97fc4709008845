/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What gpuline needs of a kernel, and every difference between those it runs on.
 * Each HAVE_ macro is the result of compiling one file in features/.
 */
#ifndef _GPULINE_COMPAT_H
#define _GPULINE_COMPAT_H

#ifndef CONFIG_EVENT_TRACING
#error "gpuline needs CONFIG_EVENT_TRACING; CONFIG_FTRACE with any tracer selects it"
#endif
#ifndef CONFIG_KALLSYMS
#error "gpuline needs CONFIG_KALLSYMS, to find functions that the kernel does not export"
#endif
#ifndef CONFIG_SYSFS
#error "gpuline needs CONFIG_SYSFS, to find the display drivers' modules"
#endif
#ifndef CONFIG_DMA_SHARED_BUFFER
#error "gpuline needs CONFIG_DMA_SHARED_BUFFER, for fences; CONFIG_DRM selects it"
#endif

#include <drm/drm_atomic.h>
#include <drm/gpu_scheduler.h>
#include <linux/module.h>

#include "features.h"

/* The scheduler's tracepoints were renamed and kept their prototypes. */
#define COMPAT_SCHED_QUEUE	.name = "drm_sched_job_queue", .old_name = "drm_sched_job"
#define COMPAT_SCHED_RUN	.name = "drm_sched_job_run", .old_name = "drm_run_job"
#define COMPAT_SCHED_WAIT	.name = "drm_sched_job_unschedulable", \
				.old_name = "drm_sched_job_wait_dep"

/* The padding in front of every function, which has a symbol of its own. */
#ifdef CONFIG_CALL_PADDING
#define COMPAT_FUNCTION_PREFIX	CONFIG_FUNCTION_PADDING_BYTES
#else
#define COMPAT_FUNCTION_PREFIX	0
#endif

/* The structure was renamed. This also hides the function of that name, which is not used. */
#ifndef HAVE_DRM_ATOMIC_COMMIT
#define drm_atomic_commit drm_atomic_state
#endif

#ifdef HAVE_ASSIGN_STR_ONE_ARG
#define compat_assign_str(field, ...)	__assign_str(field)
#else
#define compat_assign_str(field, ...)	__assign_str(field, __VA_ARGS__)
#endif

#ifdef HAVE_SCHED_CREDITS
#define compat_sched_credit_limit(sched)	((sched)->credit_limit)
#define compat_sched_credit_count(sched)	atomic_read(&(sched)->credit_count)
#else
#define compat_sched_credit_limit(sched)	((sched)->hw_submission_limit)
#define compat_sched_credit_count(sched)	atomic_read(&(sched)->hw_rq_count)
#endif

/* Older schedulers count jobs, which is the same as one credit for each job. */
static inline u32 compat_job_credits(const struct drm_sched_job *job)
{
#ifdef HAVE_SCHED_CREDITS
	return job->credits;
#else
	return 1;
#endif
}

/* Return: whether the kernel records a job's client, and so whether @id was set. */
static inline bool compat_job_client_id(const struct drm_sched_job *job, u64 *id)
{
#ifdef HAVE_SCHED_CLIENT_ID
	*id = job->s_fence->drm_client_id;
	return true;
#else
	return false;
#endif
}

/* Return: whether a job on the same scheduler may run before @fence's job has finished. */
static inline bool compat_fence_may_pipeline(const struct dma_fence *fence)
{
#ifdef HAVE_SCHED_ENTITY_ERROR
	if (READ_ONCE(fence->error))
		return false;
#endif
#ifdef DRM_SCHED_FENCE_DONT_PIPELINE
	if (test_bit(DRM_SCHED_FENCE_DONT_PIPELINE, &fence->flags))
		return false;
#endif
	return true;
}

/*
 * Later kernels clear a fence's ops once it has signalled, so the result can be
 * NULL. Context: under the fence's lock, or rcu_read_lock().
 */
static inline const struct dma_fence_ops *compat_fence_ops(const struct dma_fence *fence)
{
	return (__force const struct dma_fence_ops *)READ_ONCE(fence->ops);
}

/* Return: whether one of @mod's EXPORT_SYMBOL()s has the modversions checksum @crc. */
static inline bool compat_module_exports_crc(const struct module *mod, u32 crc)
{
	unsigned int i;

	for (i = 0; mod->crcs && i < mod->num_syms; i++)
		if ((u32)mod->crcs[i] == crc)
			return true;
	return false;
}

#endif /* _GPULINE_COMPAT_H */
