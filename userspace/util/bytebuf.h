/* SPDX-License-Identifier: GPL-2.0 */
/* A growing buffer of bytes. A zeroed struct is empty. */
#ifndef UTIL_BYTEBUF_H
#define UTIL_BYTEBUF_H

#include "util/span.h"
#include "util/vec.h"

struct bytebuf {
	char *at;		/* followed by a NUL, unless NULL */
	u32 len, cap;
};

void bytebuf_add(struct bytebuf *buf, const void *data, size_t len);
__printf(2, 3) void bytebuf_printf(struct bytebuf *buf, const char *fmt, ...);

static inline struct span bytebuf_span(const struct bytebuf *buf)
{
	return (struct span){ buf->at, buf->len };
}

/* Appends @text and its terminating NUL. */
static inline void bytebuf_string(struct bytebuf *buf, const char *text)
{
	bytebuf_add(buf, text, strlen(text) + 1);
}

/* Numbers are in this machine's byte order. */
#define bytebuf_u16(buf, value)	bytebuf_add(buf, &(u16){ value }, sizeof(u16))
#define bytebuf_u32(buf, value)	bytebuf_add(buf, &(u32){ value }, sizeof(u32))
#define bytebuf_u64(buf, value)	bytebuf_add(buf, &(u64){ value }, sizeof(u64))

#endif
