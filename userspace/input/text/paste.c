// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <iconv.h>

#include "input/text/text.h"
#include "trace/limits.h"

/* This much of a file is checked for unusual line ends and spaces. */
#define SAMPLE_SIZE	((size_t)64 << 10)
/* The first lines of a text may have this many stray control characters. */
#define CONTROLS_MAX	4
#define ESCAPE		0x1b
#define UTF8_MARK	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"
/* The first versions of systrace kept the text in a JavaScript string. */
#define STRING_LINE_END	"\\n\\\n"

static bool is_utf16(struct span text)
{
	return span_starts(text, "\xff\xfe") || span_starts(text, "\xfe\xff");
}

enum paste_kind paste_classify(struct span start)
{
	size_t len = min(start.len, (size_t)4096), controls = 0, nuls = 0;

	if (is_utf16(start))
		return PASTE_TEXT;
	/* A crash can leave a run of zeroes after the text, so the first lines decide. */
	for (size_t i = 0, lines = 0; i < len && lines < 4; i++) {
		u8 c = start.at[i];

		lines += c == '\n' && i > 64 * lines;
		controls += c < ' ' && !is_blank(c) && c != ESCAPE && c != '\a' && c != '\b';
		nuls += !c;
	}
	if (controls == len || controls - nuls > CONTROLS_MAX)
		return PASTE_BINARY;
	return controls <= CONTROLS_MAX ? PASTE_TEXT : PASTE_TEXT_WITH_NULS;
}

/* Converts @text into @out, which has room for it. Returns as paste_clean() does. */
static int from_utf16(struct span *text, char *out, size_t room)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	char *in = (char *)text->at, *end = out;
	size_t left = text->len;

	if ((intptr_t)converter == -1)
		return -errno;
	iconv(converter, &in, &left, &end, &room);
	iconv_close(converter);
	*text = span_between(out, end);
	return left ? -EILSEQ : 0;
}

/* Skips what follows an escape: a control sequence, a window title or a character set. */
static void skip_escape(struct span *text)
{
	char low = '0';

	if (span_eat(text, "]")) {
		while (text->len && *text->at != '\a' && *text->at != ESCAPE && *text->at != '\n')
			span_skip(text, 1);
		span_eat(text, "\a");
		return;
	}
	if (span_eat(text, "["))
		low = '@';
	while (text->len && *text->at >= ' ' && *text->at < low)
		span_skip(text, 1);
	if (text->len && *text->at >= low)
		span_skip(text, 1);
}

/* Copies @text to @out, which may be the same memory, and returns the end of the copy. */
static char *tidy(struct span text, char *out)
{
	while (text.len) {
		char c = *text.at;

		if ((u8)c >= 0x80 && span_eat(&text, UTF8_MARK))
			continue;
		if ((u8)c >= 0x80 && span_eat(&text, NO_BREAK_SPACE)) {
			*out++ = ' ';
			continue;
		}
		if (c == '\\' && span_eat(&text, STRING_LINE_END)) {
			*out++ = '\n';
			continue;
		}
		span_skip(&text, 1);
		if (c == ESCAPE)
			skip_escape(&text);
		else if (c != '\r')
			*out++ = c;
		else if (!text.len || (*text.at != '\n' && *text.at != '\r'))
			*out++ = '\n';
	}
	return out;
}

static bool needs_tidying(struct span text)
{
	struct span sample = { text.at, min(text.len, SAMPLE_SIZE) };

	return span_find(sample, NO_BREAK_SPACE) || memchr(text.at, ESCAPE, text.len) ||
	       (span_find(sample, "<html") && span_find(text, STRING_LINE_END)) ||
	       (span_find(sample, "\r") && !span_find(sample, "\r\n"));
}

int paste_clean(struct span *text, char **owned)
{
	bool utf16 = is_utf16(*text);
	size_t size = utf16 ? text->len / 2 * 3 : text->len;
	int err = 0;

	*owned = NULL;
	span_eat(text, UTF8_MARK);
	if (!utf16 && !needs_tidying(*text))
		return 0;

	*owned = xmalloc(size);
	if (utf16)
		err = from_utf16(text, *owned, size);
	*text = span_between(*owned, tidy(*text, *owned));
	return err;
}

/* Skips "[   12.345678]", "[ T123]", "[  +0.000012]", "[Mon Jan  1 12:00:00 2024]" or "<4>". */
static bool eat_log_field(struct span *line)
{
	struct span rest = *line, inside;
	char close = span_eat(&rest, "<") ? '>' : ']';

	if (close == ']' && !span_eat(&rest, "["))
		return false;
	rest.len = min(rest.len, (size_t)40);
	inside = span_split(&rest, close);
	if (rest.at == span_end(inside) || !inside.len || !is_digit(span_end(inside)[-1]) ||
	    (close == ']' ? inside.len < 5 && inside.at[0] != ' ' : inside.len > 3))
		return false;
	span_skip(line, rest.at - line->at);
	return true;
}

/* The prefix is "LEVEL,SEQUENCE,MICROSECONDS,FLAG;". A release can precede it, and more follow. */
bool paste_eat_kmsg(struct span *line, u64 *sequence)
{
	struct span rest = { line->at, min(line->len, (size_t)128) }, fields, first;
	u64 time;

	if (!rest.len || !is_digit(rest.at[0]))
		return false;
	fields = span_split(&rest, ';');
	first = span_split(&fields, ',');
	if (span_find(first, "."))
		span_split(&fields, ',');
	if (!span_eat_u64(&fields, sequence) || !span_eat(&fields, ",") ||
	    !span_eat_u64(&fields, &time) || rest.at == span_end(fields))
		return false;
	span_skip(line, rest.at - line->at);
	return true;
}

/* Skips the journal's and syslog's "... kernel: ", "kern  :emerg : " or an ISO 8601 time. */
static bool eat_log_header(struct span *line)
{
	struct span start = { line->at, min(line->len, (size_t)128) };

	if (span_starts(start, "kernel: ") || span_find(start, " kernel: "))
		return span_eat_through(line, "kernel: ");
	if (span_starts(start, "kern  :") || span_starts(start, "kern :"))
		return span_eat_through(line, ": ");
	if (start.len > 20 && is_digit(start.at[0]) && start.at[4] == '-' && start.at[10] == 'T')
		return span_eat_through(line, " ");
	return false;
}

struct span paste_unquote(struct span line)
{
	/* A task's name is padded, so what starts in the first column is not part of one. */
	for (int depth = 0; depth < 16 && line.len && line.at[0] != ' '; depth++) {
		u64 sequence;

		if (paste_eat_kmsg(&line, &sequence) || eat_log_header(&line))
			continue;
		if (!span_eat(&line, ">") && !eat_log_field(&line))
			break;
		span_eat(&line, " ");
	}
	return line;
}

/* The kernel prints "CPU:1 [LOST 5 EVENTS]", and trace-cmd "CPU:1 [5 EVENTS DROPPED]". */
static bool parse_lost(struct span line, u64 *cpu, u64 *count)
{
	if (!span_eat_through(&line, "CPU:") || !span_eat_u64(&line, cpu) || *cpu >= LIMIT_CPUS ||
	    !span_eat(&line, " ["))
		return false;
	span_eat(&line, "LOST ");
	if (!span_eat_u64(&line, count))
		*count = 1;
	return span_find(line, "EVENTS");
}

/* Returns true for "...", "[...]", "<snip>" and the like, which mark omitted lines. */
static bool is_elision(struct span line)
{
	static const char *const words[] = { "...", "\xe2\x80\xa6", "snip", "cut", "8<" };

	if (line.len > 40)
		return false;
	while (line.len && line.at[0] && strchr("[<(- ", line.at[0]))
		span_skip(&line, 1);
	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (span_starts(line, words[i]) && !span_find(line, "cut here"))
			return true;
	return false;
}

enum notice paste_notice(struct span line, u64 *cpu, u64 *count)
{
	if (parse_lost(line, cpu, count))
		return NOTICE_LOST;
	*count = 1;
	if ((span_find(line, " printk messages dropped") && span_number_after(line, "**", count)) ||
	    (span_find(line, " kernel messages") && span_number_after(line, "Missed", count)) ||
	    span_find(line, "/dev/kmsg buffer overrun"))
		return NOTICE_DROPPED;
	return is_elision(line) ? NOTICE_ELIDED : NOTICE_NONE;
}
