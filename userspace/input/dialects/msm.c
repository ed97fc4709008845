// SPDX-License-Identifier: GPL-2.0
/*
 * msm's own events. They name a job by its id and not its fence. On a6xx and later they have the
 * GPU's own times, which also improve the jobs that the scheduler's events report.
 */
#include "input/dialects/job.h"

/* This bit keeps the placeholder contexts apart from other dialects'. */
#define MSM_CONTEXT	(FENCE_UNNAMED | UINT64_C(1) << 62)
/* The GPU's counter runs at 19.2 MHz, which is 12 ticks in 625 ns. */
#define TICKS		12
#define TICKS_NS	625
/* More jobs than a ring can hold: one that is this much older was never retired. */
#define FLUSHES		1024
#define RINGS		4

struct flush {
	u64 id, seqno, ticks;
	s64 time;
	struct fence_id fence;	/* a placeholder, unless the scheduler's events have the job */
};

struct msm_state {
	struct flush flushes[RINGS][FLUSHES];	/* by the seqno of the hardware fence */
};

static struct flush *flush_slot(struct decoder *decoder, u64 ring, const struct record *record)
{
	struct msm_state *state = decoder_state(decoder, &dialect_msm);

	return &state->flushes[ring % RINGS][record->value[F_SEQNO] % FLUSHES];
}

/* The jobs of one thread on one ring stand in for a context. */
static void submit_init(struct decoder *decoder, struct event *event, enum event_type type,
			const struct record *record)
{
	u8 ring = record->value[F_RING_NUMBER];

	driver_event_init(decoder, event, type, record, "msm");
	event->job.fence.context = MSM_CONTEXT | (u64)(u32)record->value[F_PID] << 8 | ring;
	event->job.fence.seqno = record->value[F_ID];
	/* The scheduler's events may give another device, so only the ring's name is compared. */
	event->job.place = (struct ring_id){ .ring = decoder_numbered_name(decoder, "ring", ring) };
}

static void decode_submit(struct decoder *decoder, const struct record *record)
{
	struct event event;

	submit_init(decoder, &event, EVENT_JOB_QUEUE, record);
	job_send(decoder, &dialect_msm, &event, record);
}

/* This fires inside run_job, so it belongs to the job that the scheduler has just run. */
static void decode_flush(struct decoder *decoder, const struct record *record)
{
	struct flush *flush = flush_slot(decoder, record->value[F_RING_NUMBER], record);
	const struct fence_id *other;
	struct event event;

	submit_init(decoder, &event, EVENT_JOB_RUN, record);
	job_send(decoder, &dialect_msm, &event, record);
	other = rivals_last_run(&decoder->rivals, &dialect_msm, event.job.place.ring);
	/* Recovery flushes jobs again, without the scheduler. */
	if (!flush->time || flush->id != record->value[F_ID])
		flush->fence = other ? *other : event.job.fence;
	flush->id = record->value[F_ID];
	flush->seqno = record->value[F_SEQNO];
	flush->ticks = record->value[F_TICKS];
	flush->time = record->time;
}

/* The signal of a job's hardware fence, on the timeline "gpu-ring-N", wakes its waiters. */
static void msm_signal(struct decoder *decoder, const struct record *record)
{
	const char *timeline = names_get(decoder->source->names, record->value[F_RING]);
	const struct flush *flush;

	if (!timeline || !span_starts(span_of(timeline), "gpu-ring-"))
		return;
	flush = flush_slot(decoder, timeline[strlen(timeline) - 1] - '0', record);
	if (flush->time && flush->seqno == record->value[F_SEQNO])
		decoder_emit(decoder, EVENT_JOB_DONE, record, job, flush->fence);
}

/* A worker retires the job, perhaps much later. The counter says when it really ended. */
static void decode_retired(struct decoder *decoder, const struct record *record)
{
	const struct flush *flush = flush_slot(decoder, record->value[F_RING_NUMBER], record);
	bool flushed = flush->time && flush->id == record->value[F_ID];
	u64 ticks = record->value[F_TICKS] - flush->ticks, elapsed = record->value[F_DURATION];
	struct event event;

	submit_init(decoder, &event, EVENT_JOB_DONE, record);
	if (elapsed && elapsed < TIME_MAX) {
		s64 since_flush = ticks < TIME_MAX / TICKS_NS ? ticks * TICKS_NS / TICKS : 0;

		/* An end that is too close to the flush for the job to fit is not believed. */
		if (flushed && since_flush >= (s64)elapsed / 2)
			event.job.ago = time_between(time_add(flush->time, since_flush),
						     record->time);
		event.job.flags |= JOB_MEASURED;
		event.job.execution_ns = elapsed;
	}

	if (rivals_last_run(&decoder->rivals, &dialect_msm, event.job.place.ring)) {
		if (!flushed || !flush->fence.context || flush->fence.context & FENCE_UNNAMED)
			return;
		event.job.fence = flush->fence;
		event.job.flags &= JOB_MEASURED;
	} else if (!flushed && !tracepoints_use(&decoder->tracepoints, &dialect_msm)) {
		/* It ran before the trace began, and a better dialect may have its end. */
		return;
	}
	decoder_send(decoder, &event);
}

#define FIELDS \
	[F_ID] = "id", [F_PID] = "pid", [F_RING_NUMBER] = "ringid"
#define TEXT		"id={id} pid={pid} ring={ringid}"

static const struct tracepoint tracepoints[] = {
	{
		"drm_msm_gpu", "msm_gpu_submit", decode_submit, EVENT_JOB_QUEUE,
		.fields = { FIELDS },
		.patterns = { TEXT " bos=" },
	}, {
		"drm_msm_gpu", "msm_gpu_submit_flush", decode_flush, EVENT_JOB_RUN,
		.fields = { FIELDS, [F_SEQNO] = "seqno", [F_TICKS] = "ticks" },
		.patterns = { TEXT ":{seqno} ticks={ticks}" },
	}, {
		"drm_msm_gpu", "msm_gpu_submit_retired", decode_retired, EVENT_JOB_DONE,
		.fields = {
			FIELDS, [F_SEQNO] = "seqno", [F_DURATION] = "elapsed",
			[F_TICKS] = "end_ticks",
		},
		.patterns = { TEXT ":{seqno} elapsed={elapsed} ns {} end={end_ticks}" },
	},
	{}
};

const struct dialect dialect_msm = {
	.key = "msm",
	.title = "msm's events",
	.lacks = "devices, fences, dependencies, errors and hangs",
	.advice = ADVICE_MODULE,
	.family = FAMILY_JOBS,
	.tracepoints = tracepoints,
	.state_size = sizeof(struct msm_state),
	.signal = msm_signal,
};
