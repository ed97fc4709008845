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

TRACE_EVENT(job_queue,
	TP_PROTO(const struct gpuline_place *place, const struct dma_fence *fence,
		 const struct gpuline_submission *sub, u32 flags),
	TP_ARGS(place, fence, sub, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__field(u64, client_id)
		__string(dev, place->dev)
		__string(ring, place->ring)
		__string(driver, sub->driver)
		__field(s32, tgid)
		__field(u32, priority)
		__field(u32, job_count)
		__field(u32, credits)
		__field(u32, credit_limit)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = place->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		__entry->client_id = sub->client_id;
		compat_assign_str(dev, place->dev);
		compat_assign_str(ring, place->ring);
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

DEFINE_EVENT(gpuline_dep, job_dep,
	TP_PROTO(const struct dma_fence *fence, const struct gpuline_dep *dep),
	TP_ARGS(fence, dep)
);

DEFINE_EVENT(gpuline_dep, job_blocked,
	TP_PROTO(const struct dma_fence *fence, const struct gpuline_dep *dep),
	TP_ARGS(fence, dep)
);

TRACE_EVENT(job_run,
	TP_PROTO(const struct gpuline_place *place, const struct dma_fence *fence,
		 u32 credits_in_flight, u32 flags),
	TP_ARGS(place, fence, credits_in_flight, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__string(dev, place->dev)
		__string(ring, place->ring)
		__field(u32, credits_in_flight)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = place->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		compat_assign_str(dev, place->dev);
		compat_assign_str(ring, place->ring);
		__entry->credits_in_flight = credits_in_flight;
		__entry->flags = flags;
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu credits_in_flight=%u flags=0x%x",
		  __get_str(dev), __get_str(ring), __entry->sched_id,
		  __entry->fence_context, __entry->fence_seqno,
		  __entry->credits_in_flight, __entry->flags)
);

TRACE_EVENT(job_done,
	TP_PROTO(const struct gpuline_place *place, const struct dma_fence *fence,
		 const struct gpuline_outcome *outcome, u32 flags),
	TP_ARGS(place, fence, outcome, flags),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__field(u64, fence_context)
		__field(u64, fence_seqno)
		__field(u64, hw_context)
		__field(u64, hw_seqno)
		__string(dev, place->dev)
		__string(ring, place->ring)
		__field(s32, error)
		__field(u32, flags)
	),
	TP_fast_assign(
		__entry->sched_id = place->sched_id;
		__entry->fence_context = fence->context;
		__entry->fence_seqno = fence->seqno;
		__entry->hw_context = outcome->hw_context;
		__entry->hw_seqno = outcome->hw_seqno;
		compat_assign_str(dev, place->dev);
		compat_assign_str(ring, place->ring);
		__entry->error = outcome->error;
		__entry->flags = flags;
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx fence=%llu:%llu error=%d hw=%llu:%llu flags=0x%x",
		  __get_str(dev), __get_str(ring), __entry->sched_id,
		  __entry->fence_context, __entry->fence_seqno, __entry->error,
		  __entry->hw_context, __entry->hw_seqno, __entry->flags)
);

TRACE_EVENT(ring_timeout,
	TP_PROTO(const struct gpuline_place *place),
	TP_ARGS(place),
	TP_STRUCT__entry(
		__field(u64, sched_id)
		__string(dev, place->dev)
		__string(ring, place->ring)
	),
	TP_fast_assign(
		__entry->sched_id = place->sched_id;
		compat_assign_str(dev, place->dev);
		compat_assign_str(ring, place->ring);
	),
	TP_printk("dev=%s ring=%s sched_id=0x%llx",
		  __get_str(dev), __get_str(ring), __entry->sched_id)
);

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
