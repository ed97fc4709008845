// SPDX-License-Identifier: GPL-2.0
/* The second pass over a text, which decodes it. */
#include <ctype.h>
#include <errno.h>

#include "input/text/paste.h"
#include "input/text/text.h"
#include "trace/limits.h"

#define SHOWN_MAX	160
#define TASK_SLOTS	64
#define REPEAT_REACH	32

/* What a task's last line said before its pid. Most lines only repeat it. */
struct known_task {
	s32 pid, tgid;
	struct span text;
};

struct line_place {
	s64 time;
	const char *at;
};

struct reader {
	struct text *text;
	struct decoder *decoder;
	struct record record;
	struct stack_frame stack[LIMIT_STACK];
	u64 addresses[LIMIT_STACK];
	struct known_task tasks[TASK_SLOTS];
	/* The survey's gaps are in order of their ends, and these of their beginnings. */
	struct text_gap *by_start;
	u32 begun, ended;
	u64 largest_seqno;
};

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

static int text_add_events(struct text *text)
{
	struct decoder *decoder = text->decoder;

	text->events = calloc(decoder->tracepoints.len, sizeof(*text->events));
	if (!text->events)
		return -ENOMEM;
	for (u32 i = 0; i < decoder->tracepoints.len; i++) {
		const struct tracepoint *point = decoder->tracepoints.at[i].tracepoint;
		struct text_event *event = &text->events[i];

		event->tp = &decoder->tracepoints.at[i];
		event->name = span_of(point->name);
		event->next = text->buckets[name_hash(event->name)];
		text->buckets[name_hash(event->name)] = event;
		for (u32 j = 0; j < TRACEPOINT_PATTERNS && point->patterns[j]; j++)
			pattern_compile(&event->patterns[j], point, point->patterns[j]);
	}
	text->stack_event = text_find(text, span_of("kernel_stack"));
	return 0;
}

/* Whether @text has "@name=" where no other letter of a word precedes it. */
static bool has_key(struct span text, struct span name)
{
	const char *end = span_end(text);

	for (const char *at = text.at; (size_t)(end - at) > name.len; at++)
		if (at[name.len] == '=' && !memcmp(at, name.at, name.len) &&
		    (at == text.at || !is_word(at[-1])))
			return true;
	return false;
}

/* Whether the line has each field under the kernel's name for it, though no pattern does. */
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
		return diag_error(text->decoder->config.diag, -EINVAL,
				  "%s has raw fields, as 'trace-cmd report -R' or -r prints them; name the trace.dat itself, or report without that option",
				  text->decoder->path);
	text->ends_badly |= span_end(line) == span_end(text->data);
	if (!text->bad_lines++ || line.at < text->first_bad.at)
		text->first_bad = line;
	return 0;
}

void text_progress(const struct text *text, int pass, const char *at)
{
	u64 done = at - text->data.at;

	/* The first pass takes about a quarter of the time. */
	if (text->decoder->config.progress)
		text->decoder->config.progress(pass ? text->data.len / 4 + done / 4 * 3 : done / 4,
					       text->data.len);
}

static int reader_note_task(struct reader *reader, const struct line *line)
{
	struct known_task *known = &reader->tasks[(u32)line->pid % TASK_SLOTS];
	const struct event_task *task;
	struct span comm;

	if (known->pid == line->pid && known->tgid == line->tgid &&
	    span_equal(known->text, line->task))
		return 0;
	*known = (struct known_task){ line->pid, line->tgid, line->task };

	comm = line_comm(line);
	task = decoder_find_task(reader->decoder, line->pid);
	if (line->style == LINE_LATENCY && comm.len == SHORT_COMM_LEN && task && task->comm)
		comm.len = 0;
	return decoder_task(reader->decoder, line->pid, line->tgid,
			    decoder_name(reader->decoder, comm));
}

/* Tells the decoder of the gaps that have begun by @time, and the sink of those that have ended. */
static int reader_pass_gaps(struct reader *reader, s64 time)
{
	const struct text_gap *by_end = reader->text->pass.gaps.at;
	u32 count = reader->text->pass.gaps.len;
	struct decoder *decoder = reader->decoder;
	int err = 0;

	for (; reader->begun < count &&
	     reader->by_start[reader->begun].from <= time; reader->begun++)
		decoder->maybe_lost_until = max(decoder->maybe_lost_until,
						reader->by_start[reader->begun].to);
	for (; !err && reader->ended < count && by_end[reader->ended].to <= time; reader->ended++)
		err = decoder_lost(decoder, by_end[reader->ended].cpu, by_end[reader->ended].from,
				   by_end[reader->ended].to, by_end[reader->ended].types);
	return err;
}

/* The frames are on the lines that follow, each after "=>". */
static void reader_take_stack(struct reader *reader, struct span rest)
{
	struct record *record = &reader->record;

	record->has = BIT(F_STACK);
	while (rest.len && record->depth < LIMIT_STACK) {
		struct span line = span_trim(paste_unquote(text_take_line(&rest)));

		if (!span_eat(&line, "=>"))
			break;
		reader->stack[record->depth] = pattern_frame(reader->decoder, span_trim(line),
							     &reader->addresses[record->depth]);
		record->depth++;
	}
}

/*
 * A text without a final line feed may be whole, or cut within its last number. A sequence number
 * is taken to be whole if one more digit would make it larger than any so far.
 */
static bool reader_may_be_cut(const struct reader *reader, const struct pattern *pattern,
			      const struct line *line)
{
	enum role role;

	if (span_end(line->body) != span_end(reader->text->data))
		return false;
	role = pattern_last_role(pattern);
	return (role == F_SEQNO || role == F_OTHER_SEQNO) &&
	       reader->record.value[role] <= (reader->largest_seqno + 1) / 10;
}

/* Whether @rest begins with the last digits of @line, as where a terminal has wrapped it. */
static bool is_wrapped(const struct line *line, struct span rest)
{
	struct span next;
	size_t len = 0;

	if (!rest.len || is_blank(rest.at[0]) || !line->body.len)
		return false;
	next = paste_unquote(text_take_line(&rest));
	while (len < next.len && (isxdigit((u8)next.at[len]) || next.at[len] == 'x'))
		len++;
	return len && (len == next.len || next.at[len] == ',') &&
	       isxdigit((u8)span_end(line->body)[-1]);
}

/* @rest is the text after the line. */
static bool reader_match(struct reader *reader, const struct text_event *event,
			 const struct line *line, struct span rest)
{
	const struct record *record = &reader->record;

	for (u32 i = 0; i < TRACEPOINT_PATTERNS && event->patterns[i].count; i++) {
		const struct pattern *pattern = &event->patterns[i];

		if (!pattern_match(pattern, reader->decoder, line->body, &reader->record))
			continue;
		if (reader_may_be_cut(reader, pattern, line) ||
		    (pattern_last_role(pattern) != ROLES && is_wrapped(line, rest)))
			return false;
		reader->largest_seqno = max(reader->largest_seqno,
					    max(record_get(record, F_SEQNO),
						record_get(record, F_ID)));
		return true;
	}
	return false;
}

/* The event that the line stood for is lost. */
static int reader_skip_bad(struct reader *reader, struct span text, const struct line *line,
			   const struct text_event *event)
{
	u32 types = BIT(event->tp->tracepoint->type);
	struct decoder *decoder = reader->decoder;

	if (types & EVENTS_JOBS_AND_FENCES)
		decoder->maybe_lost_until = max(decoder->maybe_lost_until, line->time);
	return text_note_bad(reader->text, text, event) ?:
	       decoder_lost(decoder, line->cpu, line->time - 1, line->time, types);
}

/* Decodes the line at the front of @rest, and takes it. */
static int reader_take_line(struct reader *reader, struct span *rest)
{
	struct span text = text_take_line(rest);
	struct record *record = &reader->record;
	const struct text_event *event;
	struct line line;
	int err;

	if (text.len > LIMIT_LINE || !line_parse(text, &line))
		return 0;
	event = text_event_of(reader->text, &line);
	err = reader_pass_gaps(reader, line.time) ?: reader_note_task(reader, &line);
	if (err || !event || !event->tp->decode)
		return err;

	record->time = line.time;
	record->cpu = line.cpu;
	record->pid = line.pid;
	record->context = line.context;
	record->depth = 0;
	if (event == reader->text->stack_event)
		reader_take_stack(reader, *rest);
	else if (!reader_match(reader, event, &line, *rest))
		return reader_skip_bad(reader, text, &line, event);
	if (reader->text->pass.has_instances && event != reader->text->stack_event)
		return decoder_take_once(reader->decoder, event->tp, record,
					 decoder_name(reader->decoder, line_instance(&line)));
	return event->tp->decode(reader->decoder, record);
}

static int reader_run(struct reader *reader)
{
	struct span rest = reader->text->data;
	int err = 0;

	for (u32 count = 0; !err && rest.len; count++) {
		if (!(u16)count)
			text_progress(reader->text, 1, rest.at);
		err = reader_take_line(reader, &rest);
	}
	return err;
}

static int compare_places(const void *left, const void *right)
{
	const struct line_place *a = left, *b = right;

	return compare(a->time, b->time) ?: compare(a->at, b->at);
}

/* Whether the line repeats one a little before it, as where two dumps of one buffer overlap. */
static bool place_repeats(const struct reader *reader, const struct line_place *places, u32 index)
{
	struct span rest = span_between(places[index].at, span_end(reader->text->data));
	struct span line = text_take_line(&rest);

	for (u32 i = index; i-- && index - i < REPEAT_REACH;) {
		if (places[i].time != places[index].time)
			break;
		rest = span_between(places[i].at, span_end(reader->text->data));
		if (span_equal(line, text_take_line(&rest)))
			return true;
	}
	return false;
}

/* For the buffers of several CPUs or instances, one after another. */
static int reader_run_sorted(struct reader *reader)
{
	struct span rest = reader->text->data;
	VEC(struct line_place) places = {};
	int err = 0;

	if (!vec_reserve(&places, reader->text->pass.entries))
		return -ENOMEM;
	while (rest.len && places.len < places.cap) {
		struct span text = text_take_line(&rest);
		struct line line;

		if (text.len <= LIMIT_LINE && line_parse(text, &line) && !line_is_perf_loss(&line))
			places.at[places.len++] = (struct line_place){ line.time, text.at };
	}
	vec_sort(&places, compare_places);
	for (u32 i = 0; !err && i < places.len; i++) {
		rest = span_between(places.at[i].at, span_end(reader->text->data));
		if (!place_repeats(reader, places.at, i))
			err = reader_take_line(reader, &rest);
	}
	vec_free(&places);
	return err;
}

static int compare_starts(const void *a, const void *b)
{
	return compare(((const struct text_gap *)a)->from, ((const struct text_gap *)b)->from);
}

static int compare_ends(const void *a, const void *b)
{
	return compare(((const struct text_gap *)a)->to, ((const struct text_gap *)b)->to);
}

static int text_decode(struct text *text, const struct event_sink *sink)
{
	struct reader reader = { .text = text, .decoder = text->decoder };
	struct text_first_pass *pass = &text->pass;
	int err;

	reader.record = (struct record){
		.is_text = true, .stack = reader.stack, .addresses = reader.addresses,
	};
	if (pass->gaps.len) {
		reader.by_start = calloc(pass->gaps.len, sizeof(*reader.by_start));
		if (!reader.by_start)
			return -ENOMEM;
		vec_sort(&pass->gaps, compare_starts);
		memcpy(reader.by_start, pass->gaps.at,
		       pass->gaps.len * sizeof(*reader.by_start));
		vec_sort(&pass->gaps, compare_ends);
	}
	err = decoder_start(text->decoder, sink, text->decoder->info.start);
	if (!err)
		err = pass->unordered ? reader_run_sorted(&reader) : reader_run(&reader);
	err = err ?: reader_pass_gaps(&reader, TIME_MAX);
	if (!err && (text->decoder->info.truncated || text->ends_badly))
		err = decoder_cut(text->decoder, CPU_UNKNOWN, text->decoder->info.end - 1,
				  EVENTS_ALL);
	err = err ?: decoder_finish(text->decoder);
	free(reader.by_start);
	return err;
}

static void text_warn_bad(struct text *text)
{
	struct span before = span_between(text->data.at, text->first_bad.at);
	struct span shown = span_trim(text->first_bad);
	u64 number = 1;

	for (; before.len; number++)
		span_split(&before, '\n');
	diag_warn(text->decoder->config.diag,
		  "%s: %" PRIu64 " %s not be read; the first is line %" PRIu64 ": %.*s%s",
		  text->decoder->path, text->bad_lines, text->bad_lines == 1 ?
		  "line looks like an event but could" : "lines look like events but could",
		  number, (int)min(shown.len, (size_t)SHOWN_MAX), shown.at,
		  shown.len > SHOWN_MAX ? "..." : "");
	if (text->ends_badly)
		decoder_damage(text->decoder, "it is cut short within its last line");
}

static int text_clean(struct text *text, char **copy)
{
	int err = paste_clean(&text->data, copy);

	if (err == -EILSEQ)
		decoder_damage(text->decoder,
			       "its UTF-16 is damaged or cut short; anything after that is missing");
	else if (err)
		return diag_error(text->decoder->config.diag, err,
				  "cannot convert %s from UTF-16: %s; convert it to UTF-8 on another machine",
				  text->decoder->path, strerror(-err));
	return 0;
}

int text_read(struct decoder *decoder, struct span data, const struct event_sink *sink)
{
	struct text text = { .decoder = decoder, .data = data };
	char *copy;
	int err;

	err = text_clean(&text, &copy) ?: text_add_events(&text) ?: text_first_pass(&text) ?:
	      text_decode(&text, sink);
	if (!err && text.bad_lines)
		text_warn_bad(&text);
	vec_free(&text.pass.gaps);
	free(text.events);
	free(copy);
	return err;
}
