/* SPDX-License-Identifier: GPL-2.0 */
/* A page of the kernel's ring buffer, in this machine's byte order. */
#ifndef TRACE_SUBBUF_H
#define TRACE_SUBBUF_H

#include <string.h>

#include "util/base.h"

/* A page is a 64-bit time stamp, a long that holds the length and two flags, and the events. */
#define SUBBUF_COMMIT_OFFSET	8
#define SUBBUF_LENGTH_MASK	(BIT(27) - 1)
#define SUBBUF_MISSED_STORED	BIT(30)		/* their number follows the events, as a long */
#define SUBBUF_MISSED		BIT(31)		/* events were lost before this page */

/* How each entry begins. A type below SUBBUF_PADDING is an event's length in words. */
struct subbuf_entry {
	u32 type:5, delta:27;
	u32 word;		/* the length if the type is 0 or padding; a time's upper bits */
};

#define SUBBUF_PADDING		29
#define SUBBUF_TIME_STAMP	31	/* sets the time for the events after it */

struct subbuf_layout {
	u32 page_size;
	u32 long_size;		/* the kernel's: 4 or 8 */
};

/* The used part of a page that was read from one CPU of one buffer. */
struct raw_page {
	u32 buffer;
	u32 cpu;
	u32 len;
	const void *data;
};

static inline u64 load_word(const void *at, u32 size)
{
	u32 narrow;
	u64 wide;

	if (size == sizeof(narrow)) {
		memcpy(&narrow, at, sizeof(narrow));
		return narrow;
	}
	memcpy(&wide, at, sizeof(wide));
	return wide;
}

static inline void store_word(void *at, u32 size, u64 value)
{
	u32 narrow = value;

	memcpy(at, size == sizeof(narrow) ? (void *)&narrow : &value, size);
}

static inline u32 subbuf_header_size(const struct subbuf_layout *layout)
{
	return SUBBUF_COMMIT_OFFSET + layout->long_size;
}

static inline u64 subbuf_time(const void *page)
{
	return load_word(page, sizeof(u64));
}

static inline u32 subbuf_commit(const struct subbuf_layout *layout, const void *page)
{
	return load_word((const u8 *)page + SUBBUF_COMMIT_OFFSET, layout->long_size);
}

/* How much of the page means anything, its header included. */
static inline u32 subbuf_used(const struct subbuf_layout *layout, const void *page)
{
	u32 commit = subbuf_commit(layout, page);

	return subbuf_header_size(layout) + (commit & SUBBUF_LENGTH_MASK) +
	       (commit & SUBBUF_MISSED_STORED ? layout->long_size : 0);
}

#endif
