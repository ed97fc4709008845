/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ring buffer pages, from any container, merged into one stream. A container gives the formats,
 * then a stream of pages for each CPU of each buffer.
 */
#ifndef INPUT_PAGES_H
#define INPUT_PAGES_H

#include "input/binary/format.h"
#include "input/decode/decoder.h"
#include "input/file/codec.h"
#include "trace/page.h"

struct unpacker;

struct buffer {
	u32 name;		/* NAME_UNKNOWN for the top-level one */
	u32 page_size;
	u32 types;		/* the event types that it is known to hold */
	s64 begin;		/* from when all its CPUs were recording; or TIME_UNKNOWN */
	bool cut;		/* it had CPUs whose streams are missing altogether */
	u64 lost;		/* events, by the marks in its pages */
	u64 lost_by_stats;
};

/* Whole pages, or one compressed chunk of them. Without data, it stands for some that are lost. */
struct extent {
	struct span data;
	u32 unpacked;		/* the chunk's size once decompressed; 0 if it is not compressed */
};

enum cpu_buffer_start {
	START_UNKNOWN,
	START_WHOLE,		/* nothing before its first page was overwritten, unless marked */
	START_LATE,
};

struct cpu_buffer {
	u32 buffer;
	s32 cpu;
	enum cpu_buffer_start start;
	bool cut;		/* events after its last page are missing */
	VEC(struct extent) extents;

	/* The rest is private. */
	u64 expected, records;	/* how many records it should have, and has had */
	u64 size;		/* of its pages, once decompressed */
	u32 next_extent, next_unpacked;
	struct span rest;	/* the pages of the current extent that are still to be walked */
	struct page_walk walk;
	u64 page_stamp;
	bool partial;		/* the page being walked is cut short */
	struct page_record record;	/* the next to be decoded, if @binding is set */
	const struct binding *binding;
	s64 first, last;	/* times of records, of any kind */
	bool in_gap;		/* events after @last are missing */
	s64 gap_since;		/* if known, a gap until @last is to be delivered first */
	u32 gap_types;
	u32 types;		/* of its records so far */
};

struct pages {
	struct decoder *decoder;
	struct formats formats;
	enum codec codec;	/* of the extents that are compressed */
	/* Time stamps are multiplied, shifted right and then offset; unless @mult is 0. */
	struct {
		u32 mult, shift;
		s64 offset;
	} clock;
	/* More pages may come, and extents are from malloc(), to be freed once read. */
	bool live;
	s64 sure_until;		/* later events may be missing anywhere; or TIME_UNKNOWN */
	VEC(struct buffer) buffers;
	VEC(struct cpu_buffer) cpu_buffers;

	/* The rest is private. */
	struct map cpu_buffer_map;
	struct unpacker *unpacker;
	VEC(struct heap_entry { s64 time; struct cpu_buffer *cb; }) heap;
	u64 bytes_done, bytes_total, bytes_shown;
	u64 bad_pages, bad_records;
	u32 shared_types;	/* those that more than one buffer holds */
	bool in_first_pass;
};

/* For the host's own pages, until formats_set_header() and formats.layout say otherwise. */
void pages_init(struct pages *pages, struct decoder *decoder);
void pages_free(struct pages *pages);

/* Returns the buffer's index, or a negative errno value. */
int pages_add_buffer(struct pages *pages, struct span name, u32 page_size);
/* The first of that name, or NONE. */
u32 pages_find_buffer(const struct pages *pages, u32 name);
/* Fails, because there are more than @limit of @what. */
int pages_refuse(struct pages *pages, const char *what, u32 limit);
/* Finds or adds a stream. The pointer holds until the next one is added. */
int pages_cpu_buffer(struct pages *pages, u32 buffer, u32 cpu, struct cpu_buffer **cb);
/* The bytes stay the caller's, and must last as long as @pages. A last page may be partial. */
int cpu_buffer_add(struct cpu_buffer *cb, struct span data, u32 unpacked);
/* Takes in what the kernel's per_cpu/cpuN/stats said once recording had stopped. */
void pages_add_stats(struct pages *pages, struct cpu_buffer *cb, struct span stats);
/* Takes in the saved_cmdlines file. */
int pages_add_cmdlines(struct pages *pages, struct span text);

/* Reads everything, and completes the decoder's info. */
int pages_read(struct pages *pages, const struct event_sink *sink);
/* For live pages, once the decoder has started: delivers the events up to @until. */
int pages_merge(struct pages *pages, s64 until);
/* Brings the info's times and losses up to date. */
int pages_describe(struct pages *pages);

#endif
