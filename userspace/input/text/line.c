// SPDX-License-Identifier: GPL-2.0
/*
 * A task's name can hold anything, and anything can precede it. So a line is read backwards from
 * the colon after its time stamp, and the name is what is left.
 */
#include "input/text/text.h"

/* How far into a line its time stamp may end. */
#define HEAD_MAX	320
#define MARKER_WRITER	"tracing_mark_write"

/* The drop_*() functions remove text from the end of @head. */

static inline char last_of(struct span head)
{
	return head.len ? head.at[head.len - 1] : '\0';
}

static bool drop_char(struct span *head, char c)
{
	bool found = last_of(*head) == c;

	head->len -= found;
	return found;
}

static bool drop_blanks(struct span *head)
{
	size_t before = head->len, len = before;

	while (len && is_blank(head->at[len - 1]))
		len--;
	head->len = len;
	return len < before;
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

static bool drop_pid(struct span *head, struct line *line)
{
	if (!drop_tgid(head, line) || !drop_id(head, &line->pid))
		return false;
	if (!line->system.len)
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

/* Parses "event: body" or "system:event: body". */
static void take_event(struct span text, struct line *line)
{
	struct span rest, word;

	span_eat_blanks(&text);
	line->system = (struct span){};
	line->event = (struct span){};
	/* trace-cmd can add the time since the previous event, and perf a sample's period. */
	if (span_starts(text, "(+") || (text.len && is_digit(text.at[0]) && text.at[0] != '0')) {
		span_split(&text, ' ');
		span_eat_blanks(&text);
	}
	line->body = text;
	if (eat_marker_writer(&line->body)) {
		line->event = span_of(MARKER_WRITER);
		return;
	}

	rest = text;
	word = take_word(&rest);
	if (!span_eat(&rest, ":")) {
		if (span_is(word, PERF_LOSS))
			line->system = word;
		return;
	}
	if (rest.len && is_word(rest.at[0])) {
		line->system = word;
		word = take_word(&rest);
		if (!span_eat(&rest, ":"))
			return;
	}
	span_eat_blanks(&rest);
	if (span_is(word, "print"))
		eat_marker_writer(&rest);
	line->event = word;
	line->body = rest;
}

static bool line_parse_at(struct span head, struct span tail, struct line *line)
{
	line->style = LINE_FTRACE;
	line->has_flags = false;
	line->context = CONTEXT_TASK;
	line->cpu = CPU_UNKNOWN;
	line->tgid = PID_UNKNOWN;
	if (!drop_time(&head, line) || !drop_cpu_and_flags(&head, line))
		return false;
	take_event(tail, line);
	/* Only perf prints "system:event:", and perf does not print the latency flags. */
	if (line->system.len && line->has_flags)
		line->system = (struct span){};
	if (!drop_pid(&head, line))
		return false;
	line->task = head;
	return true;
}

bool line_parse(struct span text, struct line *line)
{
	struct span rest = { text.at, min(text.len, (size_t)HEAD_MAX) };
	const char *colon;

	while (rest.len && (colon = memchr(rest.at, ':', rest.len))) {
		struct span tail = span_between(colon + 1, span_end(text));

		span_skip(&rest, tail.at - rest.at);
		if ((!tail.len || is_blank(tail.at[0])) &&
		    line_parse_at(span_between(text.at, colon), tail, line))
			return true;
	}
	return false;
}

struct span line_comm(const struct line *line, bool from_trace_cmd, struct span *label)
{
	size_t width = line->style == LINE_LATENCY ? SHORT_COMM_LEN : COMM_LEN;
	struct span all = paste_unquote(line->task), comm = all;
	u64 pid;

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
	if (span_is(comm, "<...>") || span_is(comm, "<idle>") || span_is(comm, "<unknown>"))
		comm.len = 0;
	if (line->style == LINE_PERF) {
		struct span rest = comm;

		if (span_eat(&rest, ":") && span_eat_u64(&rest, &pid) && !rest.len)
			comm.len = 0;
	}
	return comm;
}
