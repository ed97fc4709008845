// SPDX-License-Identifier: GPL-2.0
/* Finds the event that a line names, and keeps count of the lines that cannot be read. */
#include <errno.h>

#include "input/text/text.h"

static u32 name_hash(struct span name)
{
	return (name.len * 37 + (u8)name.at[name.len - 1] * 7 + (u8)name.at[name.len / 2]) %
	       TEXT_BUCKETS;
}

struct text_event *text_find(const struct text *text, struct span name)
{
	struct text_event *event = name.len ? text->buckets[name_hash(name)] : NULL;

	while (event && !span_equal(event->name, name))
		event = event->next;
	return event;
}

struct text_event *text_event_of(const struct text *text, const struct line *line)
{
	struct text_event *event;

	if (!line->event.len)
		return span_starts(line->body, "<stack trace>") ? text->stack_event : NULL;
	event = text_find(text, line->event);
	if (event && line->system.len && !span_is(line->system, event->tp->tracepoint->system))
		return NULL;
	return event;
}

void text_add_events(struct text *text)
{
	const struct tracepoint_set *set = &text->decoder->tracepoints;

	text->events = xcalloc(set->all.len, sizeof(*text->events));
	for (u32 i = 0; i < set->all.len; i++) {
		const struct tracepoint *point = set->all.at[i].tracepoint;
		struct text_event *event = &text->events[i];

		event->tp = &set->all.at[i];
		event->name = span_of(point->name);
		event->next = text->buckets[name_hash(event->name)];
		text->buckets[name_hash(event->name)] = event;
		if (point->fields[F_STACK] && !point->patterns[0])
			text->stack_event = event;
		for (u32 j = 0; j < TRACEPOINT_PATTERNS && point->patterns[j]; j++)
			pattern_compile(&event->patterns[j], point, point->patterns[j]);
	}
}

/* Returns true if @text has "@name=" at the start of a word. */
static bool has_key(struct span text, struct span name)
{
	const char *end = span_end(text);

	for (const char *at = text.at; (size_t)(end - at) > name.len; at++)
		if (at[name.len] == '=' && !memcmp(at, name.at, name.len) &&
		    (at == text.at || !is_word(at[-1])))
			return true;
	return false;
}

/* Returns true if the line labels every field with the kernel's name for it, as no pattern does. */
static bool is_raw(const struct tracepoint *point, struct span line)
{
	bool unlike_patterns = false;

	for (enum role role = 0; role < ROLES; role++) {
		struct span field = span_of(point->fields[role] ?: "");
		struct span name = span_split(&field, '?');
		bool printed = false;

		if (!name.len)
			continue;
		if (!has_key(line, name)) {
			if (strchr(point->fields[role], '?'))
				continue;
			return false;
		}
		for (u32 i = 0; i < TRACEPOINT_PATTERNS && point->patterns[i]; i++)
			printed |= has_key(span_of(point->patterns[i]), name);
		unlike_patterns |= !printed;
	}
	return unlike_patterns;
}

int text_note_bad(struct text *text, struct span line, const struct text_event *event)
{
	if (is_raw(event->tp->tracepoint, line))
		return source_error(text->source, -EINVAL,
				    "has raw fields, as 'trace-cmd report -R' or -r prints them; name the trace.dat itself, or report without that option");
	text->ends_badly |= span_end(line) == span_end(text->data);
	if (!text->bad_lines++ || line.at < text->first_bad.at)
		text->first_bad = line;
	return 0;
}

void text_progress(const struct text *text, int pass, const char *at)
{
	u64 done = at - text->data.at;

	/* The first pass takes about a quarter of the time. */
	if (text->source->progress)
		text->source->progress(pass ? text->data.len / 4 + done / 4 * 3 : done / 4,
				       text->data.len);
}
