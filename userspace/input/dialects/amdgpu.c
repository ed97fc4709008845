// SPDX-License-Identifier: GPL-2.0
/* amdgpu's own events. They name the finished fence, whose signal ends the job. */
#include "input/dialects/job.h"

static void decode_job(struct decoder *decoder, const struct record *record)
{
	struct event event;

	job_event_init(decoder, &event, record->type, record);
	event.job.flags |= JOB_NO_DEPS;
	event.job.driver = decoder_numbered_name(decoder, "amdgpu", NONE);
	job_send(decoder, &dialect_amdgpu, &event, record);
}

/* The ring is read from timeline, because ring_name is a bare pointer in some kernels. */
#define JOB_LAYOUT									\
	.enable = ENABLE_AS_FALLBACK,							\
	.fields = {									\
		[F_RING] = "timeline", [F_CONTEXT] = "context", [F_SEQNO] = "seqno",	\
		[F_ID] = "sched_job_id?",						\
	},										\
	.patterns = {									\
		"sched_job={sched_job_id}, timeline={timeline}, context={context}, seqno={seqno},",\
		"timeline={timeline}, fence={context}:{seqno},",			\
	}

static const struct tracepoint tracepoints[] = {
	{ "amdgpu", "amdgpu_cs_ioctl", decode_job, EVENT_JOB_QUEUE, JOB_LAYOUT },
	{ "amdgpu", "amdgpu_sched_run_job", decode_job, EVENT_JOB_RUN, JOB_LAYOUT },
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
