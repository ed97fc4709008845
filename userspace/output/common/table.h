/* SPDX-License-Identifier: GPL-2.0 */
/* Rows described once, and written as aligned text, CSV or JSON. No row is stored. */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include <stdio.h>

#include "trace/event.h"
#include "util/units.h"

#define TABLE_MAX_COLUMNS	48

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
};

enum cell_type {
	CELL_UNKNOWN,		/* "-", an empty field, or null */
	CELL_TEXT,
	CELL_INT,
	CELL_UINT,
	CELL_ID,		/* hexadecimal text, as 64 bits do not survive every JSON reader */
	CELL_BOOL,
	CELL_DURATION,		/* with a unit in text; else in nanoseconds */
	CELL_TIME,		/* in text, seconds from the table's origin; else nanoseconds */
	CELL_SHARE,		/* a percentage in text; else a fraction */
	CELL_ERRNO,		/* its name in text; else the number */
	CELL_FENCE,
	CELL_LIST,		/* joined by spaces, or an array */
};

struct cell {
	enum cell_type type;
	bool estimate;		/* marked with '~' in text */
	union {
		const char *text;
		s64 number;
		u64 unsigned_number;
		double share;
		struct fence_id fence;
		struct {
			const struct cell *items;
			u32 count;
		} list;
	};
};

struct column {
	const char *key;	/* in JSON and CSV; NULL leaves it out of those */
	const char *title;	/* in text; NULL leaves it out of that */
};

struct table {
	const struct column *columns;
	u32 column_count;
	u32 rows;
	/* Sets @cells, which start unknown, for one row. It may be asked for a row twice. */
	void (*fill)(const void *context, u32 row, struct cell *cells);
	const void *context;
	s64 origin;
	bool hide_unknown;	/* in text, leave out the columns that have no value at all */
};

/* A table of the array @columns that hides those with no value. */
#define TABLE(columns, rows, fill, context) \
	((struct table){ columns, ARRAY_SIZE(columns), rows, fill, context, 0, true })

/* @cells has room for TABLE_MAX_COLUMNS. */
void table_get_row(const struct table *table, u32 row, struct cell *cells);
void table_write_text(const struct table *table, FILE *out);
void table_write_csv(const struct table *table, FILE *out);

/* Each gives an unknown cell for its kind of unknown: NULL, TIME_UNKNOWN, PID_UNKNOWN. */
struct cell cell_text(const char *text);
struct cell cell_int(s64 number);
struct cell cell_uint(u64 number);
struct cell cell_id(u64 number);
struct cell cell_pid(s32 pid);
struct cell cell_bool(bool value);
struct cell cell_duration(s64 ns);
struct cell cell_time(s64 ns);
struct cell cell_share(s64 part, s64 whole);
struct cell cell_errno(int error);
struct cell cell_fence(struct fence_id id);
struct cell cell_list(const struct cell *items, u32 count);
struct cell cell_estimate(struct cell cell);
struct cell cell_if(bool known, struct cell cell);

/* Any cell but text and lists, as a program reads it. */
struct short_text cell_exact_text(const struct cell *cell);

#endif
