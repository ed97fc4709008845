// SPDX-License-Identifier: GPL-2.0
/* The DRM scheduler's own events, from Linux 6.17. */
#include "input/dialects/job.h"

struct sched_state {
	struct map finished_contexts;
};

static void send_job(struct decoder *decoder, enum event_type type, const struct record *record)
{
	struct event event;

	job_event_init(decoder, &event, type, record);
	job_send(decoder, &dialect_sched, &event, record);
}

static void note_context(struct decoder *decoder, const struct record *record)
{
	struct sched_state *state = decoder_state(decoder, &dialect_sched);

	map_set(&state->finished_contexts, record_fence(record).context, 0, 0);
}

static void decode_queue(struct decoder *decoder, const struct record *record)
{
	note_context(decoder, record);
	send_job(decoder, EVENT_JOB_QUEUE, record);
}

static void decode_run(struct decoder *decoder, const struct record *record)
{
	note_context(decoder, record);
	send_job(decoder, EVENT_JOB_RUN, record);
}

static void decode_done(struct decoder *decoder, const struct record *record)
{
	send_job(decoder, EVENT_JOB_DONE, record);
}

static void send_dep(struct decoder *decoder, enum event_type type, const struct record *record)
{
	const struct sched_state *state = decoder_state(decoder, &dialect_sched);
	struct event event;

	event_init(&event, type, record);
	event.dep = (struct event_dep){ record_fence(record), record_other_fence(record) };
	dep_name_job(&event.dep, &state->finished_contexts);
	job_send(decoder, &dialect_sched, &event, record);
}

static void decode_dep(struct decoder *decoder, const struct record *record)
{
	send_dep(decoder, EVENT_JOB_DEP, record);
}

static void decode_blocked(struct decoder *decoder, const struct record *record)
{
	send_dep(decoder, EVENT_JOB_BLOCKED, record);
}

static void sched_release(void *state)
{
	map_free(&((struct sched_state *)state)->finished_contexts);
}

#define FENCE_FIELDS \
	[F_CONTEXT] = "fence_context", [F_SEQNO] = "fence_seqno"
#define FENCE_TEXT	"fence={fence_context}:{fence_seqno}"
#define JOB_FIELDS	FENCE_FIELDS, [F_DEV] = "dev", [F_RING] = "name", [F_CLIENT] = "client_id?"
#define JOB_TEXT \
	"dev={dev}, " FENCE_TEXT ", ring={name}, job count:{}, client_id:{client_id}"
#define DEP_FIELDS	FENCE_FIELDS, [F_OTHER_CONTEXT] = "ctx", [F_OTHER_SEQNO] = "seqno"

static const struct tracepoint tracepoints[] = {
	{
		"gpu_scheduler", "drm_sched_job_queue", decode_queue, EVENT_JOB_QUEUE,
		.shows = SHOWS_DEVICES,
		.fields = { JOB_FIELDS },
		.patterns = { JOB_TEXT },
	}, {
		"gpu_scheduler", "drm_sched_job_add_dep", decode_dep, EVENT_JOB_DEP,
		.shows = SHOWS_DEPS,
		.fields = { DEP_FIELDS },
		.patterns = { FENCE_TEXT " depends on fence={ctx}:{seqno}" },
	}, {
		"gpu_scheduler", "drm_sched_job_unschedulable", decode_blocked, EVENT_JOB_BLOCKED,
		.fields = { DEP_FIELDS },
		.patterns = { FENCE_TEXT " depends on unsignalled fence={ctx}:{seqno}" },
	}, {
		"gpu_scheduler", "drm_sched_job_run", decode_run, EVENT_JOB_RUN,
		.shows = SHOWS_DEVICES,
		.fields = { JOB_FIELDS },
		.patterns = { JOB_TEXT },
	}, {
		"gpu_scheduler", "drm_sched_job_done", decode_done, EVENT_JOB_DONE,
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
	.state_size = sizeof(struct sched_state),
	.release = sched_release,
};
