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
	static const enum marker_kind kinds[] = {
		MARKER_BEGIN, MARKER_END, MARKER_COUNTER, MARKER_ASYNC_BEGIN, MARKER_ASYNC_END,
	};
	static const char letters[ARRAY_SIZE(kinds) + 1] = "BECSF";
	struct span first = span_split(&text, '|');
	const char *letter = first.len == 1 ? memchr(letters, *first.at, ARRAY_SIZE(kinds)) : NULL;
	u64 tgid = 0;

	if (!letter)
		return false;
	if (!(span_eat_u64(&text, &tgid) && (span_eat(&text, "|") || !text.len)) &&
	    (*letter != 'E' || text.len))
		return false;

	marker->kind = kinds[letter - letters];
	if (marker->kind != MARKER_BEGIN && marker->kind != MARKER_END &&
	    !take_last_number(&text, &marker->value))
		return false;
	marker->tgid = tgid && tgid <= INT32_MAX ? (s32)tgid : PID_UNKNOWN;
	*name = text;
	return true;
}

/* Finds "@key" and a signed number in @text, and makes @name end before them. */
static bool take_key(struct span text, const char *key, s64 unit, s64 *value, struct span *name)
{
	const char *at = span_find(text, key);
	struct span rest;
	bool negative;
	s64 size;

	if (!at || (at > text.at && at[-1] != '(' && at[-1] != ' '))
		return false;
	rest = span_between(at + strlen(key), span_end(text));
	negative = span_eat(&rest, "-");
	if (!span_eat_decimal(&rest, unit, &size) ||
	    (rest.len && rest.at[0] != ')' && rest.at[0] != ' '))
		return false;
	*value = negative ? -size : size;
	if (at < span_end(*name))
		*name = span_trim(span_between(text.at, at - (at > text.at)));
	return true;
}

/*
 * Parses "name (begin_ctx=7)", "(end_ctx=7)", "name (duration=MS)" and the like. With any of them,
 * "offset=NS" moves the marker, and "tid=N" gives it to another thread.
 */
static bool parse_gpuvis(struct span text, struct event *event, struct span *name)
{
	static const struct {
		const char *key;
		enum marker_kind kind;
		s64 unit;
	} keys[] = {
		{ "begin_ctx=", MARKER_CONTEXT_BEGIN, 1 },
		{ "end_ctx=", MARKER_CONTEXT_END, 1 },
		{ "begin_gctx=", MARKER_GLOBAL_BEGIN, 1 },
		{ "end_gctx=", MARKER_GLOBAL_END, 1 },
		{ "lduration=", MARKER_SPAN, 1 },
		{ "duration=", MARKER_SPAN, NSEC_PER_MSEC },
	};
	s64 tid;

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (!take_key(text, keys[i].key, keys[i].unit, &event->marker.value, name))
			continue;
		event->marker.kind = keys[i].kind;
		take_key(text, "offset=", 1, &event->marker.offset, name);
		if (take_key(text, "tid=", 1, &tid, name) && tid > 0 && tid <= INT32_MAX)
			event->pid = tid;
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
	if (!parse_atrace(text, &event.marker, &name) && !parse_gpuvis(text, &event, &name))
		event.marker = (struct event_marker){ .kind = MARKER_TEXT, .tgid = PID_UNKNOWN };
	event.marker.name = decoder->marker_name ?
			    decoder->marker_name(decoder, event.marker.kind, name) :
			    source_name(decoder->source, name);
	decoder_send(decoder, &event);
}

static const struct tracepoint tracepoints[] = {
	{
		"ftrace", "print", decode_marker, EVENT_MARKER, ENABLE_NEVER,
		.fields = { [F_TEXT] = "buf" },
		.patterns = { "ip={} buf={buf}", "{buf}" },
	}, {
		/* Text names the function that wrote it, in place of the event or after it. */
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
