/* SPDX-License-Identifier: GPL-2.0 */
/* Binary data of either byte order, read within its bounds. */
#ifndef UTIL_CURSOR_H
#define UTIL_CURSOR_H

#include "util/span.h"

static inline u16 load_u16(const void *at, bool swap)
{
	u16 value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap16(value) : value;
}

static inline u32 load_u32(const void *at, bool swap)
{
	u32 value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap32(value) : value;
}

static inline u64 load_u64(const void *at, bool swap)
{
	u64 value;

	memcpy(&value, at, sizeof(value));
	return swap ? __builtin_bswap64(value) : value;
}

/* Loads a number of 4 or 8 bytes, in this machine's byte order. */
static inline u64 load_word(const void *at, u32 size)
{
	return size == sizeof(u32) ? load_u32(at, false) : load_u64(at, false);
}

static inline void store_word(void *at, u32 size, u64 value)
{
	u32 narrow = value;

	memcpy(at, size == sizeof(narrow) ? (void *)&narrow : &value, size);
}

#define HOST_BIG_ENDIAN	(__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

/* Reading past the end sets @failed and gives zeroes, so that one check can follow many reads. */
struct cursor {
	struct span rest;
	bool swap;
	bool failed;
};

/* Gives what there is, even if that is less than @count. */
static inline struct span cursor_take(struct cursor *cursor, u64 count)
{
	struct span taken = { cursor->rest.at, min(count, (u64)cursor->rest.len) };

	cursor->failed |= taken.len < count;
	if (taken.len)
		span_skip(&cursor->rest, taken.len);
	return taken;
}

static inline u64 cursor_number(struct cursor *cursor, size_t size)
{
	struct span bytes = cursor_take(cursor, size);

	if (bytes.len < size)
		return 0;
	if (size == sizeof(u64))
		return load_u64(bytes.at, cursor->swap);
	if (size == sizeof(u32))
		return load_u32(bytes.at, cursor->swap);
	return size == sizeof(u16) ? load_u16(bytes.at, cursor->swap) : (u8)bytes.at[0];
}

/* A length of @size bytes, and that many more. */
static inline struct span cursor_block(struct cursor *cursor, size_t size)
{
	return cursor_take(cursor, cursor_number(cursor, size));
}

/* Without its NUL. */
static inline struct span cursor_string(struct cursor *cursor)
{
	size_t before = cursor->rest.len;
	struct span text = span_split(&cursor->rest, '\0');

	cursor->failed |= text.len == before;
	return text;
}

/* A cursor on @data, in the same byte order. */
static inline struct cursor cursor_on(const struct cursor *like, struct span data)
{
	return (struct cursor){ data, like->swap };
}

#endif
