/* SPDX-License-Identifier: GPL-2.0 */
/* Reads binary data of either byte order, with bounds checks. */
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

/* Reading past the end sets @failed and returns zeroes, so one check can follow many reads. */
struct cursor {
	struct span rest;
	bool swap;
	bool failed;
};

/* Returns the next @count bytes, or fewer if the data ends first. */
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

/* Reads a length that is @size bytes wide, and returns that many bytes. */
static inline struct span cursor_block(struct cursor *cursor, size_t size)
{
	return cursor_take(cursor, cursor_number(cursor, size));
}

/* Consumes a NUL-terminated string, and returns it without the NUL. */
static inline struct span cursor_string(struct cursor *cursor)
{
	size_t before = cursor->rest.len;
	struct span text = span_split(&cursor->rest, '\0');

	cursor->failed |= text.len == before;
	return text;
}

/* Returns a cursor on @data with the byte order of @like. */
static inline struct cursor cursor_on(const struct cursor *like, struct span data)
{
	return (struct cursor){ data, like->swap };
}

#endif
