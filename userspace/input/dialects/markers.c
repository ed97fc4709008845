// SPDX-License-Identifier: GPL-2.0
/* Decodes what programs write to trace_marker: atrace's and gpuvis's conventions, and free text. */
#include "input/decode/decoder.h"

/* Splits "name|12" at its last bar. */
static bool take_last_number(struct span *name, s64 *value)
{
	const char *bar = name->len ? memrchr(name->at, '|', name->len) : NULL;
	struct span number;

	if (!bar)
		return false;
	number = span_between(bar + 1, span_end(*name));
	if (!span_eat_s64(&number, value) || (number.len && number.at[0] != '.'))
		return false;
	*name = span_between(name->at, bar);
	return true;
}

/* Parses "B|pid|name", "E", "E|pid", and "C", "S" or "F" with "|pid|name|number". */
static bool parse_atrace(struct span text, struct event_marker *marker, struct span *name)
{
	struct span letter = span_split(&text, '|');
	u64 tgid = 0;

	if (letter.len != 1)
		return false;
	if (!(span_eat_u64(&text, &tgid) && (span_eat(&text, "|") || !text.len)) &&
	    (letter.at[0] != 'E' || text.len))
		return false;

	switch (letter.at[0]) {
	case 'B':
		marker->kind = MARKER_BEGIN;
		break;
	case 'E':
		marker->kind = MARKER_END;
		break;
	case 'C':
		marker->kind = MARKER_COUNTER;
		break;
	case 'S':
		marker->kind = MARKER_ASYNC_BEGIN;
		break;
	case 'F':
		marker->kind = MARKER_ASYNC_END;
		break;
	default:
		return false;
	}
	if (marker->kind != MARKER_BEGIN && marker->kind != MARKER_END &&
	    !take_last_number(&text, &marker->value))
		return false;
	marker->tgid = tgid && tgid <= INT32_MAX ? (s32)tgid : PID_UNKNOWN;
	*name = text;
	return true;
}

static bool eat_signed_time(struct span *text, s64 unit, s64 *value)
{
	bool negative = span_eat(text, "-");

	if (!span_eat_decimal(text, unit, value))
		return false;
	*value = negative ? -*value : *value;
	return true;
}

/* Parses "name (begin_ctx=7)", "(end_ctx=7)", "name (duration=MS)" and "name (lduration=NS)". */
static bool parse_gpuvis(struct span text, struct event_marker *marker, struct span *name)
{
	static const struct {
		const char *key;
		enum marker_kind kind;
		s64 unit;
	} keys[] = {
		{ "begin_ctx=", MARKER_CONTEXT_BEGIN, 1 },
		{ "end_ctx=", MARKER_CONTEXT_END, 1 },
		{ "lduration=", MARKER_SPAN, 1 },
		{ "duration=", MARKER_SPAN, NSEC_PER_MSEC },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		const char *key = span_find(text, keys[i].key);
		struct span rest;

		if (!key || (key > text.at && key[-1] != '(' && key[-1] != ' '))
			continue;
		rest = span_between(key + strlen(keys[i].key), span_end(text));
		if (!eat_signed_time(&rest, keys[i].unit, &marker->value) ||
		    (rest.len && rest.at[0] != ')' && rest.at[0] != ' '))
			continue;
		marker->kind = keys[i].kind;
		*name = span_trim(span_between(text.at, key - (key > text.at)));
		return true;
	}
	return false;
}

static void decode_marker(struct decoder *decoder, const struct record *record)
{
	struct span text = span_trim(record->text), name = text;
	struct event event;

	event_init(&event, EVENT_MARKER, record);
	event.marker = (struct event_marker){ .tgid = PID_UNKNOWN };
	if (!parse_atrace(text, &event.marker, &name) && !parse_gpuvis(text, &event.marker, &name))
		event.marker = (struct event_marker){ .kind = MARKER_TEXT, .tgid = PID_UNKNOWN };
	event.marker.name = decoder->marker_name ?
			    decoder->marker_name(decoder, event.marker.kind, name) :
			    source_name(decoder->source, name);
	decoder_send(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{
		/* Tools print the function that wrote it, or its address, before the text. */
		"ftrace", "print", decode_marker, EVENT_MARKER, ENABLE_NEVER,
		.fields = { [F_TEXT] = "buf" },
		.patterns = {
			"tracing_mark_write:{buf}", "0x{}: {buf}", "ip={} buf={buf}", "{buf}",
		},
	}, {
		/* tracefs prints that function in place of the event's name. */
		"ftrace", "tracing_mark_write", decode_marker, EVENT_MARKER, ENABLE_NEVER,
		.fields = { [F_TEXT] = "buf" },
		.patterns = { "{buf}" },
	},
	{}
};

const struct dialect dialect_markers = {
	.key = "markers",
	.title = "markers",
	.tracepoints = tracepoints,
};
