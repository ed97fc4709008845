// SPDX-License-Identifier: GPL-2.0
#include <stdarg.h>
#include <stdio.h>

#include "record/blob.h"

static bool make_room(struct blob *blob, size_t len)
{
	if (len >= UINT32_MAX - blob->len || !vec_reserve(blob, blob->len + len + 1))
		blob->failed = true;
	return !blob->failed;
}

void blob_add(struct blob *blob, const void *data, size_t len)
{
	if (!make_room(blob, len))
		return;
	if (len)
		memcpy(blob->at + blob->len, data, len);
	blob->len += len;
	blob->at[blob->len] = '\0';
}

void blob_printf(struct blob *blob, const char *fmt, ...)
{
	va_list args;
	char *text;
	int len;

	va_start(args, fmt);
	len = vasprintf(&text, fmt, args);
	va_end(args);
	if (len < 0) {
		blob->failed = true;
		return;
	}
	blob_add(blob, text, len);
	free(text);
}
