// SPDX-License-Identifier: GPL-2.0
/* Finds the event that a line names, and keeps count of the lines that cannot be read. */
#include <errno.h>

#include "input/text/text.h"

static u32 name_hash(struct span name)
{
	return (name.len * 37 + (u8)name.at[name.len - 1] * 7 + (u8)name.at[name.len / 2]) %
	       TEXT_BUCKETS;
}

struct text_event *text_find(const struct text *text, struct span system, struct span name)
{
	struct text_event *event = name.len ? text->buckets[name_hash(name)] : NULL;

	while (event && !span_equal(event->name, name))
		event = event->next;
	if (event && system.len && !span_is(system, event->tp->tracepoint->system))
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

const struct text_event *text_event_in(const struct text *text, struct span line)
{
	while (line.len) {
		struct span part = span_split(&line, ':');
		const char *start = span_end(part);
		const struct text_event *event;

		while (start > part.at && is_word(start[-1]))
			start--;
		part = span_between(start, span_end(part));
		event = text_find(text, (struct span){}, part);
		if (event && line.len && is_blank(line.at[0]) && !span_is(part, "print"))
			return event;
	}
	return NULL;
}

const struct pattern *text_match(struct text *text, const struct text_event *event,
				 struct span body, struct record *record)
{
	vec_reserve(&text->body, body.len + PATTERN_PAD);
	memset(mempcpy(text->body.at, body.at, body.len), 0, PATTERN_PAD);
	body.at = text->body.at;
	for (u32 i = 0; i < TRACEPOINT_PATTERNS && event->patterns[i].count; i++)
		if (pattern_match(&event->patterns[i], text->source, body, record))
			return &event->patterns[i];
	return NULL;
}

int text_note_bad(struct text *text, struct span line, const struct text_event *event)
{
	struct record record;
	bool is_raw = false;

	if (text->from_trace_cmd &&
	    pattern_match_raw(event->tp->tracepoint, text->source, line, &record, &is_raw) &&
	    is_raw)
		return source_error(text->source, -EINVAL,
				    "has raw fields, as 'trace-cmd report -R' or -r prints them; name the trace.dat itself, or report without that option");
	text->source->info.lost_events++;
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
