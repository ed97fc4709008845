// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdlib.h>

#include "input/text/paste.h"
#include "util/cursor.h"

/* How much of a file shows how all of it was saved. */
#define SAMPLE_SIZE	((size_t)64 << 10)
#define ESCAPE		0x1b
#define UTF8_MARK	"\xef\xbb\xbf"
#define NO_BREAK_SPACE	"\xc2\xa0"

enum encoding { BYTES, UTF16_LITTLE, UTF16_BIG };

static struct span sample_of(struct span text)
{
	return (struct span){ text.at, min(text.len, SAMPLE_SIZE) };
}

/* A trace is mostly ASCII, so in UTF-16 every other byte is zero, with a mark or without. */
static enum encoding encoding_of(struct span text)
{
	size_t units = min(text.len, (size_t)1024) / 2, zeroes[2] = {};

	if (span_starts(text, "\xff\xfe"))
		return UTF16_LITTLE;
	if (span_starts(text, "\xfe\xff"))
		return UTF16_BIG;
	for (size_t i = 0; i < 2 * units; i++)
		zeroes[i % 2] += !text.at[i];
	if (zeroes[1] > units * 3 / 4 && zeroes[0] <= units / 16)
		return UTF16_LITTLE;
	return zeroes[0] > units * 3 / 4 && zeroes[1] <= units / 16 ? UTF16_BIG : BYTES;
}

bool paste_is_text(struct span start)
{
	size_t len = min(start.len, (size_t)4096), controls = 0;

	if (encoding_of(start) != BYTES)
		return true;
	/* A crash can leave a run of zeroes after the text, so the first lines decide. */
	for (size_t i = 0, lines = 0; i < len && lines < 4; i++) {
		u8 c = start.at[i];

		lines += c == '\n' && i > 64 * lines;
		controls += c < ' ' && !is_blank(c) && c != ESCAPE && c != '\a' && c != '\b';
	}
	return controls <= 4 && controls < len;
}

static char *put_utf8(char *out, u32 code)
{
	static const u8 leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);

	*out++ = leads[more] | code >> 6 * more;
	while (more--)
		*out++ = 0x80 | (code >> 6 * more & 0x3f);
	return out;
}

/* iconv() would need its modules installed, and stops at the first unpaired surrogate. */
static char *from_utf16(struct span text, bool swap, char *out)
{
	for (; text.len >= 2; span_skip(&text, 2)) {
		u32 code = load_u16(text.at, swap);
		u32 next = text.len >= 4 ? load_u16(text.at + 2, swap) : 0;

		if ((code & 0xfc00) == 0xd800 && (next & 0xfc00) == 0xdc00) {
			code = 0x10000 + ((code & 0x3ff) << 10 | (next & 0x3ff));
			span_skip(&text, 2);
		} else if ((code & 0xf800) == 0xd800) {
			code = 0xfffd;
		}
		out = put_utf8(out, code);
	}
	return out;
}

/* Takes what follows an escape: a control sequence, a window title or a character set. */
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

/* @out may be where @text is. */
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
	struct span sample = sample_of(text);

	return span_find(sample, NO_BREAK_SPACE) || memchr(text.at, ESCAPE, text.len) ||
	       (span_find(sample, "\r") && !span_find(sample, "\r\n"));
}

int paste_clean(struct span *text, char **owned)
{
	enum encoding encoding = encoding_of(*text);
	bool swap = (encoding == UTF16_BIG) != HOST_BIG_ENDIAN;

	*owned = NULL;
	span_eat(text, UTF8_MARK);
	if (encoding == BYTES && !needs_tidying(*text))
		return 0;

	*owned = malloc(encoding == BYTES ? text->len : text->len / 2 * 3 + 1);
	if (!*owned)
		return -ENOMEM;
	if (encoding != BYTES)
		*text = span_between(*owned, from_utf16(*text, swap, *owned));
	*text = span_between(*owned, tidy(*text, *owned));
	return 0;
}

/* "[   12.345678]", "[ T123]", "[  +0.000012]", "[Mon Jan  1 12:00:00 2024]", "<4>" */
static bool eat_log_field(struct span *line)
{
	struct span rest = *line, inside;
	char close = span_eat(&rest, "<") ? '>' : ']';

	if (close == ']' && !span_eat(&rest, "["))
		return false;
	rest.len = min(rest.len, (size_t)40);
	inside = span_split(&rest, close);
	if (rest.at == span_end(inside) || !inside.len || !is_digit(span_end(inside)[-1]) ||
	    inside.len < (close == ']' ? 5 : 1) || (close == '>' && inside.len > 3))
		return false;
	span_skip(line, rest.at - line->at);
	return true;
}

/* "Jan 01 12:00:00 host kernel: ", "kern  :emerg : ", "2024-01-01T12:00:00,123456+00:00 " */
static bool eat_log_header(struct span *line)
{
	struct span start = { line->at, min(line->len, (size_t)128) };
	const char *end = span_find(start, " kernel: ");

	if (end && end - start.at > 12 && memchr(start.at, ':', min(end - start.at, 17)))
		return span_eat_through(line, " kernel: ");
	if (span_starts(start, "kern  :"))
		return span_eat_through(line, ": ");
	if (start.len > 20 && is_digit(start.at[0]) && start.at[4] == '-' && start.at[10] == 'T')
		return span_eat_through(line, " ");
	return false;
}

struct span paste_unquote(struct span line)
{
	/* A task's name is padded, so what starts in the first column is not part of one. */
	for (int depth = 0; depth < 16 && line.len && line.at[0] != ' '; depth++) {
		if (eat_log_header(&line))
			continue;
		if (!span_eat(&line, ">") && !eat_log_field(&line))
			break;
		span_eat(&line, " ");
	}
	return line;
}
