// SPDX-License-Identifier: GPL-2.0
/* The job and ring events of gpuline.ko. */
#include <linux/gpuline.h>

#include "input/dialects/job.h"

static struct ring_id record_ring_id(const struct record *record)
{
	return (struct ring_id){
		record_get(record, F_DEV), record_get(record, F_RING), record->value[F_SCHED],
	};
}

static inline void job_init(struct event *event, const struct record *record)
{
	event_init(event, record->type, record);
	event->job.fence = record_fence(record);
	event->job.place = record_ring_id(record);
	event->job.flags = JOB_HAS_RING;
	event->job.driver = NAME_UNKNOWN;
}

static void decode_queue(struct decoder *decoder, const struct record *record)
{
	u32 flags = record->value[F_FLAGS];
	struct event event;

	job_init(&event, record);
	event.job.driver = record->value[F_DRIVER];
	event.job.client_id = record->value[F_CLIENT];
	event.job.tgid = (s32)record->value[F_TGID] > 0 ? (s32)record->value[F_TGID] : PID_UNKNOWN;
	event.job.priority = record->value[F_PRIORITY];
	event.job.credits = record->value[F_CREDITS];
	event.job.credit_limit = record->value[F_CREDIT_LIMIT];
	event.job.flags |= (flags & GPULINE_JOB_NO_CLIENT ? 0 : JOB_HAS_CLIENT) |
			   (flags & GPULINE_JOB_NO_SCHED ? 0 : JOB_HAS_PRIORITY | JOB_HAS_CREDITS) |
			   (flags & GPULINE_JOB_KERNEL ? JOB_KERNEL : 0);
	/* The first release of the module took every job of client 0 for the kernel's. */
	if (!(flags & GPULINE_JOB_NO_CLIENT) && !event.job.client_id)
		event.job.flags |= JOB_CLIENT_ZERO;
	map_set(decoder_map(decoder, &dialect_cpu), record->pid, 0, 0);
	job_send(decoder, &dialect_gpuline, &event, record);
}

static void decode_run(struct decoder *decoder, const struct record *record)
{
	struct event event;

	job_init(&event, record);
	event.job.in_flight = record->value[F_IN_FLIGHT];
	event.job.flags |= record->value[F_FLAGS] & GPULINE_JOB_NO_SCHED ? 0 : JOB_HAS_CREDITS;
	job_send(decoder, &dialect_gpuline, &event, record);
}

static void decode_done(struct decoder *decoder, const struct record *record)
{
	bool no_hardware = record->value[F_FLAGS] & GPULINE_JOB_NO_HW_FENCE;
	struct event event;

	job_init(&event, record);
	event.job.error = record->value[F_ERROR];
	event.job.hw_fence = record_other_fence(record);
	event.job.flags |= JOB_HAS_ERROR | (no_hardware ? JOB_NO_HARDWARE : JOB_HAS_HW_FENCE);
	job_send(decoder, &dialect_gpuline, &event, record);
}

u32 gpuline_dep_flags(const struct record *record)
{
	u32 flags = record->value[F_FLAGS];

	return DEP_EXACT | (flags & GPULINE_DEP_JOB ? DEP_IS_JOB : 0) |
	       (flags & GPULINE_DEP_SIGNALED ? DEP_SIGNALED : 0) |
	       (flags & GPULINE_DEP_RUN_ONLY ? DEP_RUN_ONLY : 0) |
	       (flags & GPULINE_DEP_UNOPENED ? DEP_UNOPENED : 0) |
	       (flags & GPULINE_DEP_CUT ? DEP_CUT : 0);
}

static void decode_dep(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, record->type, record);
	event.dep.fence = record_fence(record);
	event.dep.on = record_other_fence(record);
	event.dep.flags = gpuline_dep_flags(record);
	job_send(decoder, &dialect_gpuline, &event, record);
}

static void decode_timeout(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, record->type, record);
	event.place = record_ring_id(record);
	decoder_send(decoder, &event);
}

#define RING_FIELDS \
	[F_DEV] = "dev", [F_RING] = "ring", [F_SCHED] = "sched_id"
#define RING_TEXT	"dev={dev} ring={ring} sched_id={sched_id}"
#define JOB_FIELDS	RING_FIELDS, FENCE_FIELDS, [F_FLAGS] = "flags"
#define JOB_TEXT(rest)	RING_TEXT " " FENCE_TEXT " " rest " flags={flags}"

#define DEP_LAYOUT									\
	.fields = {									\
		FENCE_FIELDS, [F_FLAGS] = "flags",					\
		[F_OTHER_CONTEXT] = "dep_context", [F_OTHER_SEQNO] = "dep_seqno",	\
	},										\
	.patterns = { FENCE_TEXT " dep={dep_context}:{dep_seqno} flags={flags}" }

static const struct tracepoint tracepoints[] = {
	{
		"gpuline", "job_queue", decode_queue, EVENT_JOB_QUEUE,
		.shows = SHOWS_DEVICES,
		.fields = {
			JOB_FIELDS, [F_DRIVER] = "driver", [F_CLIENT] = "client_id",
			[F_TGID] = "tgid", [F_PRIORITY] = "priority", [F_CREDITS] = "credits",
			[F_CREDIT_LIMIT] = "credit_limit",
		},
		.patterns = {
			RING_TEXT " " FENCE_TEXT
			" driver={driver} client_id={client_id} tgid={tgid} priority={priority} job_count={} credits={credits} credit_limit={credit_limit} flags={flags}",
		},
	},
	{ "gpuline", "job_dep", decode_dep, EVENT_JOB_DEP, .shows = SHOWS_DEPS, DEP_LAYOUT },
	{ "gpuline", "job_blocked", decode_dep, EVENT_JOB_BLOCKED, DEP_LAYOUT },
	{
		"gpuline", "job_run", decode_run, EVENT_JOB_RUN,
		.shows = SHOWS_DEVICES,
		.fields = { JOB_FIELDS, [F_IN_FLIGHT] = "credits_in_flight" },
		.patterns = { JOB_TEXT("credits_in_flight={credits_in_flight}") },
	}, {
		"gpuline", "job_done", decode_done, EVENT_JOB_DONE,
		.shows = SHOWS_DEVICES | SHOWS_ERRORS | SHOWS_KILLS,
		.fields = {
			JOB_FIELDS, [F_ERROR] = "error",
			[F_OTHER_CONTEXT] = "hw_context", [F_OTHER_SEQNO] = "hw_seqno",
		},
		.patterns = { JOB_TEXT("error={error} hw={hw_context}:{hw_seqno}") },
	}, {
		"gpuline", "ring_timeout", decode_timeout, EVENT_TIMEOUT,
		.shows = SHOWS_TIMEOUTS,
		.fields = { RING_FIELDS },
		.patterns = { RING_TEXT },
	}, {
		"gpuline", "ring_timeout_end", decode_timeout, EVENT_TIMEOUT_END,
		.fields = { [F_SCHED] = "sched_id" },
		.patterns = { "sched_id={sched_id}" },
	},
	{}
};

const struct dialect dialect_gpuline = {
	.key = "gpuline",
	.title = "gpuline's job events",
	.family = FAMILY_JOBS,
	.tracepoints = tracepoints,
};
