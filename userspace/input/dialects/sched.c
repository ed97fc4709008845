// SPDX-License-Identifier: GPL-2.0
/* The DRM scheduler's own events, from Linux 6.17. */
#include "input/dialects/job.h"

/* The dialect's map is the set of the contexts of finished fences. */
static void decode_job(struct decoder *decoder, const struct record *record)
{
	struct event event;

	job_event_init(decoder, &event, record->type, record);
	if (event.type != EVENT_JOB_DONE)
		map_set(decoder_map(decoder, &dialect_sched), event.job.fence.context, 0, 0);
	job_send(decoder, &dialect_sched, &event, record);
}

static void decode_dep(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, record->type, record);
	event.dep = (struct event_dep){ record_fence(record), record_other_fence(record) };
	dep_name_job(&event.dep, decoder_map(decoder, &dialect_sched));
	job_send(decoder, &dialect_sched, &event, record);
}

#define JOB_FIELDS	FENCE_FIELDS, [F_DEV] = "dev", [F_RING] = "name", [F_CLIENT] = "client_id?"
#define JOB_TEXT \
	"dev={dev}, " FENCE_TEXT ", ring={name}, job count:{}, client_id:{client_id}"
#define DEP_FIELDS	FENCE_FIELDS, [F_OTHER_CONTEXT] = "ctx", [F_OTHER_SEQNO] = "seqno"

static const struct tracepoint tracepoints[] = {
	{
		"gpu_scheduler", "drm_sched_job_queue", decode_job, EVENT_JOB_QUEUE,
		.shows = SHOWS_DEVICES,
		.fields = { JOB_FIELDS },
		.patterns = { JOB_TEXT },
	}, {
		"gpu_scheduler", "drm_sched_job_add_dep", decode_dep, EVENT_JOB_DEP,
		.shows = SHOWS_DEPS,
		.fields = { DEP_FIELDS },
		.patterns = { FENCE_TEXT " depends on fence={ctx}:{seqno}" },
	}, {
		"gpu_scheduler", "drm_sched_job_unschedulable", decode_dep, EVENT_JOB_BLOCKED,
		.fields = { DEP_FIELDS },
		.patterns = { FENCE_TEXT " depends on unsignalled fence={ctx}:{seqno}" },
	}, {
		"gpu_scheduler", "drm_sched_job_run", decode_job, EVENT_JOB_RUN,
		.shows = SHOWS_DEVICES,
		.fields = { JOB_FIELDS },
		.patterns = { JOB_TEXT },
	}, {
		"gpu_scheduler", "drm_sched_job_done", decode_job, EVENT_JOB_DONE,
		.fields = { FENCE_FIELDS },
		.patterns = { FENCE_TEXT " signaled" },
	},
	{}
};

const struct dialect dialect_sched = {
	.key = "drm_sched",
	.title = "the scheduler's own events (Linux 6.17 and later)",
	.lacks = "errors, hangs, priorities, and what is inside a fence array or chain",
	.advice = ADVICE_MODULE,
	.family = FAMILY_JOBS,
	.tracepoints = tracepoints,
};
