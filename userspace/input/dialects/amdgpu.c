// SPDX-License-Identifier: GPL-2.0
/* amdgpu's own events. They name the finished fence, whose signal ends the job. */
#include "input/dialects/job.h"

/* The ring is read from timeline, because ring_name is a bare pointer in some kernels. */
#define JOB_LAYOUT									\
	.fields = {									\
		[F_RING] = "timeline", [F_CONTEXT] = "context", [F_SEQNO] = "seqno",	\
		[F_ID] = "sched_job_id?",						\
	},										\
	.patterns = {									\
		"sched_job={sched_job_id}, timeline={timeline}, context={context}, seqno={seqno},",\
		"timeline={timeline}, fence={context}:{seqno},",			\
	}

static const struct tracepoint tracepoints[] = {
	{ "amdgpu", "amdgpu_cs_ioctl", job_decode_queue, EVENT_JOB_QUEUE, JOB_LAYOUT },
	{ "amdgpu", "amdgpu_sched_run_job", job_decode_run, EVENT_JOB_RUN, JOB_LAYOUT },
	{}
};

const struct dialect dialect_amdgpu = {
	.key = "amdgpu",
	.title = "amdgpu's events",
	.lacks = "devices, dependencies, errors, hangs, and when the kernel's own jobs were queued",
	.advice = ADVICE_MODULE,
	.family = FAMILY_JOBS,
	.tracepoints = tracepoints,
};
