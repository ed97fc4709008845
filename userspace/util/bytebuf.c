// SPDX-License-Identifier: GPL-2.0
#include "util/bytebuf.h"

void bytebuf_add(struct bytebuf *buf, const void *data, size_t len)
{
	vec_reserve(buf, (size_t)buf->len + len + 1);
	if (len)
		memcpy(buf->at + buf->len, data, len);
	buf->len += len;
	buf->at[buf->len] = '\0';
}

void bytebuf_printf(struct bytebuf *buf, const char *fmt, ...)
{
	char *text = format_arguments(fmt);

	bytebuf_add(buf, text, strlen(text));
	free(text);
}
