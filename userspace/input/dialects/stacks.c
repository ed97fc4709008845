// SPDX-License-Identifier: GPL-2.0
/* A kernel stack follows the event that it belongs to, so each dialect looks for its own. */
#include "input/decode/decoder.h"

static void decode_stack(struct decoder *decoder, const struct record *record)
{
	vec_for_each(entry, &decoder->tracepoints.dialects)
		if (entry->wants_stacks)
			entry->dialect->stack(decoder, record);
}

static const struct tracepoint tracepoints[] = {
	{
		"ftrace", "kernel_stack", decode_stack, EVENT_LOCK_WAIT, ENABLE_NEVER,
		.incidental = true,
		.fields = { [F_STACK] = "caller" },
	},
	{}
};

const struct dialect dialect_stacks = {
	.key = "stacks",
	.title = "kernel stacks",
	.tracepoints = tracepoints,
};
