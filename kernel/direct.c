// SPDX-License-Identifier: GPL-2.0
/* The job and ring events for drivers that schedule their own work. */
#include <linux/export.h>
#include <linux/gpuline.h>
#include <linux/pid.h>
#include <linux/rcupdate.h>
#include <linux/string.h>
#include <trace/events/gpuline.h>

#include "dep.h"

/* The id depends on the text of the ring's name, since a driver may pass different copies. */
static u32 direct_ring_info(struct gpuline_ring_info *info, const struct device *dev,
			    const char *ring)
{
	u32 flags = gpuline_ring_info_init(info, dev, ring, 0);
	u64 name = siphash(info->ring, strlen(info->ring), &gpuline_id_key);

	info->sched_id = siphash_2u64((unsigned long)dev, name, &gpuline_id_key);
	return flags | GPULINE_JOB_NO_SCHED;
}

static void direct_dep(enum gpuline_dep_event event, struct dma_fence *fence, struct dma_fence *dep)
{
	if (!dep)
		return;

	rcu_read_lock();
	gpuline_dep_report(event, fence, NULL, dep);
	rcu_read_unlock();
}

/**
 * gpuline_job_queue() - report that a job was submitted
 * @dev: The device, or NULL.
 * @ring: The name of the ring, unique on that device. NULL is an empty name.
 * @fence: The fence that will signal when the job ends. It names the job.
 *
 * Context: The task that submits the job. Does not sleep.
 */
void gpuline_job_queue(const struct device *dev, const char *ring, struct dma_fence *fence)
{
	struct gpuline_submission sub = {};
	struct gpuline_ring_info info;
	u32 flags;

	if (!trace_job_queue_enabled())
		return;

	sub.driver = gpuline_driver_name(dev);
	sub.tgid = task_tgid_nr(current);
	flags = direct_ring_info(&info, dev, ring) | gpuline_no_client_flags();
	trace_job_queue(&info, fence, &sub, flags);
}
EXPORT_SYMBOL_GPL(gpuline_job_queue);

/**
 * gpuline_job_dep() - report one dependency, just after gpuline_job_queue()
 * @fence: The job.
 * @dep: A fence that it must wait for, or NULL for none. Arrays and chains are opened.
 *
 * Context: Any. The caller holds a reference to @dep.
 */
void gpuline_job_dep(struct dma_fence *fence, struct dma_fence *dep)
{
	if (trace_job_dep_enabled())
		direct_dep(GPULINE_REPORT_DEP, fence, dep);
}
EXPORT_SYMBOL_GPL(gpuline_job_dep);

/**
 * gpuline_job_blocked() - report that a job is next to run, and must wait
 * @fence: The job.
 * @dep: The fence that holds it up. If that is NULL or has signalled, nothing is reported.
 *
 * Context: Any. The caller holds a reference to @dep.
 */
void gpuline_job_blocked(struct dma_fence *fence, struct dma_fence *dep)
{
	if (trace_job_blocked_enabled())
		direct_dep(GPULINE_REPORT_BLOCKED, fence, dep);
}
EXPORT_SYMBOL_GPL(gpuline_job_blocked);

/**
 * gpuline_job_run() - report that a job is about to go to the hardware
 * @dev: As for gpuline_job_queue().
 * @ring: Likewise.
 * @fence: The job.
 *
 * Call it once for a job, even if a reset makes the driver submit it again.
 *
 * Context: Any.
 */
void gpuline_job_run(const struct device *dev, const char *ring, struct dma_fence *fence)
{
	struct gpuline_ring_info info;
	u32 flags;

	if (!trace_job_run_enabled())
		return;

	flags = direct_ring_info(&info, dev, ring);
	trace_job_run(&info, fence, 0, flags);
}
EXPORT_SYMBOL_GPL(gpuline_job_run);

/**
 * gpuline_job_done() - report that a job has ended, whether or not it ran
 * @dev: As for gpuline_job_queue().
 * @ring: Likewise.
 * @fence: The job. It is reported as its own hardware fence.
 *
 * Call it after dma_fence_set_error() and before dma_fence_signal(), so that the
 * event has the error and precedes the jobs that the signal unblocks.
 *
 * Context: Any.
 */
void gpuline_job_done(const struct device *dev, const char *ring, struct dma_fence *fence)
{
	struct gpuline_outcome outcome;
	struct gpuline_ring_info info;
	u32 flags;

	if (!trace_job_done_enabled())
		return;

	outcome.hw_context = fence->context;
	outcome.hw_seqno = fence->seqno;
	outcome.error = min(fence->error, 0);
	flags = direct_ring_info(&info, dev, ring);
	trace_job_done(&info, fence, &outcome, flags);
}
EXPORT_SYMBOL_GPL(gpuline_job_done);

/**
 * gpuline_ring_timeout() - report that the driver starts to handle a suspected hang
 * @dev: As for gpuline_job_queue().
 * @ring: Likewise.
 *
 * Context: Any.
 */
void gpuline_ring_timeout(const struct device *dev, const char *ring)
{
	struct gpuline_ring_info info;

	if (!trace_ring_timeout_enabled())
		return;

	direct_ring_info(&info, dev, ring);
	trace_ring_timeout(&info);
}
EXPORT_SYMBOL_GPL(gpuline_ring_timeout);

/**
 * gpuline_ring_timeout_end() - report that the driver has finished with it
 * @dev: As for gpuline_job_queue().
 * @ring: Likewise.
 *
 * Context: Any.
 */
void gpuline_ring_timeout_end(const struct device *dev, const char *ring)
{
	struct gpuline_ring_info info;

	if (!trace_ring_timeout_end_enabled())
		return;

	direct_ring_info(&info, dev, ring);
	trace_ring_timeout_end(info.sched_id);
}
EXPORT_SYMBOL_GPL(gpuline_ring_timeout_end);
