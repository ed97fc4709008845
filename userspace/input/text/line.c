// SPDX-License-Identifier: GPL-2.0
/*
 * A task's name can hold anything, and anything can precede it. So a line is read backwards from
 * the colon after its time stamp, and the name is what is left. That is slow, but most lines repeat
 * an earlier one up to the body, apart from the fraction of a second. Those are only recognised.
 */
#include "input/text/text.h"
#include "util/cursor.h"

/* How far into a line its time stamp may end. */
#define HEAD_MAX	320
#define MARKER_WRITER	"tracing_mark_write"
#define PERF_LOSS	"PERF_RECORD_LOST"
#define WORD		sizeof(u64)

/* The drop_*() functions remove text from the end of @head. */

static bool drop_char(struct span *head, char c)
{
	bool found = last_of(*head) == c;

	head->len -= found;
	return found;
}

static bool drop_blanks(struct span *head)
{
	size_t before = head->len;

	while (is_blank(last_of(*head)))
		head->len--;
	return head->len < before;
}

/* Returns how many digits there were; 0 if too many. */
static size_t drop_number(struct span *head, u64 *value)
{
	size_t len = head->len, digits;
	u64 sum = 0, scale = 1;

	for (; len && is_digit(head->at[len - 1]); len--, scale *= 10)
		sum += (head->at[len - 1] - '0') * scale;
	digits = head->len - len;
	head->len = len;
	*value = sum;
	return digits <= 18 ? digits : 0;
}

static bool drop_id(struct span *head, s32 *id)
{
	u64 value;

	if (!drop_number(head, &value) || value > INT32_MAX)
		return false;
	*id = value;
	return true;
}

static struct span drop_token(struct span *head)
{
	const char *end = span_end(*head);

	while (head->len && !is_blank(last_of(*head)))
		head->len--;
	return span_between(span_end(*head), end);
}

/* Accepts "12.345678", "12345678us" with a mark for a long delay, or a count of ticks. */
static bool drop_time(struct span *head, struct line *line)
{
	static const u32 scales[] = { 0, 0, 0, 1000000, 100000, 10000, 1000, 100, 10, 1 };
	u64 whole, part = 0, unit = 1;
	size_t digits;

	if (!is_digit(last_of(*head))) {
		head->len -= head->len && last_of(*head) != 's';
		if (!drop_char(head, 's') || !drop_char(head, 'u'))
			return false;
		unit = NSEC_PER_USEC;
	}
	digits = drop_number(head, &whole);
	if (digits && unit == 1 && drop_char(head, '.')) {
		if (digits >= ARRAY_SIZE(scales) || !scales[digits])
			return false;
		part = whole * scales[digits];
		unit = NSEC_PER_SEC;
		digits = drop_number(head, &whole);
	}
	if (!digits || __builtin_mul_overflow(whole, unit, &whole) || whole > TIME_MAX - part)
		return false;
	line->time = whole + part;
	line->in_ticks = unit == 1;
	return drop_blanks(head) || last_of(*head) == ']' || last_of(*head) == '.';
}

/* Parses the latency flags, such as "d.h1.". */
static bool take_flags(struct span flags, struct line *line)
{
	if (flags.len < 4 || flags.len > 8 || !flags.at[0] || !strchr(".dDbX", flags.at[0]))
		return false;
	line->has_flags = true;
	/* Older PREEMPT_RT kernels have one more column before this one. */
	for (size_t i = 2; i < 4; i++) {
		if ((flags.at[i] | 0x20) == 'z')
			line->context = CONTEXT_NMI;
		else if ((flags.at[i] | 0x20) == 'h')
			line->context = CONTEXT_HARDIRQ;
		else if (flags.at[i] == 's')
			line->context = CONTEXT_SOFTIRQ;
	}
	return true;
}

/* Accepts "[001]". perf prints "[-01]" if it does not know. */
static bool drop_cpu(struct span *head, struct line *line)
{
	if (!drop_char(head, ']') || !drop_id(head, &line->cpu))
		return false;
	if (drop_char(head, '-'))
		line->cpu = CPU_UNKNOWN;
	if (!drop_char(head, '['))
		return false;
	drop_blanks(head);
	return true;
}

/* Drops the CPU and the flags, which stand between the pid and the time stamp. */
static bool drop_cpu_and_flags(struct span *head, struct line *line)
{
	struct span rest = *head, token;
	u64 cpu;

	if (last_of(*head) == ']')
		return drop_cpu(head, line);

	token = drop_token(&rest);
	drop_blanks(&rest);
	if (take_flags(token, line)) {
		*head = rest;
		return drop_cpu(head, line);
	}
	if (span_eat_u64(&token, &cpu) && cpu <= INT32_MAX && take_flags(token, line)) {
		*head = rest;
		line->cpu = cpu;
		line->style = LINE_LATENCY;
		return true;
	}
	line->style = LINE_PERF;
	return true;
}

/* Accepts "(   10)", "(-------)" or nothing. */
static bool drop_tgid(struct span *head, struct line *line)
{
	if (!drop_char(head, ')'))
		return true;
	if (!drop_id(head, &line->tgid))
		while (drop_char(head, '-'))
			;
	drop_blanks(head);
	if (!drop_char(head, '('))
		return false;
	drop_blanks(head);
	return true;
}

static bool drop_pid(struct span *head, bool from_perf, struct line *line)
{
	if (!drop_tgid(head, line) || !drop_id(head, &line->pid))
		return false;
	if (!from_perf)
		return line->style != LINE_PERF && drop_char(head, '-');

	/* perf prints "tid" or "pid/tid", and -1 for a task that is exiting. */
	line->style = LINE_PERF;
	if (drop_char(head, '-'))
		line->pid = PID_UNKNOWN;
	if (drop_char(head, '/') && (!drop_id(head, &line->tgid) || drop_char(head, '-')))
		line->tgid = PID_UNKNOWN;
	return drop_blanks(head) || !head->len || line->pid == PID_UNKNOWN;
}

static struct span take_word(struct span *text)
{
	struct span word = { text->at };

	while (word.len < text->len && is_word(text->at[word.len]))
		word.len++;
	span_skip(text, word.len);
	return word;
}

/*
 * Skips the name of the function that wrote a marker, with any offset or address. Without symbols
 * there is only its address, and on old Android kernels "0".
 */
static bool eat_marker_writer(struct span *text)
{
	struct span rest = *text;
	u64 address;

	if (span_eat(&rest, MARKER_WRITER))
		span_split(&rest, ':');
	else if (!span_starts(rest, "0") || !span_eat_hex(&rest, &address) || !span_eat(&rest, ":"))
		return false;
	span_eat_blanks(&rest);
	*text = rest;
	return true;
}

/* Consumes "event: " or "system:event: ", and returns the event's name or nothing. */
static struct span take_event(struct span *text, struct span *system)
{
	struct span rest, word;

	span_eat_blanks(text);
	/* trace-cmd can add the time since the previous event, and perf a sample's period. */
	if (span_starts(*text, "(+") || (text->len && is_digit(*text->at) && *text->at != '0')) {
		span_split(text, ' ');
		span_eat_blanks(text);
	}
	if (eat_marker_writer(text))
		return span_of(MARKER_WRITER);

	rest = *text;
	word = take_word(&rest);
	if (!span_eat(&rest, ":")) {
		if (span_is(word, PERF_LOSS))
			*system = word;
		return (struct span){};
	}
	if (rest.len && is_word(rest.at[0])) {
		*system = word;
		word = take_word(&rest);
		if (!span_eat(&rest, ":"))
			return (struct span){};
	}
	span_eat_blanks(&rest);
	if (span_is(word, "print"))
		eat_marker_writer(&rest);
	*text = rest;
	return word;
}

/* Returns where the point would be in a time of six or nine decimals; 0 in too short a line. */
static size_t point_before(struct span raw, size_t colon)
{
	if (colon < 10 + WORD || colon + 2 * WORD > raw.len)
		return 0;
	return raw.at[colon - 7] == '.' ? colon - 7 : colon - 10;
}

/*
 * The end of the event's name is not known yet, so two words after the time stand for it. The last
 * digits of the seconds are left out, so that a head replaces the one that it has made obsolete.
 */
static inline struct known_head *head_slot(const struct text *text, struct span raw, size_t point,
					   size_t colon)
{
	const char *name = raw.at + colon;
	u64 hash;

	/* perf pads "system:event" on the left. */
	if (name[2] == ' ')
		name = memchr(name + 1, ':', raw.len - colon - 2 * WORD) ?: name;
	hash = load_u64(name, false) * 31 + load_u64(name + WORD, false);
	for (size_t end = point - 2; end >= WORD; end -= WORD)
		hash = (hash << 13 | hash >> 51) + load_u64(raw.at + end - WORD, false);
	return &text->heads[hash * 0x9e3779b97f4a7c15 >> (64 - HEAD_BITS)];
}

static void head_remember(const struct text *text, struct span raw, size_t colon, struct line *line)
{
	size_t point = point_before(raw, colon), len = line->body.at - raw.at;
	struct known_head *known;

	if (!point || raw.at[point] != '.' || len > sizeof(known->text) ||
	    !is_blank(raw.at[len - 1]) || line->time > TIME_MAX - NSEC_PER_SEC ||
	    strspn(raw.at + point + 1, "0123456789") != colon - point - 1)
		return;
	known = head_slot(text, raw, point, colon);
	line->head = known;
	*known = (struct known_head){ *line, point, colon, len };
	known->line.time -= line->time % NSEC_PER_SEC;
	memcpy(known->text, raw.at, len);
}

static bool head_recall(const struct text *text, struct span raw, struct line *line)
{
	size_t colon = text->colon, point = point_before(raw, colon);
	const struct known_head *known = point ? head_slot(text, raw, point, colon) : NULL;
	u64 fraction = 0;

	if (!known || known->point != point || known->colon != colon || known->len > raw.len ||
	    memcmp(known->text, raw.at, point + 1) ||
	    memcmp(known->text + colon, raw.at + colon, known->len - colon))
		return false;
	for (size_t i = point + 1; i < colon; i++) {
		if (!is_digit(raw.at[i]))
			return false;
		fraction = fraction * 10 + raw.at[i] - '0';
	}
	*line = known->line;
	line->time += fraction * (colon - point == 7 ? NSEC_PER_USEC : 1);
	line->task.at = raw.at;
	span_skip(&raw, known->len);
	span_eat_blanks(&raw);
	line->body = raw;
	return true;
}

static bool line_parse_at(struct text *text, struct span raw, size_t colon, struct line *line)
{
	struct span head = { raw.at, colon }, system = {}, name;

	*line = (struct line){ .cpu = CPU_UNKNOWN, .tgid = PID_UNKNOWN, .body = raw };
	if (!drop_time(&head, line) || !drop_cpu_and_flags(&head, line))
		return false;
	span_skip(&line->body, colon + 1);
	name = take_event(&line->body, &system);
	/* Only perf prints "system:event:", and perf does not print the latency flags. */
	if (line->has_flags)
		system.len = 0;
	if (!drop_pid(&head, system.len, line))
		return false;
	line->task = head;
	line->has_name = name.len;
	line->is_perf_loss = span_is(system, PERF_LOSS);
	line->event = text_find(text, system, name);
	if (!name.len && span_starts(line->body, "<stack trace>"))
		line->event = text->stack_event;
	/* In other lines, where the body begins depends on what it says. */
	if (name.len && !span_is(name, "print"))
		head_remember(text, raw, colon, line);
	return true;
}

bool line_parse(struct text *text, struct span raw, struct line *line)
{
	const char *end = raw.at + min(raw.len, (size_t)HEAD_MAX);

	/* Most tools put the time in the same column of every line. */
	if (head_recall(text, raw, line))
		return true;
	for (const char *at = raw.at; (at = memchr(at, ':', end - at)); at++) {
		if (at + 1 < span_end(raw) && !is_blank(at[1]))
			continue;
		text->colon = at - raw.at;
		if (head_recall(text, raw, line) ||
		    line_parse_at(text, raw, at - raw.at, line))
			return true;
	}
	return false;
}

struct span line_comm(const struct line *line, bool from_trace_cmd, struct span *label)
{
	size_t width = line->style == LINE_LATENCY ? SHORT_COMM_LEN : COMM_LEN;
	struct known_head *known = line->head;
	struct span all, comm, rest;
	u64 pid;

	if (known && known->comm.at) {
		*label = known->label;
		return known->comm;
	}
	all = paste_unquote((struct span){ known ? known->text : line->task.at, line->task.len });
	comm = all;
	/* If spaces were squeezed, no padding separates the labels from the name. */
	if (from_trace_cmd && !span_starts(all, " ") && !span_find(all, "  "))
		while (span_eat_through(&comm, ": "))
			;
	span_eat_blanks(&comm);
	/* If it is too long, something such as an instance name precedes the padding. */
	while (comm.len > width && span_eat_through(&comm, "  "))
		span_eat_blanks(&comm);
	/* A name of full length has no padding. */
	if (comm.len > width)
		comm = span_trim(span_between(span_end(comm) - width, span_end(comm)));
	*label = span_trim(span_between(all.at, comm.at));
	rest = comm;
	if (span_is(comm, "<...>") || span_is(comm, "<idle>") || span_is(comm, "<unknown>") ||
	    (line->style == LINE_PERF && span_eat(&rest, ":") && span_eat_u64(&rest, &pid) &&
	     !rest.len))
		comm.len = 0;
	if (known) {
		known->comm = comm;
		known->label = *label;
	}
	return comm;
}
