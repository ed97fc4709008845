// SPDX-License-Identifier: GPL-2.0
#include "input/decode/decoder.h"

static void decode_vblank(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_VBLANK, record);
	event.vblank = (struct event_vblank){ record->value[F_ID], record->value[F_SEQNO] };
	decoder_send(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{
		"drm", "drm_vblank_event", decode_vblank, EVENT_VBLANK,
		.fields = { [F_ID] = "crtc", [F_SEQNO] = "seq" },
		.patterns = { "crtc={crtc}, seq={seq}" },
	},
	{}
};

const struct dialect dialect_vblanks = {
	.key = "vblank",
	.title = "vblanks",
	.tracepoints = tracepoints,
};
