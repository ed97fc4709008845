/* SPDX-License-Identifier: GPL-2.0 */
/* The reader of ring buffer pages, from a file or live. */
#ifndef INPUT_PAGES_H
#define INPUT_PAGES_H

#include "input/decode/decoder.h"
#include "trace/limits.h"
#include "trace/page.h"

/* Matches the dialects' tracepoints to a kernel's format files, and reads records by them. */

enum field_shape {
	SHAPE_U64,
	SHAPE_U32,
	SHAPE_S32,
	SHAPE_U16,
	SHAPE_U8,
	SHAPE_ARRAY,		/* of a fixed size */
	SHAPE_TAIL,		/* the rest of the record */
	SHAPE_DATA_LOC,		/* a length, and an offset from the record's start */
	SHAPE_REL_LOC,		/* a length, and an offset from the field's end */
};

struct field {
	u16 offset;
	u16 size;
	u8 role;
	u8 shape;
	u8 width;		/* of an element of F_STACK; 0 for the kernel's long */
};

/* Says where one tracepoint's fields are in the records of this trace. */
struct binding {
	struct tracepoint_state *tp;
	u32 types;		/* its event type, or 0 if it is no evidence of that */
	u32 size;		/* no shorter record holds all the fields */
	u64 has;		/* as in struct record */
	/* SHAPE_U64 fields come first, then SHAPE_U32, so that most are read without a branch. */
	u8 wide, narrow, count;	/* the ends of SHAPE_U64, of SHAPE_U32, and of all */
	struct field fields[ROLES];
};

struct formats {
	struct decoder *decoder;
	struct page_layout layout;
	VEC(struct binding *) by_id;
	struct stack_frame stack[LIMIT_STACK];
	u64 addresses[LIMIT_STACK];
};

/* Reads the kernel's word size from the header_page file. */
void formats_set_header(struct formats *formats, struct span header_page);
/* Adds one event's format file, and ignores it unless a dialect knows the event. */
void formats_add(struct formats *formats, struct span system, struct span text);
void formats_free(struct formats *formats);

static inline const struct binding *formats_find(const struct formats *formats, u32 id)
{
	return id < formats->by_id.len ? formats->by_id.at[id] : NULL;
}

/* Fills in all but the time and the CPU. Returns false if the record does not fit its format. */
bool formats_read(struct formats *formats, const struct binding *binding, struct page_record raw,
		  struct record *record);

/*
 * Merges ring buffer pages into one sequence of events. The reader of a container adds the event
 * formats first, and then the pages of each CPU of each buffer.
 */

struct meta;
struct unpacker;

enum codec {
	CODEC_NONE,
	CODEC_ZLIB,
	CODEC_ZSTD,
};

/* The ring buffer of one tracefs instance. */
struct buffer {
	u32 name;		/* NAME_UNKNOWN for the top-level one */
	u32 page_size;
	u32 types;		/* the event types that it is known to hold */
	s64 begin;		/* from when all its CPUs were recording; or TIME_UNKNOWN */
	bool cut;		/* the file lacks some of its CPUs altogether */
	u64 lost;		/* lost events, as counted in its pages */
	u64 lost_by_stats;	/* lost events, as counted in its CPUs' stats files */
};

/* A run of pages, or one compressed chunk of them. An extent without data marks lost pages. */
struct extent {
	struct span data;
	u32 unpacked;		/* the chunk's size once decompressed; 0 if it is not compressed */
};

enum cpu_buffer_start {
	START_UNKNOWN,
	START_INTACT,		/* no earlier events were overwritten, unless a page says so */
	START_LATE,		/* earlier events may have been overwritten */
};

/* The pages of one CPU of one buffer. */
struct cpu_buffer {
	u32 buffer;
	s32 cpu;
	enum cpu_buffer_start start;
	bool cut;		/* events after its last page are missing */
	VEC(struct extent) extents;
	u64 size;		/* of its pages, once decompressed */
	u64 expected;		/* how many records its stats file counts */

	/* The rest is the read position, which cpu_buffer_rewind() resets. */
	u64 records;
	u32 next_extent, next_unpacked;
	struct span rest;	/* the unread pages of the current extent */
	struct page_walk walk;
	u64 page_stamp;
	bool partial;		/* the current page is truncated */
	struct page_record record;	/* the next one to decode, if @binding is set */
	const struct binding *binding;
	s64 first, last;	/* the times of its first and latest records, of any event */
	bool in_gap;		/* events after @last are missing */
	s64 gap_since;		/* if known, a gap from then until @last is delivered first */
	u32 gap_types;
	u32 types;		/* of its records so far */
};

struct pages {
	struct source *source;
	struct decoder *decoder;
	struct formats formats;
	enum codec codec;	/* of the extents that are compressed */
	/* Unless @mult is 0, time stamps are multiplied, shifted right and then offset. */
	struct {
		u32 mult, shift;
		s64 offset;
	} clock;
	/* If set, more pages may come, and each extent is from malloc() and is freed once read. */
	bool live;
	VEC(struct buffer) buffers;
	VEC(struct cpu_buffer) cpu_buffers;

	/* The rest is private. */
	struct map cpu_buffer_map;
	struct unpacker *unpacker;
	VEC(struct heap_entry { s64 time; struct cpu_buffer *cb; }) heap;
	u64 bytes_done, bytes_total;
	u64 bad_pages, bad_records;
	u32 shared_types;	/* the event types that more than one buffer holds */
	bool in_first_pass;
};

/* pages.c holds the buffers, and works out how complete the trace is. */

/* The page layout is this machine's until the caller changes formats.layout. */
void pages_init(struct pages *pages, struct decoder *decoder);
void pages_free(struct pages *pages);
/* Returns the buffer's index, or a negative errno value. */
int pages_add_buffer(struct pages *pages, struct span name, u32 page_size);
/* Returns the first buffer of that name, or NONE. */
u32 pages_find_buffer(const struct pages *pages, u32 name);
/* Returns the error for a file that has more than @limit of @what. */
int pages_refuse(struct pages *pages, const char *what, u32 limit);
/* Finds or adds a CPU buffer. The pointer is valid until the next one is added. */
int pages_cpu_buffer(struct pages *pages, u32 buffer, u32 cpu, struct cpu_buffer **cb);
/* Adds an extent. @data is not copied, so it must outlive @cb. Its last page may be truncated. */
void cpu_buffer_add(struct cpu_buffer *cb, struct span data, u32 unpacked);
/* @text is the per_cpu/cpuN/stats file, as read after recording stopped. */
void pages_add_stats(struct pages *pages, struct cpu_buffer *cb, struct span text);
/* Delivers every event, and completes the source's info. */
int pages_read(struct pages *pages, const struct event_sink *sink);
/* Updates the times and the losses in the source's info. */
void pages_describe(struct pages *pages);

/* merge.c walks the pages. */

void cpu_buffer_rewind(struct cpu_buffer *cb);
/* Moves to the next record of any event, without decoding it. The caller clears cb->in_gap. */
bool cpu_buffer_next(struct pages *pages, struct cpu_buffer *cb);
/* Returns the event types that a buffer holds, or may hold because no other one is known to. */
u32 pages_buffer_types(const struct pages *pages, u32 buffer);
/* Reads enough of each CPU buffer to choose the dialects. The caller then rewinds them. */
void pages_first_pass(struct pages *pages);
/* Delivers the events up to @until. The decoder must have a sink. */
void pages_merge(struct pages *pages, s64 until);

/* unpack.c decompresses chunks on other cores, a little ahead of the reader. */

/* Decompresses @in on this thread. Returns false unless the result has exactly @size bytes. */
bool unpack_block(enum codec codec, struct span in, void *out, size_t size);
/* The CPU buffers and their extents must not change while the unpacker exists. */
struct unpacker *unpacker_new(const struct pages *pages);
void unpacker_free(struct unpacker *unpacker);
/*
 * Returns the pages of an extent of CPU buffer @index, or nothing if the chunk is damaged. They are
 * valid until the next call for that buffer. The caller must ask for every extent, in order.
 */
struct span unpacker_get(struct unpacker *unpacker, u32 index, u32 extent);

/* recording.c applies the metadata of gpuline's own recorder, which must use the source's names. */

/* Copies the machine, the losses and the stop reason into the source's info. May be repeated. */
void recording_describe(struct source *source, const struct meta *meta);
/* Applies all of a file's metadata. Call it after every buffer has been added. */
void recording_apply(struct pages *pages, const struct meta *meta);

#endif
