/* SPDX-License-Identifier: GPL-2.0 */
/* Matches the dialects' tracepoints to a kernel's format files, and reads records by them. */
#ifndef INPUT_FORMAT_H
#define INPUT_FORMAT_H

#include "input/decode/decoder.h"
#include "trace/limits.h"
#include "trace/page.h"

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

#endif
