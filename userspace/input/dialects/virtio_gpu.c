// SPDX-License-Identifier: GPL-2.0
/*
 * virtio-gpu's events. A job is a command that has a fence. It runs as it is queued, and is done
 * when the host answers; what the host does in between is not seen.
 */
#include "input/dialects/job.h"

/* This bit keeps the placeholder contexts apart from other dialects'. */
#define VIRTIO_CONTEXT		(FENCE_UNNAMED | UINT64_C(1) << 61)
#define VIRTIO_GPU_FLAG_FENCE	BIT(0)
/* This is the context of a command whose fence the trace has not named. */
#define UNNAMED			(NONE - 1)

static void send_job(struct decoder *decoder, enum event_type type, const struct record *record,
		     struct fence_id fence)
{
	struct event event;

	tracepoints_state(&decoder->tracepoints, &dialect_virtio_gpu)->used = true;
	driver_event_init(decoder, &event, type, record, "virtio_gpu");
	event.job.fence = fence;
	event.job.place.ring = decoder_numbered_name(decoder, "controlq", NONE);
	event.job.flags |= JOB_UNSEEN_START;
	decoder_send(decoder, &event);
	if (type == EVENT_JOB_QUEUE)
		send_job(decoder, EVENT_JOB_RUN, record, fence);
}

/* The state is the latest fence, until its command is queued. */
static void decode_emit(struct decoder *decoder, const struct record *record)
{
	struct fence_id *emitted = decoder_state(decoder, &dialect_virtio_gpu);

	if (record->value[F_DRIVER] != decoder_numbered_name(decoder, "virtio_gpu", NONE))
		return;
	*emitted = record_fence(record);
	send_job(decoder, EVENT_JOB_QUEUE, record, *emitted);
}

/* dma_fence_emit keeps only the low 32 bits of the seqno. */
static struct fence_id command_fence(const struct record *record, u32 context)
{
	return (struct fence_id){
		context == UNNAMED ? VIRTIO_CONTEXT | (u32)record->value[F_ID] : context,
		(u32)record->value[F_SEQNO],
	};
}

/* The dialect's map has the context for a device and a fence id, until the host answers. */
static void decode_command(struct decoder *decoder, const struct record *record)
{
	struct fence_id *emitted = decoder_state(decoder, &dialect_virtio_gpu);
	struct map *contexts = decoder_map(decoder, &dialect_virtio_gpu);
	u32 context = UNNAMED;

	if (!(record->value[F_FLAGS] & VIRTIO_GPU_FLAG_FENCE))
		return;
	if (emitted->seqno && emitted->seqno == (u32)record->value[F_SEQNO])
		context = min(emitted->context, (u64)UNNAMED - 1);
	else
		send_job(decoder, EVENT_JOB_QUEUE, record, command_fence(record, UNNAMED));
	emitted->seqno = 0;
	map_set(contexts, record->value[F_ID], record->value[F_SEQNO], context);
}

static void decode_answer(struct decoder *decoder, const struct record *record)
{
	struct map *contexts = decoder_map(decoder, &dialect_virtio_gpu);
	u32 context = map_get(contexts, record->value[F_ID], record->value[F_SEQNO]);

	if (context == NONE || !(record->value[F_FLAGS] & VIRTIO_GPU_FLAG_FENCE))
		return;
	map_remove(contexts, record->value[F_ID], record->value[F_SEQNO]);
	send_job(decoder, EVENT_JOB_DONE, record, command_fence(record, context));
}

#define COMMAND_LAYOUT									\
	.fields = { [F_ID] = "dev", [F_FLAGS] = "flags", [F_SEQNO] = "fence_id" },	\
	.patterns = { "vdev={dev} {} flags={flags} fence_id={fence_id} ctx_id=" }

static const struct tracepoint tracepoints[] = {
	{ "virtio_gpu", "virtio_gpu_cmd_queue", decode_command, EVENT_JOB_QUEUE, COMMAND_LAYOUT },
	{ "virtio_gpu", "virtio_gpu_cmd_response", decode_answer, EVENT_JOB_DONE, COMMAND_LAYOUT },
	{
		"dma_fence", "dma_fence_emit", decode_emit, EVENT_JOB_QUEUE, ENABLE_WITH_FIRST,
		.incidental = true, FENCE_LAYOUT
	},
	{}
};

const struct dialect dialect_virtio_gpu = {
	.key = "virtio_gpu",
	.title = "virtio-gpu's commands",
	.lacks = "dependencies, errors, hangs, and what the host did",
	.tracepoints = tracepoints,
	.state_size = sizeof(struct fence_id),
};
