/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The job and ring events. They are uAPI: add to them, and change nothing.
 * The comments on the events are the manual's text for them.
 */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM gpuline

#if !defined(_TRACE_GPULINE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _TRACE_GPULINE_H

#include <linux/dma-fence.h>
#include <linux/tracepoint.h>

#include "compat.h"
#include "event.h"

/**
 * DOC: job_queue
 *
 * A job enters the scheduler. The event fires in the thread that submits it.
 *
 * ``string dev``
 *	The device's name, such as ``0000:03:00.0``.
 * ``string ring``
 *	The scheduler's name, which its driver chose.
 * ``u64 sched_id``
 *	Tells apart live schedulers that share both names. It is a keyed hash,
 *	not an address. It changes when the module is loaded again, and can recur
 *	once a scheduler has been freed.
 * ``u64 fence_context``, ``u64 fence_seqno``
 *	The job, named by its finished fence. The jobs of one context run in
 *	the order they were queued. A scheduler's seqno wraps at 32 bits.
 * ``string driver``
 *	The name of the driver bound to the device; empty if there is none.
 * ``u64 client_id``
 *	The DRM client, as ``drm-client-id`` in ``/proc/PID/fdinfo``.
 * ``s32 tgid``
 *	The submitting process, in the initial pid namespace.
 * ``u32 priority``
 *	A rank from enum gpuline_priority.
 * ``u32 job_count``
 *	How many jobs of the same context were queued and had not run yet, not
 *	counting this one.
 * ``u32 credits``
 *	How much of the ring the job takes up. It is 1 where the scheduler counts
 *	jobs. A few drivers revise it before the job runs.
 * ``u32 credit_limit``
 *	How many credits the ring holds.
 * ``u32 flags``
 *	From enum gpuline_job_flags.
 */
TRACE_EVENT(job_queue,
	TP_PROTO(const struct gpuline_ring_info *info, const struct dma_fence *fence,
		 const struct gpuline_submission *sub, u32 flags),
	TP_ARGS(info, fence, sub, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__field(u64, client_id)
		__string(dev, info->dev)
		__string(ring, info->ring)
		__string(driver, sub->driver)
		__field(s32, tgid)
		__field(u32, priority)
		__field(u32, job_count)
		__field(u32, credits)
		__field(u32, credit_limit)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = info->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		__entry->client_id = sub->client_id;
		compat_assign_str(dev, info->dev);
		compat_assign_str(ring, info->ring);
		compat_assign_str(driver, sub->driver);
		__entry->tgid = sub->tgid;
		__entry->priority = sub->priority;
		__entry->job_count = sub->job_count;
		__entry->credits = sub->credits;
		__entry->credit_limit = sub->credit_limit;
		__entry->flags = flags;
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu driver=%s client_id=%llu tgid=%d priority=%u job_count=%u credits=%u credit_limit=%u flags=0x%x",
		  __get_str(dev), __get_str(ring), __entry->sched_id,
		  __entry->fence_context, __entry->fence_seqno, __get_str(driver),
		  __entry->client_id, __entry->tgid, __entry->priority, __entry->job_count,
		  __entry->credits, __entry->credit_limit, __entry->flags)
);

DECLARE_EVENT_CLASS(gpuline_dep,
	TP_PROTO(const struct dma_fence *fence, const struct gpuline_dep *dep),
	TP_ARGS(fence, dep),
	TP_STRUCT__entry(
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__field(u64, dep_context)
		__field(u64, dep_seqno)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		__entry->dep_context = dep->context;
		__entry->dep_seqno = dep->seqno;
		__entry->flags = dep->flags;
	),
	TP_printk("fence=%llu:%llu dep=%llu:%llu flags=0x%x",
		  __entry->fence_context, __entry->fence_seqno,
		  __entry->dep_context, __entry->dep_seqno, __entry->flags)
);

/**
 * DOC: job_dep
 *
 * A job was queued with a dependency. The event fires once for each, signalled
 * or not, after the job's ``job_queue`` and in the same thread. A list of more
 * than ``GPULINE_JOB_MAX_FENCES`` fences ends early: with ``GPULINE_DEP_CUT``
 * if whole dependencies are left, or else with ``GPULINE_DEP_UNOPENED``.
 *
 * ``u64 fence_context``, ``u64 fence_seqno``
 *	The job that waits.
 * ``u64 dep_context``, ``u64 dep_seqno``
 *	The job or other fence that it waits for.
 * ``u32 flags``
 *	From enum gpuline_dep_flags.
 */
DEFINE_EVENT(gpuline_dep, job_dep,
	TP_PROTO(const struct dma_fence *fence, const struct gpuline_dep *dep),
	TP_ARGS(fence, dep)
);

/**
 * DOC: job_blocked
 *
 * The scheduler picked a job, found a fence that has not signalled, and set the
 * job aside. The fence need not have had a ``job_dep``: drivers add some at this
 * moment. For an array or a chain, the event fires once for each unsignalled
 * fence in it.
 *
 * The scheduler looks only at the first job of a context, and only when the ring
 * has room, so a job can wait for a fence and never have this event.
 *
 * ``u64 fence_context``, ``u64 fence_seqno``
 *	The job that waits.
 * ``u64 dep_context``, ``u64 dep_seqno``
 *	The job or other fence that it waits for.
 * ``u32 flags``
 *	From enum gpuline_dep_flags.
 */
DEFINE_EVENT(gpuline_dep, job_blocked,
	TP_PROTO(const struct dma_fence *fence, const struct gpuline_dep *dep),
	TP_ARGS(fence, dep)
);

/**
 * DOC: job_run
 *
 * A job is about to be handed to the driver. The hardware may have others to
 * finish first. A job that is submitted again after a reset has no second event.
 *
 * ``string dev``, ``string ring``, ``u64 sched_id``
 *	The ring, as in ``job_queue``.
 * ``u64 fence_context``, ``u64 fence_seqno``
 *	The job.
 * ``u32 credits_in_flight``
 *	The credits of the jobs that the ring holds, this one included.
 * ``u32 flags``
 *	From enum gpuline_job_flags.
 */
TRACE_EVENT(job_run,
	TP_PROTO(const struct gpuline_ring_info *info, const struct dma_fence *fence,
		 u32 credits_in_flight, u32 flags),
	TP_ARGS(info, fence, credits_in_flight, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__string(dev, info->dev)
		__string(ring, info->ring)
		__field(u32, credits_in_flight)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = info->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		compat_assign_str(dev, info->dev);
		compat_assign_str(ring, info->ring);
		__entry->credits_in_flight = credits_in_flight;
		__entry->flags = flags;
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu credits_in_flight=%u flags=0x%x",
		  __get_str(dev), __get_str(ring), __entry->sched_id,
		  __entry->fence_context, __entry->fence_seqno,
		  __entry->credits_in_flight, __entry->flags)
);

/**
 * DOC: job_done
 *
 * A job's finished fence signals: it succeeded, failed or was killed. The event
 * often fires in an interrupt, so the task that it names means nothing.
 *
 * It fires before the fence's callbacks run and its sleepers are woken, but after
 * the fence is marked as signalled. Another CPU that tests the fence in between
 * goes ahead, so the ``job_run`` of a job that depends on this one can come first.
 *
 * ``string dev``, ``string ring``, ``u64 sched_id``
 *	The ring, as in ``job_queue``.
 * ``u64 fence_context``, ``u64 fence_seqno``
 *	The job.
 * ``s32 error``
 *	0, or a negative errno: the finished fence's, else the hardware fence's.
 * ``u64 hw_context``, ``u64 hw_seqno``
 *	The fence that the driver last returned for the job. Jobs can share one.
 * ``u32 flags``
 *	From enum gpuline_job_flags.
 */
TRACE_EVENT(job_done,
	TP_PROTO(const struct gpuline_ring_info *info, const struct dma_fence *fence,
		 const struct gpuline_outcome *outcome, u32 flags),
	TP_ARGS(info, fence, outcome, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__field(u64, hw_context)
		__field(u64, hw_seqno)
		__string(dev, info->dev)
		__string(ring, info->ring)
		__field(s32, error)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = info->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		__entry->hw_context = outcome->hw_context;
		__entry->hw_seqno = outcome->hw_seqno;
		compat_assign_str(dev, info->dev);
		compat_assign_str(ring, info->ring);
		__entry->error = outcome->error;
		__entry->flags = flags;
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu error=%d hw=%llu:%llu flags=0x%x",
		  __get_str(dev), __get_str(ring), __entry->sched_id,
		  __entry->fence_context, __entry->fence_seqno, __entry->error,
		  __entry->hw_context, __entry->hw_seqno, __entry->flags)
);

/**
 * DOC: ring_timeout
 *
 * A scheduler's timeout handler starts. That alone is not a hang: the handler
 * can find no job or one that is only slow, and some drivers start it to tear a
 * queue down.
 *
 * ``string dev``, ``string ring``, ``u64 sched_id``
 *	The ring, as in ``job_queue``.
 */
TRACE_EVENT(ring_timeout,
	TP_PROTO(const struct gpuline_ring_info *info),
	TP_ARGS(info),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__string(dev, info->dev)
		__string(ring, info->ring)
	),
	TP_fast_assign(
		__entry->sched_id = info->sched_id;
		compat_assign_str(dev, info->dev);
		compat_assign_str(ring, info->ring);
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx",
		  __get_str(dev), __get_str(ring), __entry->sched_id)
);

/**
 * DOC: ring_timeout_end
 *
 * The timeout handler has returned. The scheduler may be gone by then, so the
 * event does not have its names.
 *
 * ``u64 sched_id``
 *	As in the ``ring_timeout`` before it.
 */
TRACE_EVENT(ring_timeout_end,
	TP_PROTO(u64 sched_id),
	TP_ARGS(sched_id),
	TP_STRUCT__entry(
		__field(u64, sched_id)
	),
	TP_fast_assign(
		__entry->sched_id = sched_id;
	),
	TP_printk("sched_id=0x%llx", __entry->sched_id)
);

#endif /* _TRACE_GPULINE_H */

#include <trace/define_trace.h>
