/* SPDX-License-Identifier: GPL-2.0 */
/* Bytes being put together. All zeroes is an empty one. */
#ifndef RECORD_BLOB_H
#define RECORD_BLOB_H

#include "util/vec.h"

/* Running out of memory sets @failed, so that one test can follow many additions. */
struct blob {
	char *at;		/* followed by a NUL, unless NULL */
	u32 len, cap;
	bool failed;
};

void blob_add(struct blob *blob, const void *data, size_t len);
__printf(2, 3) void blob_printf(struct blob *blob, const char *fmt, ...);

/* With its NUL. */
static inline void blob_string(struct blob *blob, const char *text)
{
	blob_add(blob, text, strlen(text) + 1);
}

/* Numbers are in this machine's byte order. */
static inline void blob_u16(struct blob *blob, u16 value)
{
	blob_add(blob, &value, sizeof(value));
}

static inline void blob_u32(struct blob *blob, u32 value)
{
	blob_add(blob, &value, sizeof(value));
}

static inline void blob_u64(struct blob *blob, u64 value)
{
	blob_add(blob, &value, sizeof(value));
}

static inline void blob_append(struct blob *blob, const struct blob *other)
{
	blob->failed |= other->failed;
	blob_add(blob, other->at, other->len);
}

#endif
