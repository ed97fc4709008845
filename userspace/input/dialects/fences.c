// SPDX-License-Identifier: GPL-2.0
#include "input/dialects/job.h"

static int send_fence(struct decoder *decoder, enum event_type type, const struct record *record)
{
	struct event event;

	event_init(&event, type, record);
	event.fence = (struct event_fence){
		record_fence(record, F_CONTEXT), record->value[F_DRIVER], record->value[F_RING],
	};
	return decoder_send(decoder, &event);
}

static int decode_signal(struct decoder *decoder, const struct record *record)
{
	const struct dialect *jobs = decoder->chosen[FAMILY_JOBS];
	int err = jobs && jobs->signal ? jobs->signal(decoder, record) : 0;

	return err ?: send_fence(decoder, EVENT_FENCE_SIGNAL, record);
}

static int decode_wait(struct decoder *decoder, const struct record *record)
{
	return send_fence(decoder, EVENT_FENCE_WAIT, record);
}

static int decode_wait_end(struct decoder *decoder, const struct record *record)
{
	return send_fence(decoder, EVENT_FENCE_WAIT_END, record);
}

#define FENCE_LAYOUT									\
	.fields = {									\
		[F_DRIVER] = "driver", [F_RING] = "timeline",				\
		[F_CONTEXT] = "context", [F_SEQNO] = "seqno",				\
	},										\
	.patterns = { "driver={driver} timeline={timeline} context={context} seqno={seqno}" }

static const struct tracepoint tracepoints[] = {
	{ "dma_fence", "dma_fence_signaled", decode_signal, EVENT_FENCE_SIGNAL, FENCE_LAYOUT },
	{ "dma_fence", "dma_fence_wait_start", decode_wait, EVENT_FENCE_WAIT, FENCE_LAYOUT },
	{ "dma_fence", "dma_fence_wait_end", decode_wait_end, EVENT_FENCE_WAIT_END, FENCE_LAYOUT },
	{}
};

const struct dialect dialect_fences = {
	.key = "dma_fence",
	.title = "fence events",
	.tracepoints = tracepoints,
};
