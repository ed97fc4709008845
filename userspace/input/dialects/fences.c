// SPDX-License-Identifier: GPL-2.0
#include "input/dialects/job.h"

static void decode_fence(struct decoder *decoder, const struct record *record)
{
	decoder_emit(decoder, record->type, record, fence, record_fence(record),
		     record->value[F_DRIVER], record->value[F_RING],
		     decoder_name_info(decoder, record->value[F_DRIVER])->fence_kind);
}

static void decode_signal(struct decoder *decoder, const struct record *record)
{
	const struct dialect *jobs = decoder->tracepoints.chosen[FAMILY_JOBS];

	if (jobs && jobs->signal)
		jobs->signal(decoder, record);
	decode_fence(decoder, record);
}

static const struct tracepoint tracepoints[] = {
	{ "dma_fence", "dma_fence_signaled", decode_signal, EVENT_FENCE_SIGNAL, FENCE_LAYOUT },
	{
		"dma_fence", "dma_fence_wait_start", decode_fence, EVENT_FENCE_WAIT,
		ENABLE_FROM_6_17, FENCE_LAYOUT
	}, {
		"dma_fence", "dma_fence_wait_end", decode_fence, EVENT_FENCE_WAIT_END,
		ENABLE_FROM_6_17, FENCE_LAYOUT
	},
	{}
};

const struct dialect dialect_fences = {
	.key = "dma_fence",
	.title = "fence events",
	.tracepoints = tracepoints,
};
