/* SPDX-License-Identifier: GPL-2.0 */
/* The reader of text traces. */
#ifndef INPUT_TEXT_H
#define INPUT_TEXT_H

#include "input/decode/decoder.h"
#include "util/bytebuf.h"

static inline char last_of(struct span text)
{
	return text.len ? text.at[text.len - 1] : '\0';
}

/* Undoes what shells, terminals, mail and the kernel's log do to a trace's text. */

enum paste_kind {
	PASTE_TEXT,
	PASTE_TEXT_WITH_NULS,	/* such as UTF-16 without a byte-order mark; it cannot be read */
	PASTE_BINARY,
};

enum paste_kind paste_classify(struct span start);
/*
 * Converts @text to UTF-8 with line feeds, and removes any byte-order mark and escape sequences. If
 * that needs a copy, @owned is set to it, for the caller to free. Returns -EILSEQ for UTF-16
 * that is valid only in part, and keeps that part. Any other error comes from iconv_open().
 */
int paste_clean(struct span *text, char **owned);
/* Returns the line without its quoting and its log prefixes. */
struct span paste_unquote(struct span line);
/* Consumes the prefix of a line of /dev/kmsg or extended netconsole, and gives its number. */
bool paste_eat_kmsg(struct span *line, u64 *sequence);

enum notice {
	NOTICE_NONE,
	NOTICE_LOST,		/* the buffer of CPU @cpu lost at least @count events */
	NOTICE_DROPPED,		/* the kernel's log lost at least @count lines */
	NOTICE_ELIDED,		/* somebody has left lines out */
};

/* Recognises an unquoted line that stands in place of missing ones. */
enum notice paste_notice(struct span line, u64 *cpu, u64 *count);

/* Parses the part of a line that all events have: the task, the CPU, the time and the name. */

enum line_style {
	LINE_FTRACE,		/* task-12 (   10) [001] d.h1. 1.000000: event: */
	LINE_LATENCY,		/* task-12 1d.h1. 1000000us : event: */
	LINE_PERF,		/* task 10/12 [001] 1.000000: system:event: */
};

struct line {
	s64 time;
	enum line_style style;
	enum irq_context context;
	s32 cpu, pid, tgid;
	bool in_ticks;		/* its clock does not count time */
	bool has_flags;
	bool has_name;		/* false if the text is not an event's, as from a function tracer */
	bool is_perf_loss;
	struct text_event *event;	/* NULL if no dialect has it */
	struct known_head *head;	/* until the next line is parsed; or NULL */
	struct span task;	/* all that precedes the pid */
	struct span body;
};

/* What precedes the body in an earlier line. */
struct known_head {
	struct line line;	/* with the whole seconds of its time */
	u8 point, colon, len;	/* the offsets of the time's point and end, and of the body */
	char text[125];
	struct span comm, label;	/* in @text, once line_comm() has been asked */
};

/*
 * Returns the task's name, or nothing if the kernel had forgotten it. @label is set to what
 * precedes the name, which in the text of trace-cmd is a file's name, an instance's, or both.
 */
struct span line_comm(const struct line *line, bool from_trace_cmd, struct span *label);

/* Reads the fields of an event's text by the patterns of its tracepoint. */

#define PATTERN_STEPS	20
/* So many NULs must follow a text to match, which is then read in words and without bounds. */
#define PATTERN_PAD	16

/* A step is some fixed text, followed by a field. */
struct pattern_step {
	struct span text;
	u64 words[2], masks[2];	/* the text; they match nothing if it needs more care */
	char first[2];		/* its first character, as a string */
	u8 role;		/* an enum role, or pattern.c's ROLE_END or ROLE_ANY */
	u8 base;		/* of a number; otherwise 0 */
};

struct pattern {
	u64 has;		/* as in struct record */
	u32 count;		/* 0 for no pattern */
	enum role last_role;	/* of the field that the pattern ends with, or ROLES */
	struct pattern_step steps[PATTERN_STEPS];
};

/* Returns false if @text names a field that the tracepoint's table does not, or has too many. */
bool pattern_compile(struct pattern *pattern, const struct tracepoint *tracepoint,
		     const char *text);
bool pattern_match(const struct pattern *pattern, struct source *source, struct span text,
		   struct record *record);
/*
 * Reads "field=value" pairs in any order, under the kernel's names for the fields. Sets @certain if
 * they cannot be what is left of a line of one of the tracepoint's patterns.
 */
bool pattern_match_raw(const struct tracepoint *tracepoint, struct source *source, struct span text,
		       struct record *record, bool *certain);

/* Parses "function", "function+0x1c/0x40 [module]" or "function (ffffffff81000000)". */
struct stack_frame pattern_frame(struct source *source, struct span text, u64 *address);

/*
 * Reads the text of tracefs, 'trace-cmd report' or 'perf script'. A first pass finds the dialects
 * and the gaps, because the line that reports lost events comes only after the gap has begun.
 */

int text_read(struct decoder *decoder, struct span data, const struct event_sink *sink);
/* Returns true if the beginning of a file has a line of an entry in a trace. */
bool text_is_trace(struct span start);

/* The rest is private to input/text/. */

#define TEXT_BUCKETS	256
#define HEAD_BITS	11
#define READ_AHEAD	2048

struct text_event {
	struct tracepoint_state *tp;
	struct span name;
	u64 fence_sum;		/* the sum of the hashes of the fences in its lines */
	size_t raw_len;		/* of its last raw fields; a shorter last line may be cut */
	struct text_event *next;	/* in its bucket */
	struct pattern patterns[TRACEPOINT_PATTERNS];
};

struct text_gap {
	s64 from, to;
	s64 earliest;		/* the least @from of this gap and those that end later */
	s32 cpu;
};

struct text {
	struct source *source;
	struct decoder *decoder;
	struct span data;
	struct text_event *events;	/* one for each known tracepoint */
	struct text_event *buckets[TEXT_BUCKETS];
	struct text_event *stack_event;
	struct known_head *heads;	/* by a hash of HEAD_BITS */
	size_t colon;			/* where the latest line's time ended */
	struct bytebuf body;		/* a padded copy of the latest that was matched */

	/* The first pass finds these. */
	VEC(struct text_gap) gaps;
	u64 entries;		/* lines with a time stamp, whatever their event */
	bool unordered;
	bool from_trace_cmd, has_labels;
	bool from_perfetto;

	u64 bad_lines;
	struct span first_bad;
	bool ends_badly;
};

/* Takes a line off @rest, and returns it without trailing blanks or a final NUL. */
static inline struct span text_take_line(struct span *rest)
{
	struct span line = span_split(rest, '\n');

	/* A processor does not read ahead into the next page of a mapped file by itself. */
	for (size_t i = 0; i < 3; i++)
		__builtin_prefetch((const void *)((uintptr_t)rest->at + READ_AHEAD + 64 * i));
	line.len -= rest->len && line.len && !line.at[line.len - 1];
	while (is_blank(last_of(line)))
		line.len--;
	return line;
}

/* Returns false unless @raw is the line of an entry in a trace. */
bool line_parse(struct text *text, struct span raw, struct line *line);

/* events.c serves both passes. */

void text_add_events(struct text *text);
/* These return NULL if no dialect has the event. @system may be empty. */
struct text_event *text_find(const struct text *text, struct span system, struct span name);
/* Looks for "EVENT: " in a line that could not be parsed. */
const struct text_event *text_event_in(const struct text *text, struct span line);
/* Fills in @record by the first of the event's patterns that fits, and returns that or NULL. */
const struct pattern *text_match(struct text *text, const struct text_event *event,
				 struct span body, struct record *record);
/* Counts a line that names @event and cannot be read. Fails for trace-cmd's raw fields. */
int text_note_bad(struct text *text, struct span line, const struct text_event *event);
/* Reports that pass 0 or 1 has reached @at. */
void text_progress(const struct text *text, int pass, const char *at);

/* Joins the lines of a wrapped text. Returns the copy for the caller to free, or NULL. */
char *text_unwrap(struct text *text);
/* Surveys the lines, chooses the dialects, and sets the times and losses in the source's info. */
int text_first_pass(struct text *text);

#endif
