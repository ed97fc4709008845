/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The layout of a page of the kernel's ring buffer, and a walk over its records. libtraceevent's
 * kbuffer does the same, but trusts the lengths in the page, and so reads out of bounds in a
 * damaged one.
 */
#ifndef TRACE_PAGE_H
#define TRACE_PAGE_H

#include "util/cursor.h"

#ifndef __always_inline
#define __always_inline	inline
#endif

/* A record begins with 32 bits: 5 of type, and 27 of time since the previous record. */
#define RECORD_TYPE_BITS	5
#define RECORD_DELTA_BITS	27
#define RECORD_LONG		0	/* a length follows; types 1-28 are a length in words */
#define RECORD_PADDING		29
#define RECORD_TIME_EXTEND	30
#define RECORD_TIME_STAMP	31
#define RECORD_STAMP_MASK	((UINT64_C(1) << 59) - 1)

/* A page begins with a time stamp, and a long with the length of its records and these flags. */
#define PAGE_COMMIT_OFFSET	8
#define PAGE_MISSED_EVENTS	BIT(31)
#define PAGE_MISSED_STORED	BIT(30)		/* their number follows the last record */

/* A record's data begins with a 16-bit format id, common_flags and common_pid. */
#define COMMON_FLAGS		2
#define COMMON_PID		4
#define COMMON_SIZE		8

/* The first two words of a record, in this machine's byte order. */
struct record_header {
	u32 type : RECORD_TYPE_BITS;
	u32 delta : RECORD_DELTA_BITS;
	u32 word;		/* the length of a long record or padding; a time's upper bits */
};

struct page_layout {
	bool swap;
	u32 long_size;		/* the kernel's: 4 or 8 */
	u32 page_size;		/* only for writing: a reader has one for each buffer */
};

/* The used part of a page that was read from one CPU of one buffer. */
struct raw_page {
	u32 buffer;
	u32 cpu;
	u32 len;
	const void *data;
};

struct page_walk {
	const char *at, *end;
	u64 stamp;		/* of the last record */
	u64 stamp_limit;	/* no record of this page can be later */
};

struct page_record {
	const char *data;
	u32 size;
};

enum page_step {
	PAGE_RECORD,
	PAGE_END,
	PAGE_BAD,
};

static inline u32 page_header_size(const struct page_layout *layout)
{
	return PAGE_COMMIT_OFFSET + layout->long_size;
}

static inline u64 page_load_long(const struct page_layout *layout, const void *at)
{
	return layout->long_size == sizeof(u64) ? load_u64(at, layout->swap) :
						  load_u32(at, layout->swap);
}

/* The caller has checked that @page is as long as a header. */
static inline u64 page_stamp(const struct page_layout *layout, const void *page)
{
	return load_u64(page, layout->swap);
}

static inline u32 page_commit(const struct page_layout *layout, const void *page)
{
	return page_load_long(layout, (const char *)page + PAGE_COMMIT_OFFSET);
}

static inline u32 page_length(const struct page_layout *layout, const void *page)
{
	return page_commit(layout, page) & ~(PAGE_MISSED_EVENTS | PAGE_MISSED_STORED);
}

/* Returns the bytes in use: the header, the records and any count of lost events. */
static inline u32 page_used(const struct page_layout *layout, const void *page)
{
	return page_header_size(layout) + page_length(layout, page) +
	       (page_commit(layout, page) & PAGE_MISSED_STORED ? layout->long_size : 0);
}

/* Advances to the next data record, and leaves its time in walk->stamp. */
static __always_inline enum page_step page_next(struct page_walk *walk, bool swap,
						struct page_record *record)
{
	while (walk->end - walk->at >= 8) {
		u32 header = load_u32(walk->at, swap), word = load_u32(walk->at + 4, swap);
		size_t room = walk->end - walk->at - 4;
		bool big = swap != HOST_BIG_ENDIAN;
		u32 type = big ? header >> RECORD_DELTA_BITS : header % BIT(RECORD_TYPE_BITS);
		u64 delta = big ? header % BIT(RECORD_DELTA_BITS) : header >> RECORD_TYPE_BITS;
		u32 length = type * 4, skip = 0;

		if (type > RECORD_PADDING) {
			delta += (u64)word << RECORD_DELTA_BITS;
			walk->stamp = delta + (type == RECORD_TIME_EXTEND ?
					       walk->stamp : walk->stamp & ~RECORD_STAMP_MASK);
			walk->at += 8;
			continue;
		}
		if (type == RECORD_PADDING && !delta)
			return PAGE_END;
		if (type == RECORD_LONG || type == RECORD_PADDING) {
			length = word;
			skip = 4;
		}
		if (length > room || length < 4 || length % 4)
			return type == RECORD_PADDING ? PAGE_END : PAGE_BAD;

		*record = (struct page_record){ walk->at + 4 + skip, length - skip };
		walk->at += 4 + length;
		walk->stamp += delta;
		if (type != RECORD_PADDING)
			return walk->stamp <= walk->stamp_limit ? PAGE_RECORD : PAGE_BAD;
	}
	return PAGE_END;
}

#endif
