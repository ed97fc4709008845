// SPDX-License-Identifier: GPL-2.0
/*
 * The probes that turn what the DRM scheduler does into job and ring events.
 *
 * They can run in a hard interrupt and under a fence's lock, and only some
 * kernels disable preemption for them. So they take no lock and no reference,
 * allocate and print nothing, and follow only pointers that the code which
 * fired the tracepoint keeps alive.
 */
#include <linux/hash.h>
#include <linux/pid.h>
#include <linux/rcupdate.h>
#include <linux/workqueue.h>
#include <linux/xarray.h>
#include <trace/events/gpuline.h>

#include "attach.h"
#include "compat.h"
#include "dep.h"
#include "job.h"
#include "sched_code.h"

/* DRM counts its clients up from 1, and drivers label their own jobs down from the top. */
#define FIRST_KERNEL_CLIENT_ID (U64_MAX - U16_MAX)

#define ID_CACHE_BITS 8

/*
 * Caches sched_id, because hashing for each event would add 5% to the cost of a traced
 * job. It needs no lock: an entry torn by two writers fails the XOR check in sched_id().
 */
static struct id_entry {
	u64 id;
	u64 id_xor_address;
} id_cache[1 << ID_CACHE_BITS];

/* Does not read @sched, which may have been freed. */
static u64 sched_id(const struct drm_gpu_scheduler *sched)
{
	struct id_entry *entry = &id_cache[hash_ptr(sched, ID_CACHE_BITS)];
	unsigned long address = (unsigned long)sched;
	u64 id = READ_ONCE(entry->id);

	if ((id ^ READ_ONCE(entry->id_xor_address)) == address)
		return id;

	id = siphash_1u64(address, &gpuline_id_key);
	WRITE_ONCE(entry->id, id);
	WRITE_ONCE(entry->id_xor_address, id ^ address);
	return id;
}

static u32 sched_ring_info(struct gpuline_ring_info *info, const struct drm_gpu_scheduler *sched)
{
	return gpuline_ring_info_init(info, sched->dev, sched->name, sched_id(sched));
}

/* Maps by name, because the order of enum drm_sched_priority differs between kernels. */
static enum gpuline_priority job_priority(const struct drm_sched_job *job)
{
	switch (job->s_priority) {
	case DRM_SCHED_PRIORITY_KERNEL:
		return GPULINE_PRIORITY_KERNEL;
	case DRM_SCHED_PRIORITY_HIGH:
		return GPULINE_PRIORITY_HIGH;
	case DRM_SCHED_PRIORITY_NORMAL:
		return GPULINE_PRIORITY_NORMAL;
	default:
		return GPULINE_PRIORITY_LOW;
	}
}

/* Other drivers, such as asahi, pass a client id of 0 for every job. */
static bool client_zero_is_kernel(const char *driver)
{
	return !strcmp(driver, "amdgpu") || !strcmp(driver, "xe");
}

/* Return: the job flags that describe the client. */
static u32 job_client(const struct drm_sched_job *job, const char *driver, u64 *id)
{
	if (!compat_job_client_id(job, id) || (!*id && !client_zero_is_kernel(driver)))
		return gpuline_no_client_flags();
	return !*id || *id >= FIRST_KERNEL_CLIENT_ID ? GPULINE_JOB_KERNEL : 0;
}

static void report_queue(struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	const struct drm_gpu_scheduler *sched = job->sched;
	struct gpuline_submission sub = {
		.driver = gpuline_driver_name(sched->dev),
		.tgid = task_tgid_nr(current),
		.priority = job_priority(job),
		.job_count = spsc_queue_count(&entity->job_queue),
		.credits = compat_job_credits(job),
		.credit_limit = compat_sched_credit_limit(sched),
	};
	struct gpuline_ring_info info;
	u32 flags;

	flags = sched_ring_info(&info, sched) | job_client(job, sub.driver, &sub.client_id);
	trace_job_queue(&info, &job->s_fence->finished, &sub, flags);
}

/* The job is not in the entity's queue yet, so only its submitter can touch it. */
static void probe_queue(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	if (trace_job_queue_enabled())
		report_queue(job, entity);
	if (trace_job_dep_enabled() && !xa_empty(&job->dependencies))
		gpuline_dep_report_all(job);
}

/*
 * Older kernels fire this for every dependency, before they decide whether to
 * wait for it; newer ones only for those they wait for. gpuline_dep_report()
 * makes the same decision, which changes nothing where it was already made.
 */
static void probe_wait(void *data, struct drm_sched_job *job, struct dma_fence *dep)
{
	rcu_read_lock();
	gpuline_dep_report(GPULINE_REPORT_BLOCKED, &job->s_fence->finished, job->sched, dep);
	rcu_read_unlock();
}

static void probe_run(void *data, struct drm_sched_job *job, struct drm_sched_entity *entity)
{
	struct gpuline_ring_info info;
	u32 flags = sched_ring_info(&info, job->sched);

	trace_job_run(&info, &job->s_fence->finished, compat_sched_credit_count(job->sched),
		      flags);
}

/* Return: the job flags that describe the outcome. */
static u32 job_outcome(struct gpuline_outcome *outcome, const struct drm_sched_fence *s_fence)
{
	const struct dma_fence *hw;

	*outcome = (struct gpuline_outcome){ .error = s_fence->finished.error };

	/* A reset drops the hardware fence without taking the lock that we are under. */
	rcu_read_lock();
	hw = READ_ONCE(s_fence->parent);
	if (hw) {
		outcome->hw_context = hw->context;
		outcome->hw_seqno = hw->seqno;
		/* A dma_fence_array that has not signalled holds a positive value in ->error. */
		if (!outcome->error)
			outcome->error = min(hw->error, 0);
	}
	rcu_read_unlock();

	return hw ? 0 : GPULINE_JOB_NO_HW_FENCE;
}

/* s_fence->sched is still valid, because the job has yet to be freed through it. */
static noinline void report_done(const struct drm_sched_fence *s_fence)
{
	struct gpuline_outcome outcome;
	struct gpuline_ring_info info;
	u32 flags;

	flags = sched_ring_info(&info, s_fence->sched) | job_outcome(&outcome, s_fence);
	trace_job_done(&info, &s_fence->finished, &outcome, flags);
}

/*
 * The scheduler's own tracepoint comes before the error is set, and never for a
 * killed job. This one sees every fence in the system, so it must be quick.
 */
static void probe_signaled(void *data, struct dma_fence *fence)
{
	const struct dma_fence_ops *ops = compat_fence_ops(fence);

	if (ops && gpuline_fence_kind((unsigned long)ops->release) == GPULINE_FENCE_FINISHED)
		report_done(container_of(fence, struct drm_sched_fence, finished));
}

static const struct drm_gpu_scheduler *timeout_sched(struct work_struct *work)
{
	return container_of(work, struct drm_gpu_scheduler, work_tdr.work);
}

/* @work is a scheduler's work_tdr, whose function is about to run. */
void gpuline_job_timeout_started(struct work_struct *work)
{
	struct gpuline_ring_info info;

	sched_ring_info(&info, timeout_sched(work));
	trace_ring_timeout(&info);
}

/* The work, and the scheduler around it, may have been freed by now. */
void gpuline_job_timeout_ended(struct work_struct *work)
{
	trace_ring_timeout_end(sched_id(timeout_sched(work)));
}

static struct {
	struct gpuline_hook hook;
	bool in_scheduler;
} job_hooks[] = {
	{
		.hook.events = { GPULINE_EVENT(job_queue), GPULINE_EVENT(job_dep) },
		.hook.probes = { { COMPAT_SCHED_QUEUE, .func = probe_queue } },
		.in_scheduler = true,
	}, {
		.hook.events = { GPULINE_EVENT(job_blocked) },
		.hook.probes = { { COMPAT_SCHED_WAIT, .func = probe_wait } },
		.in_scheduler = true,
	}, {
		.hook.events = { GPULINE_EVENT(job_run) },
		.hook.probes = { { COMPAT_SCHED_RUN, .func = probe_run } },
		.in_scheduler = true,
	}, {
		.hook.events = { GPULINE_EVENT(job_done) },
		.hook.probes = { { .name = "dma_fence_signaled", .func = probe_signaled } },
	},
};

static void remove_hooks(unsigned int count)
{
	while (count--)
		gpuline_hook_remove(&job_hooks[count].hook);
	tracepoint_synchronize_unregister();
}

/* Starts to trace the scheduler in @sched_module, or in the kernel itself if that is NULL. */
int gpuline_job_hooks_add(const struct module *sched_module)
{
	unsigned int i;
	int err;

	for (i = 0; i < ARRAY_SIZE(job_hooks); i++) {
		err = gpuline_hook_add(&job_hooks[i].hook,
				       job_hooks[i].in_scheduler ? sched_module : NULL);
		if (err) {
			remove_hooks(i);
			return err;
		}
	}
	return 0;
}

/* When this returns, none of the probes is running. */
void gpuline_job_hooks_remove(void)
{
	remove_hooks(ARRAY_SIZE(job_hooks));
}
