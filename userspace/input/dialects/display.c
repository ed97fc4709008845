// SPDX-License-Identifier: GPL-2.0
/* The flip events of gpuline.ko, and the DRM core's vblank events. */
#include <linux/gpuline.h>

#include "input/dialects/job.h"

static u32 queue_flags(u32 flags)
{
	return (flags & (GPULINE_FLIP_SAME_FB | GPULINE_FLIP_INACTIVE) ? FLIP_NO_FRAME : 0) |
	       (flags & GPULINE_FLIP_NO_EVENT ? FLIP_NO_EVENT : 0) |
	       (flags & GPULINE_FLIP_NO_VBLANK ? FLIP_NO_VBLANK : 0);
}

/* Sends a flip's event, with whichever roles the record has. */
static void decode_flip(struct decoder *decoder, const struct record *record)
{
	struct event event;

	event_init(&event, record->type, record);
	event.flip = (struct event_flip){
		.id = record_get(record, F_COMMIT), .file = record_get(record, F_POINTER),
		.dev = record_get(record, F_DEV), .driver = record_get(record, F_DRIVER),
		.crtc = record_get(record, F_ID), .seq = record_get(record, F_SEQNO),
		.tgid = (s32)record_get(record, F_TGID),
		.flags = queue_flags(record_get(record, F_FLAGS)),
	};
	if (event.type == EVENT_FLIP_DEP) {
		event.flip.dep = record_other_fence(record);
		event.flip.flags = gpuline_dep_flags(record);
	}
	decoder_send(decoder, &event);
}

static const struct tracepoint flips[] = {
	{
		"gpuline", "flip_queue", decode_flip, EVENT_FLIP_QUEUE,
		.fields = {
			[F_COMMIT] = "flip_id", [F_POINTER] = "file", [F_DEV] = "dev",
			[F_DRIVER] = "driver", [F_ID] = "crtc", [F_SEQNO] = "seq",
			[F_TGID] = "tgid", [F_FLAGS] = "flags",
		},
		.patterns = {
			"dev={dev} crtc={crtc} flip_id={flip_id} crtc_id={} driver={driver} tgid={tgid} file={file} seq={seq} flags={flags}",
		},
	}, {
		"gpuline", "flip_dep", decode_flip, EVENT_FLIP_DEP,
		.fields = {
			[F_COMMIT] = "flip_id", [F_OTHER_CONTEXT] = "dep_context",
			[F_OTHER_SEQNO] = "dep_seqno", [F_FLAGS] = "flags",
		},
		.patterns = {
			"flip_id={flip_id} crtc={} dep={dep_context}:{dep_seqno} flags={flags}",
		},
	}, {
		"gpuline", "flip_end", decode_flip, EVENT_FLIP_END,
		.fields = { [F_COMMIT] = "flip_id", [F_ID] = "crtc" },
		.patterns = { "dev={} crtc={crtc} flip_id={flip_id}" },
	},
	{}
};

const struct dialect dialect_gpuline_flips = {
	.key = "gpuline_flip",
	.title = "gpuline's flip events",
	.tracepoints = flips,
};

/* Without high_prec, the time is only that of the interrupt. */
static void decode_vblank(struct decoder *decoder, const struct record *record)
{
	bool precise = record->is_text ?
		       record_has(record, F_WORD) &&
		       (span_starts(record->text, "true") || span_is(record->text, "1")) :
		       record_get(record, F_WORD);
	u64 time = precise ? record_get(record, F_TICKS) : 0;

	decoder_emit(decoder, EVENT_VBLANK, record, vblank, record->value[F_ID],
		     record->value[F_SEQNO], time <= TIME_MAX ? time : 0);
}

#define FILE_LAYOUT									\
	.fields = { [F_POINTER] = "file", [F_ID] = "crtc", [F_SEQNO] = "seq" },		\
	.patterns = { "file={file}, crtc={crtc}, seq={seq}" }

static const struct tracepoint vblanks[] = {
	{
		"drm", "drm_vblank_event", decode_vblank, EVENT_VBLANK,
		.fields = {
			[F_ID] = "crtc", [F_SEQNO] = "seq", [F_TICKS] = "time?",
			[F_WORD] = "high_prec?",
		},
		.patterns = {
			"crtc={crtc}, seq={seq}, time={time}, high-prec={high_prec}",
			"crtc={crtc}, seq={seq}",
		},
	},
	{ "drm", "drm_vblank_event_queued", decode_flip, EVENT_VBLANK_REQUEST, FILE_LAYOUT },
	{ "drm", "drm_vblank_event_delivered", decode_flip, EVENT_FLIP_DONE, FILE_LAYOUT },
	{}
};

const struct dialect dialect_vblanks = {
	.key = "vblank",
	.title = "vblanks",
	.tracepoints = vblanks,
};
