// SPDX-License-Identifier: GPL-2.0
#include "util/bytebuf.h"

static bool make_room(struct bytebuf *buf, size_t len)
{
	if (len >= UINT32_MAX - buf->len || !vec_reserve(buf, buf->len + len + 1))
		buf->failed = true;
	return !buf->failed;
}

void bytebuf_add(struct bytebuf *buf, const void *data, size_t len)
{
	if (!make_room(buf, len))
		return;
	if (len)
		memcpy(buf->at + buf->len, data, len);
	buf->len += len;
	buf->at[buf->len] = '\0';
}

void bytebuf_printf(struct bytebuf *buf, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	if (text)
		bytebuf_add(buf, text, strlen(text));
	else
		buf->failed = true;
	free(text);
}
