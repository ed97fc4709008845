// SPDX-License-Identifier: GPL-2.0
/* The second pass over a text trace, which decodes its lines. */
#include <ctype.h>
#include <errno.h>

#include "input/text/text.h"
#include "trace/limits.h"

#define SHOWN_MAX	160
#define TASK_SLOTS	64

/* Caches the text before the pid in a task's latest line, because most lines repeat it. */
struct task_prefix {
	s32 pid, tgid;
	u32 exits;		/* decoder.exits; if that has changed, the pid may be reused */
	struct span text;
};

struct line_start {
	s64 time;
	size_t offset;
	u32 part;		/* counts the places before it where time goes back */
};

struct reader {
	struct text *text;
	struct source *source;
	struct decoder *decoder;
	struct record record;
	struct stack_frame stack[LIMIT_STACK];
	u64 addresses[LIMIT_STACK];
	struct task_prefix tasks[TASK_SLOTS];
	u32 begun, ended;	/* in text->gaps */
	u64 largest_seqno;
	u32 part;
	struct line previous;
};

static void reader_note_task(struct reader *reader, const struct line *line)
{
	struct task_prefix *known = &reader->tasks[(u32)line->pid % TASK_SLOTS];
	u32 exits = reader->decoder->exits;
	const struct known_task *task;
	struct span comm, label;

	if (known->pid == line->pid && known->tgid == line->tgid && known->exits == exits &&
	    span_equal(known->text, line->task))
		return;
	*known = (struct task_prefix){ line->pid, line->tgid, exits, line->task };

	/* The latency format shortens the name in this column, and Perfetto replaces its dashes. */
	comm = line_comm(line, reader->text->from_trace_cmd, &label);
	task = decoder_find_task(reader->decoder, line->pid);
	if (task && task->task.comm && !task->exited &&
	    (reader->text->from_perfetto ||
	     (line->style == LINE_LATENCY && comm.len == SHORT_COMM_LEN)))
		comm.len = 0;
	decoder_task(reader->decoder, line->pid, line->tgid, source_name(reader->source, comm));
}

/* Notes the gaps that have begun by @time, and sends EVENT_LOST for those that have ended. */
static void reader_pass_gaps(struct reader *reader, s64 time)
{
	const struct text_gap *gaps = reader->text->gaps.at;
	u32 count = reader->text->gaps.len;
	struct decoder *decoder = reader->decoder;

	for (; reader->begun < count && gaps[reader->begun].earliest <= time; reader->begun++)
		decoder->maybe_lost_until = max(decoder->maybe_lost_until, gaps[reader->begun].to);
	for (; reader->ended < count && gaps[reader->ended].to <= time; reader->ended++)
		decoder_lost(decoder, gaps[reader->ended].cpu, gaps[reader->ended].from,
			     gaps[reader->ended].to, EVENTS_ALL);
}

/* 'perf script' prints "ADDRESS NAME+OFFSET (FILE)", on into user space, which is left out. */
static bool eat_perf_address(struct span *line)
{
	u64 address;

	if (!span_eat_hex(line, &address) || !span_eat(line, " ") ||
	    !(address >> 63 || span_find(*line, "([") || span_find(*line, "vmlinux") ||
	      span_find(*line, ".ko")))
		return false;
	*line = span_split(line, ' ');
	return true;
}

/* Decodes the frames on the lines of @rest. Except in perf's call chains, each follows "=>". */
static void reader_take_stack(struct reader *reader, struct span rest, bool from_perf)
{
	const struct tracepoint_state *tp = reader->text->stack_event->tp;
	struct record *record = &reader->record;

	record->has = ROLE_BIT(F_STACK);
	while (tp->decode && rest.len && record->depth < LIMIT_STACK) {
		struct span line = span_trim(paste_unquote(text_take_line(&rest)));

		if (from_perf ? !eat_perf_address(&line) : !span_eat(&line, "=>"))
			break;
		reader->stack[record->depth] = pattern_frame(reader->source, span_trim(line),
							     &reader->addresses[record->depth]);
		record->depth++;
	}
	if (tp->decode && record->depth)
		tp->decode(reader->decoder, record);
}

/*
 * A text without a final line feed may have been cut within its last number. A sequence number is
 * taken to be complete if one more digit would make it larger than any so far.
 */
static bool reader_may_be_cut(const struct reader *reader, const struct pattern *pattern,
			      const struct line *line)
{
	enum role role = pattern->last_role;

	return span_end(line->body) == span_end(reader->text->data) &&
	       (role == F_SEQNO || role == F_OTHER_SEQNO) &&
	       reader->record.value[role] <= (reader->largest_seqno + 1) / 10;
}

/* Returns true if @rest begins with the last digits of @line, as when a terminal has wrapped it. */
static bool is_wrapped(const struct line *line, struct span rest)
{
	struct span next;
	size_t len = 0;

	if (!rest.len || is_blank(rest.at[0]) || !isxdigit((u8)last_of(line->body)))
		return false;
	next = paste_unquote(text_take_line(&rest));
	while (len < next.len && (isxdigit((u8)next.at[len]) || next.at[len] == 'x'))
		len++;
	return len && (len == next.len || next.at[len] == ',');
}

/* @rest is the text after the line. */
static bool reader_match(struct reader *reader, const struct line *line, struct span rest)
{
	struct text_event *event = line->event;
	struct record *record = &reader->record;
	const struct pattern *pattern = text_match(reader->text, event, line->body, record);
	bool is_raw = reader->text->from_perfetto;

	/* Perfetto prints raw fields. So can trace-cmd, but its states are then numbers. */
	if (!pattern) {
		bool cut = span_end(line->body) == span_end(reader->text->data) &&
			   line->body.len < (event->raw_len ?: SIZE_MAX);

		if (reader->text->from_trace_cmd || cut ||
		    !pattern_match_raw(event->tp->tracepoint, reader->source, line->body, record,
				       &is_raw))
			return false;
		reader->text->from_perfetto = is_raw;
		event->raw_len = line->body.len;
		return is_raw;
	}
	if (reader_may_be_cut(reader, pattern, line) ||
	    (pattern->last_role != ROLES && is_wrapped(line, rest)))
		return false;
	reader->largest_seqno = max(reader->largest_seqno,
				    max(record_get(record, F_SEQNO), record_get(record, F_ID)));
	return true;
}

/* Reports the event of an unreadable line as lost. */
static int reader_skip_bad(struct reader *reader, struct span text, const struct line *line)
{
	u32 types = BIT(reader->record.type);
	struct decoder *decoder = reader->decoder;

	if (types & EVENTS_JOBS_AND_FENCES)
		decoder->maybe_lost_until = max(decoder->maybe_lost_until, line->time);
	decoder_lost(decoder, line->cpu, line->time - 1, line->time, types);
	return text_note_bad(reader->text, text, line->event);
}

/* Two logs of one dump, merged, have each line twice. Only a marker can repeat that quickly. */
static bool reader_repeats(const struct reader *reader, const struct line *line)
{
	const struct line *previous = &reader->previous;

	return line->time == previous->time && line->cpu == previous->cpu &&
	       line->pid == previous->pid && reader->record.type != EVENT_MARKER &&
	       line->event == previous->event && span_equal(line->body, previous->body);
}

/* Decodes the record, unless another instance, file or dump has had the same. */
static void reader_decode(struct reader *reader, const struct line *line)
{
	struct span label;

	if (reader->text->has_labels || reader->text->unordered) {
		line_comm(line, reader->text->from_trace_cmd, &label);
		decoder_take_once(reader->decoder, line->event->tp, &reader->record,
				  hash_pair(source_name(reader->source, label), reader->part));
	} else if (!reader_repeats(reader, line)) {
		line->event->tp->decode(reader->decoder, &reader->record);
	}
	reader->previous = *line;
}

/* Takes a line off @rest and decodes it. */
static int reader_take_line(struct reader *reader, struct span *rest)
{
	struct span text = text_take_line(rest);
	struct record *record = &reader->record;
	struct line line;

	if (text.len > LIMIT_LINE || !line_parse(reader->text, text, &line))
		return 0;
	reader_pass_gaps(reader, line.time);
	reader_note_task(reader, &line);
	if (!line.event || !line.event->tp->decode)
		return 0;

	record->type = line.event->tp->tracepoint->type;
	record->time = line.time;
	record->cpu = line.cpu;
	record->pid = line.pid;
	record->context = line.context;
	record->depth = 0;
	if (line.event != reader->text->stack_event) {
		if (!reader_match(reader, &line, *rest))
			return reader_skip_bad(reader, text, &line);
		reader_decode(reader, &line);
	}
	if (line.event == reader->text->stack_event || line.style == LINE_PERF)
		reader_take_stack(reader, *rest, line.event != reader->text->stack_event);
	return 0;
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

/* Decodes a text that has one CPU's, instance's or dump's lines after another's. */
static int reader_run_sorted(struct reader *reader)
{
	struct span rest = reader->text->data;
	VEC(struct line_start) lines = {};
	struct line_start start = {};
	int err = 0;

	vec_reserve(&lines, reader->text->entries);
	while (rest.len) {
		struct span text = text_take_line(&rest);
		struct line line;

		if (text.len > LIMIT_LINE || !line_parse(reader->text, text, &line) ||
		    line.is_perf_loss)
			continue;
		start.part += line.time < start.time;
		start.time = line.time;
		start.offset = text.at - reader->text->data.at;
		vec_push(&lines, start);
	}
	vec_sort_by(&lines, UP(time), UP(offset));
	for (u32 i = 0; !err && i < lines.len; i++) {
		rest = reader->text->data;
		span_skip(&rest, lines.at[i].offset);
		reader->part = lines.at[i].part;
		err = reader_take_line(reader, &rest);
	}
	vec_free(&lines);
	return err;
}

static int text_decode(struct text *text, const struct event_sink *sink)
{
	struct reader reader = {
		.text = text, .source = text->source, .decoder = text->decoder,
		.record = { .is_text = true, .stack = reader.stack, .addresses = reader.addresses },
	};
	int err;

	vec_sort_by(&text->gaps, UP(to));
	for (u32 i = text->gaps.len; i-- > 1;)
		text->gaps.at[i - 1].earliest = min(text->gaps.at[i - 1].from,
						    text->gaps.at[i].earliest);
	text->decoder->copies_are_exact = !text->has_labels;
	decoder_start(text->decoder, sink);
	err = text->unordered ? reader_run_sorted(&reader) : reader_run(&reader);
	reader_pass_gaps(&reader, TIME_MAX);
	if (err)
		return err;
	if (text->source->info.truncated || text->ends_badly)
		decoder_cut(text->decoder, CPU_UNKNOWN, text->source->info.end - 1, EVENTS_ALL);
	return decoder_finish(text->decoder);
}

static void text_warn_bad(struct text *text)
{
	struct span before = span_between(text->data.at, text->first_bad.at);
	struct span shown = span_trim(text->first_bad);
	u64 number = 1;

	for (; before.len; number++)
		span_split(&before, '\n');
	source_warn(text->source,
		    "%" PRIu64 " %s not be read; the first is line %" PRIu64
		    ": %.*s%s; if lines were wrapped or cut on the way, get the original as an attachment",
		    text->bad_lines, text->bad_lines == 1 ? "line looks like an event but could" :
		    "lines look like events but could", number,
		    (int)min(shown.len, (size_t)SHOWN_MAX), shown.at,
		    shown.len > SHOWN_MAX ? "..." : "");
	if (text->ends_badly)
		source_damage(text->source, "it is cut short within its last line");
}

int text_read(struct decoder *decoder, struct span data, const struct event_sink *sink)
{
	struct text text = { .source = decoder->source, .decoder = decoder, .data = data };
	char *copy, *joined;
	int err = paste_clean(&text.data, &copy);

	if (err == -EILSEQ)
		source_damage(text.source,
			      "its UTF-16 is damaged or cut short; anything after that is missing");
	text.heads = xcalloc(BIT(HEAD_BITS), sizeof(*text.heads));
	text_add_events(&text);
	joined = text_unwrap(&text);
	if (err && err != -EILSEQ)
		diag_error(text.source->diag, err,
			   "cannot convert %s from UTF-16: %s; convert it to UTF-8 on another machine",
			   text.source->path, strerror(-err));
	else
		err = text_first_pass(&text) ?: text_decode(&text, sink);
	if (!err && text.bad_lines)
		text_warn_bad(&text);
	vec_free(&text.gaps);
	vec_free(&text.body);
	free(text.heads);
	free(text.events);
	free(joined);
	free(copy);
	return err;
}

bool text_is_trace(struct span start)
{
	struct text text = {};
	bool found = false;
	struct line line;
	char *copy;

	if (paste_classify(start) != PASTE_TEXT)
		return false;
	paste_clean(&start, &copy);
	text.heads = xcalloc(BIT(HEAD_BITS), sizeof(*text.heads));
	while (start.len && !found)
		found = line_parse(&text, text_take_line(&start), &line);
	free(text.heads);
	free(copy);
	return found;
}
