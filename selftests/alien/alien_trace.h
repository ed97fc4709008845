/* SPDX-License-Identifier: GPL-2.0 */
/* The tracepoints by which gpuline knows a DRM scheduler. */
#undef TRACE_SYSTEM
#define TRACE_SYSTEM gpuline_alien

#if !defined(_ALIEN_TRACE_H) || defined(TRACE_HEADER_MULTI_READ)
#define _ALIEN_TRACE_H

#include <linux/tracepoint.h>

struct drm_sched_job;

void alien_sched_push_job(struct drm_sched_job *job);

DECLARE_EVENT_CLASS(alien_job, TP_PROTO(void *job, void *other), TP_ARGS(job, other),
		    TP_STRUCT__entry(__field(void *, job)),
		    TP_fast_assign(__entry->job = job;),
		    TP_printk("job=%p", __entry->job));

DEFINE_EVENT(alien_job, drm_sched_job_queue,
	     TP_PROTO(void *job, void *other), TP_ARGS(job, other));

DEFINE_EVENT(alien_job, drm_sched_job_unschedulable,
	     TP_PROTO(void *job, void *other), TP_ARGS(job, other));

DEFINE_EVENT(alien_job, drm_sched_job_run,
	     TP_PROTO(void *job, void *other), TP_ARGS(job, other));

#endif /* _ALIEN_TRACE_H */

#undef TRACE_INCLUDE_PATH
#define TRACE_INCLUDE_PATH .
#define TRACE_INCLUDE_FILE alien_trace
#include <trace/define_trace.h>
