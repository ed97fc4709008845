/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Reads the text of tracefs, 'trace-cmd report' or 'perf script'. A first pass finds the dialects
 * and the gaps, because the line that reports lost events comes only after the gap has begun.
 */
#ifndef INPUT_TEXT_H
#define INPUT_TEXT_H

#include "input/decode/decoder.h"
#include "input/text/line.h"
#include "input/text/pattern.h"

int text_read(struct decoder *decoder, struct span data, const struct event_sink *sink);

/* The rest is private to input/text/. */

#define TEXT_BUCKETS	256

struct text_event {
	struct tracepoint_state *tp;
	struct span name;
	u64 fence_sum;		/* the sum of the hashes of the fences in its lines */
	struct text_event *next;	/* in its bucket */
	struct pattern patterns[TRACEPOINT_PATTERNS];
};

struct text_gap {
	s64 from, to;
	s32 cpu;
};

struct text_first_pass {
	VEC(struct text_gap) gaps;
	u64 entries;		/* lines with a time stamp, whatever their event */
	bool unordered;
	bool has_instances;
};

struct text {
	struct source *source;
	struct decoder *decoder;
	struct span data;
	struct text_event *events;	/* one for each known tracepoint */
	struct text_event *buckets[TEXT_BUCKETS];
	struct text_event *stack_event;
	struct text_first_pass pass;

	u64 bad_lines;
	struct span first_bad;
	bool ends_badly;
};

/* Takes a line off @rest, and returns it without trailing blanks. */
static inline struct span text_take_line(struct span *rest)
{
	struct span line = span_split(rest, '\n');

	while (line.len && is_blank(line.at[line.len - 1]))
		line.len--;
	return line;
}

/* events.c serves both passes. */

void text_add_events(struct text *text);
/* Returns NULL if no dialect has an event of that name. */
struct text_event *text_find(const struct text *text, struct span name);
struct text_event *text_event_of(const struct text *text, const struct line *line);
/* Counts a line that names @event and cannot be read. Fails if it has raw fields. */
int text_note_bad(struct text *text, struct span line, const struct text_event *event);
/* Reports that pass 0 or 1 has reached @at. */
void text_progress(const struct text *text, int pass, const char *at);

/* Fills in text->pass, chooses the dialects, and sets the times and losses in the source's info. */
int text_first_pass(struct text *text);

#endif
