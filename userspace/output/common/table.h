/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table is described once, by its columns and a callback that fills a row, and can then be
 * written as aligned text, CSV or JSON. Rows are not stored.
 */
#ifndef OUTPUT_TABLE_H
#define OUTPUT_TABLE_H

#include <stdio.h>

#include "analysis/percentiles.h"
#include "model/model.h"
#include "util/diag.h"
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
	CELL_ID,		/* hexadecimal text, since JSON readers may round 64-bit numbers */
	CELL_BOOL,
	CELL_DURATION,		/* with a unit in text; else in nanoseconds */
	CELL_CHANGE,		/* the same, with a sign */
	CELL_TIME,		/* in text, seconds from the table's origin; else nanoseconds */
	CELL_SHARE,		/* a percentage in text; else a fraction */
	CELL_GROWTH,		/* text only: a percentage with a sign */
	CELL_RATE,		/* events a second */
	CELL_ERRNO,		/* its name in text; else the number */
	CELL_FENCE,
	CELL_LIST,		/* joined by spaces, or an array */
	CELL_OBJECT,		/* JSON only: other columns, with this row and context */
};

struct cell {
	enum cell_type type;
	bool estimate;		/* marked with '~' in text */
	union {
		const char *text;
		s64 number;
		u64 unsigned_number;
		double share;
		const struct table *object;
		struct fence_id fence;
		struct {
			const struct cell *items;
			u32 count;
		} list;
	};
};

struct column {
	const char *key;	/* for JSON and CSV, or NULL to omit the column there */
	const char *title;	/* for text, or NULL to omit the column there */
};

struct table {
	const struct column *columns;
	u32 column_count;
	u32 rows;
	/* Fills one row. The cells start as CELL_UNKNOWN. It may be called twice for a row. */
	void (*fill)(const void *context, u32 row, struct cell *cells);
	const void *context;
	s64 origin;		/* the time that text shows as 0 */
	/* If set, this writes extra lines below each row of text. */
	void (*after_row)(const struct table *table, const struct cell *cells, FILE *out);
};

/* @columns must be an array. */
#define TABLE(columns, rows, fill, context) \
	((struct table){ columns, ARRAY_SIZE(columns), rows, fill, context })

/* The columns of a CELL_OBJECT. */
#define TABLE_OF(columns, fill)	{ columns, ARRAY_SIZE(columns), 0, fill }

/* @cells must have room for TABLE_MAX_COLUMNS. */
void table_get_row(const struct table *table, u32 row, struct cell *cells);
/* Omits the columns in which no row has a value. */
void table_write_text(const struct table *table, FILE *out);
/* Writes a blank line, @heading unless it is NULL, and the text. Skips an empty table. */
void table_write_section(const struct table *table, const char *heading, FILE *out);
void table_write_csv(const struct table *table, FILE *out);

#define cell_int(value)		((struct cell){ CELL_INT, .number = (value) })
#define cell_uint(value)	((struct cell){ CELL_UINT, .unsigned_number = (value) })
#define cell_id(value)		((struct cell){ CELL_ID, .unsigned_number = (value) })
#define cell_bool(value)	((struct cell){ CELL_BOOL, .number = !!(value) })
#define cell_rate(value)	((struct cell){ CELL_RATE, .share = (value) })
#define cell_object(columns)	((struct cell){ CELL_OBJECT, .object = (columns) })
#define cell_errno(error)	((struct cell){ CELL_ERRNO, .number = (error) })
#define cell_fence(id)		((struct cell){ CELL_FENCE, .fence = (id) })
#define cell_list(items, count)	((struct cell){ CELL_LIST, .list = { items, count } })

/* NULL, TIME_UNKNOWN and PID_UNKNOWN become CELL_UNKNOWN. */
struct cell cell_text(const char *text);
struct cell cell_pid(s32 pid);
struct cell cell_duration(s64 ns);
struct cell cell_time(s64 ns);
struct cell cell_share(s64 part, s64 total);
struct cell cell_estimate(struct cell cell);
struct cell cell_if(bool known, struct cell cell);

/* These fill the cells that many tables share. @task and @ring may be NONE. */
void cells_task(const struct model *model, u32 task, struct cell *pid, struct cell *comm);
void cells_ring(const struct model *model, u32 ring, struct cell *dev, struct cell *name);
/* Fills three cells: p50, p99 and max. */
void cells_percentiles(const struct percentiles *percentiles, struct cell *cells);

/* Formats a cell for JSON or CSV. Does not handle CELL_TEXT and CELL_LIST. */
struct short_text cell_exact_text(const struct cell *cell);

/* Writes the object that --json prints one member at a time, so it is never held in memory. */

/* Opens the object, and sets "schema" to "gpuline.@command/1". */
void json_begin(FILE *out, const char *command);
void json_put_cell(FILE *out, const char *key, struct cell cell);
/* Writes an array with one object for each row. */
void json_put_table(FILE *out, const char *key, const struct table *table);
/* Writes the first row as an object, or null if the table is empty. */
void json_put_row(FILE *out, const char *key, const struct table *table);
/* Adds "warnings", and closes the object. */
void json_end(FILE *out, const struct diag *diag);

/* Writes a quoted string. A byte that is not valid UTF-8 becomes the four characters \xNN. */
void json_put_string(FILE *out, const char *text);

/* Writes a list of jobs. Every command that lists jobs uses the same columns. */

/* @name is the key in JSON. In text it is a section's heading, and leaves out the dependencies. */
void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const char *name, FILE *out);

/* Fills five cells for the job at @index: fence, pid, comm, dev and ring. */
void cells_job(const struct model *model, u32 index, struct cell *cells);

#endif
