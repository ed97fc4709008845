// SPDX-License-Identifier: GPL-2.0
/* The flip events of gpuline.ko. */
#include <linux/gpuline.h>

#include "input/dialects/job.h"

static void decode_queue(struct decoder *decoder, const struct record *record)
{
	u32 flags = record->value[F_FLAGS], no_frame = GPULINE_FLIP_SAME_FB | GPULINE_FLIP_INACTIVE;
	struct event event;

	event_init(&event, EVENT_FLIP_QUEUE, record);
	event.flip = (struct event_flip){
		.id = record->value[F_COMMIT], .file = record->value[F_POINTER],
		.dev = record->value[F_DEV], .driver = record->value[F_DRIVER],
		.crtc = record->value[F_ID], .seq = record->value[F_SEQNO],
		.tgid = (s32)record->value[F_TGID],
		.flags = (flags & no_frame ? FLIP_NO_FRAME : 0) |
			 (flags & GPULINE_FLIP_NO_EVENT ? FLIP_NO_EVENT : 0) |
			 (flags & GPULINE_FLIP_NO_VBLANK ? FLIP_NO_VBLANK : 0),
	};
	decoder_send(decoder, &event);
}

static void decode_dep(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_FLIP_DEP, record);
	event.flip = (struct event_flip){
		.id = record->value[F_COMMIT], .dep = record_other_fence(record),
		.flags = gpuline_dep_flags(record),
	};
	decoder_send(decoder, &event);
}

static void decode_end(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, EVENT_FLIP_END, record);
	event.flip = (struct event_flip){ record->value[F_COMMIT], .crtc = record->value[F_ID] };
	decoder_send(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{
		"gpuline", "flip_queue", decode_queue, EVENT_FLIP_QUEUE,
		.fields = {
			[F_COMMIT] = "flip_id", [F_POINTER] = "file", [F_DEV] = "dev",
			[F_DRIVER] = "driver", [F_ID] = "crtc", [F_SEQNO] = "seq",
			[F_TGID] = "tgid", [F_FLAGS] = "flags",
		},
		.patterns = {
			"dev={dev} crtc={crtc} flip_id={flip_id} crtc_id={} driver={driver} tgid={tgid} file={file} seq={seq} flags={flags}",
		},
	}, {
		"gpuline", "flip_dep", decode_dep, EVENT_FLIP_DEP,
		.fields = {
			[F_COMMIT] = "flip_id", [F_OTHER_CONTEXT] = "dep_context",
			[F_OTHER_SEQNO] = "dep_seqno", [F_FLAGS] = "flags",
		},
		.patterns = {
			"flip_id={flip_id} crtc={} dep={dep_context}:{dep_seqno} flags={flags}",
		},
	}, {
		"gpuline", "flip_end", decode_end, EVENT_FLIP_END,
		.fields = { [F_COMMIT] = "flip_id", [F_ID] = "crtc" },
		.patterns = { "dev={} crtc={crtc} flip_id={flip_id}" },
	},
	{}
};

const struct dialect dialect_gpuline_flips = {
	.key = "gpuline_flip",
	.title = "gpuline's flip events",
	.tracepoints = tracepoints,
};
