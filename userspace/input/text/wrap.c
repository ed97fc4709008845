// SPDX-License-Identifier: GPL-2.0
/*
 * Joins the lines that a mail program has broken between words, or a terminal at its last column.
 * Both ways are tried on the beginning of the text, and one is used if more events can be read.
 */
#include "input/text/text.h"

#define SAMPLE_SIZE	((size_t)64 << 10)

enum wrap { WRAP_NONE, WRAP_AT_COLUMN, WRAP_AT_WORD, WRAPS };

struct survey {
	u32 readable, unreadable;	/* events */
	size_t width;			/* of the longest line that begins an entry */
};

static struct survey survey_lines(struct text *text, struct span rest)
{
	struct survey survey = {};
	struct record record;

	/* A sample ends in the middle of a line. */
	for (struct span raw = text_take_line(&rest); rest.len; raw = text_take_line(&rest)) {
		const struct text_event *event;
		bool certain = false;
		struct line line;

		if (!line_parse(text, raw, &line)) {
			survey.unreadable += !!text_event_in(text, raw);
			continue;
		}
		survey.width = max(survey.width, raw.len);
		event = line.event;
		if (!event || event == text->stack_event)
			survey.unreadable += !line.has_name && !line.body.len;
		else if (text_match(text, event, line.body, &record) ||
			 pattern_match_raw(event->tp->tracepoint, text->source, line.body, &record,
					   &certain))
			survey.readable++;
		else
			survey.unreadable++;
	}
	return survey;
}

/* Returns the text of @line if it can be the rest of a line of which @room columns were free. */
static struct span continuation(struct span line, size_t room)
{
	struct span rest;
	u64 cpu, count;

	while (span_eat(&line, ">"))
		span_eat(&line, " ");
	rest = span_trim(line);
	if (paste_unquote(line).len < line.len || span_starts(line, "#") ||
	    span_starts(rest, "=> ") || span_starts(line, "```") ||
	    paste_notice(rest, &cpu, &count) || span_split(&rest, ' ').len + 1 < room)
		line.len = 0;
	return line;
}

/* @out has twice the size of @rest. Blank lines keep each entry at its line number. */
static struct span join_lines(struct text *text, struct span rest, enum wrap wrap,
			      size_t width, char *out)
{
	size_t previous = 0, joins = 0;
	char *end = out;

	while (rest.len) {
		struct span raw = text_take_line(&rest), more = {};
		struct line line;
		bool is_entry = line_parse(text, raw, &line);

		if (previous && !is_entry)
			more = continuation(raw, width - min(previous, width));
		if (more.len) {
			/* A terminal drops the space in its last column. */
			end[-1] = ' ';
			end -= wrap == WRAP_AT_COLUMN && previous >= width;
			joins++;
		} else if (is_entry) {
			end = memset(end, '\n', joins) + joins;
			joins = 0;
		}
		previous = is_entry || more.len ? raw.len : 0;
		more = more.len ? more : raw;
		end = mempcpy(end, more.at, more.len);
		*end++ = '\n';
	}
	return span_between(out, end - (rest.at[-1] != '\n'));
}

char *text_unwrap(struct text *text)
{
	struct span sample = { text->data.at, min(text->data.len, SAMPLE_SIZE) };
	struct survey plain = survey_lines(text, sample);
	enum wrap best = WRAP_NONE;
	u32 most = plain.readable;
	char *copy;

	for (enum wrap wrap = WRAP_AT_COLUMN; plain.unreadable && wrap < WRAPS; wrap++) {
		char *trial = xmalloc(2 * sample.len + 1);
		struct span joined = join_lines(text, sample, wrap, plain.width, trial);
		u32 count = survey_lines(text, joined).readable;

		best = count > most ? wrap : best;
		most = max(most, count);
		free(trial);
	}
	if (best == WRAP_NONE)
		return NULL;
	copy = xmalloc(2 * text->data.len + 1);
	text->data = join_lines(text, text->data, best, plain.width, copy);
	return copy;
}
