// SPDX-License-Identifier: GPL-2.0
#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "output/common/phrase.h"
#include "util/alloc.h"

#define ESCAPE_WIDTH	4	/* of \xNN */

int text_char(const char *text, u32 *code)
{
	static const u32 least[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const u8 *bytes = (const u8 *)text;
	int len = 2 + (*bytes >= 0xe0) + (*bytes >= 0xf0);

	*code = *bytes;
	if (*bytes < 0xc0 || *bytes > 0xf4)
		return *bytes < 0x80;
	*code &= 0x7f >> len;
	for (int i = 1; i < len; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		*code = *code << 6 | (bytes[i] & 0x3f);
	}
	if (*code < least[len] || *code > 0x10ffff || (*code >= 0xd800 && *code <= 0xdfff))
		return 0;
	return len;
}

bool text_is_control(u32 code)
{
	return code < 0x20 || (code >= 0x7f && code < 0xa0) || code == 0x61c ||
	       code == 0x200e || code == 0x200f || (code >= 0x2028 && code <= 0x202e) ||
	       (code >= 0x2066 && code <= 0x2069);
}

/* Output is UTF-8 whatever the locale, so widths must not depend on it either. */
static int code_width(u32 code)
{
	static locale_t utf8;
	locale_t saved;
	int width;

	if (code < 0x80)
		return 1;
	if (!utf8)
		utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
	saved = uselocale(utf8);
	width = wcwidth((wchar_t)code);
	uselocale(saved);
	return width < 0 ? 1 : width;
}

/*
 * Writes as much as fits in @room columns, unless @out is NULL. Returns the columns used. If
 * @special is a quote it is doubled, and otherwise escaped.
 */
static int put_within(FILE *out, const char *text, int room, char special)
{
	int used = 0;

	while (*text) {
		u32 code;
		int len = text_char(text, &code);
		bool escape = !len || text_is_control(code) || (*text == special && special != '"');
		int width = escape ? ESCAPE_WIDTH : code_width(code);

		if (width > room - used)
			break;
		if (out && escape)
			fprintf(out, "\\x%02x", (u8)*text);
		for (int i = 0; out && !escape && i < len; i++)
			putc_unlocked(text[i], out);
		if (out && !escape && *text == special)
			putc_unlocked(special, out);
		used += width;
		text += escape ? 1 : len;
	}
	return used;
}

void text_put(FILE *out, const char *text)
{
	put_within(out, text, INT32_MAX, 0);
}

void text_put_escaping(FILE *out, const char *text, char special)
{
	put_within(out, text, INT32_MAX, special);
}

int text_width(const char *text)
{
	return put_within(NULL, text, INT32_MAX, 0);
}

void text_put_padded(FILE *out, const char *text, int width)
{
	bool cut = width > 0 && text_width(text) > width;
	int used = put_within(out, text, width - cut, 0);

	fprintf(out, "%-*s", max(width - used, 0), cut ? "~" : "");
}

void text_printf(FILE *out, const char *fmt, ...)
{
	bool newline = *fmt && fmt[strlen(fmt) - 1] == '\n';
	char *text = format_arguments(fmt);

	text[strlen(text) - newline] = '\0';
	text_put(out, text);
	if (newline)
		putc('\n', out);
	free(text);
}

void text_put_more(FILE *out, u32 count, u32 limit, const char *hint)
{
	if (count > limit)
		fprintf(out, "  ... and %u more; %s\n", count - limit, hint);
}

char *text_escape(const char *text)
{
	char *copy = NULL;
	size_t len = 0;
	FILE *out;

	/* A timeline has millions of texts, and nearly all are plain. */
	while (text[len] >= ' ' && text[len] <= '~')
		len++;
	if (!text[len])
		return xstrndup(text, len);
	out = must_alloc(open_memstream(&copy, &len));
	text_put(out, text);
	if (fclose(out) || !copy)
		out_of_memory();
	return copy;
}
