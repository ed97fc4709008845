// SPDX-License-Identifier: GPL-2.0
/* The DRM core's vblank events. */
#include "input/dialects/job.h"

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

static const struct tracepoint tracepoints[] = {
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
	.tracepoints = tracepoints,
};
