/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A table is described once, by its columns and a loop that fills each row, and is written as
 * aligned text, CSV or JSON. Rows are not stored.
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
	CELL_OBJECT,		/* JSON only: a row with other columns */
};

struct cell {
	enum cell_type type;
	bool estimate;		/* marked with '~' in text */
	union {
		const char *text;
		s64 number;
		u64 unsigned_number;
		double share;
		struct table_row *object;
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
	bool below;		/* in text, each item of the list is a line below the row */
};

struct table_row {
	const struct column *columns;
	u32 count;
	const char *keys;	/* JSON only, in place of the above: joined by spaces */
	struct cell cells[TABLE_MAX_COLUMNS];
};

/* JSON is formatted in a buffer, because a table can have millions of rows. */
#define JSON_BUFFER_SIZE	32768

struct json_buffer {
	FILE *out;
	/* The excess has room for a key, and a number or one character of a string. */
	char bytes[JSON_BUFFER_SIZE + 128];
};

/* What comes before a value in a row, such as ,"key": */
struct json_member {
	char text[48];
	u32 len;		/* 0 if the column has no key */
};

struct table {
	struct table_row row;
	u32 rows;
	enum format format;
	FILE *out;
	const char *key;	/* JSON: of the array, which has an object for each row */
	const char *heading;	/* text: follows a blank line; may be NULL */
	u32 limit;		/* text, if there is a @hint: as for text_put_more() */
	const char *hint;
	s64 origin;		/* text: the time that is shown as 0 */
	bool alone;		/* text: there is no blank line, and titles even with no row */
	bool single;		/* JSON: there is no array, but the one row or null */

	/* The rest is private. */
	u32 shown;
	bool measuring;
	struct column_layout {
		int width;
		bool shown, left;
	} layout[TABLE_MAX_COLUMNS];
	struct json_member members[TABLE_MAX_COLUMNS];
	struct json_buffer json;
	char *at;		/* the end of the text in @json */
};

#define __row_for_each(i, cells)	for (u32 i = NONE; table_next(cells, &(i));)
#define __table_for_each(i, at, ...)							\
	for (struct cell *at = ((struct table){ __VA_ARGS__ }).row.cells; at; at = NULL)	\
		__row_for_each(i, at)

/*
 * Writes a table. The arguments after the array @columns are those of struct table, from @rows on.
 *
 * The body fills @cells, which start as CELL_UNKNOWN, for row @i. What they point to must outlast
 * the body, which must not leave the loop. For text, it runs twice for each row: columns with no
 * value are omitted, and so is a table with no row.
 */
#define table_for_each(i, cells, columns, ...)						\
	__table_for_each(i, cells, { columns, ARRAY_SIZE(columns) }, __VA_ARGS__)
/* The same for a table that only JSON has. The members from @out on follow @rows. */
#define json_for_each(i, cells, row_keys, rows, ...)					\
	__table_for_each(i, cells, { .keys = (row_keys) }, rows, FORMAT_JSON, __VA_ARGS__)

bool table_next(struct cell *cells, u32 *row);

/* From an initialiser, gcc builds the cell on the stack, and copying it from there stalls. */
#define cell_of(kind, member, value) ({						\
	struct cell cell_;							\
	cell_.type = (kind);							\
	cell_.estimate = false;							\
	cell_.member = (value);							\
	cell_;									\
})

#define cell_int(value)		cell_of(CELL_INT, number, value)
#define cell_uint(value)	cell_of(CELL_UINT, unsigned_number, value)
#define cell_id(value)		cell_of(CELL_ID, unsigned_number, value)
#define cell_bool(value)	cell_of(CELL_BOOL, number, !!(value))
#define cell_rate(value)	cell_of(CELL_RATE, share, value)
#define cell_object(row)	cell_of(CELL_OBJECT, object, row)
#define cell_errno(error)	cell_of(CELL_ERRNO, number, error)
#define cell_fence(id)		cell_of(CELL_FENCE, fence, id)
#define cell_list(items, count)	((struct cell){ CELL_LIST, .list = { items, count } })

/* NULL, TIME_UNKNOWN and PID_UNKNOWN become CELL_UNKNOWN. */
static inline struct cell cell_text(const char *text)
{
	return cell_of(text ? CELL_TEXT : CELL_UNKNOWN, text, text);
}

static inline struct cell cell_pid(s32 pid)
{
	return cell_of(pid == PID_UNKNOWN ? CELL_UNKNOWN : CELL_INT, number, pid);
}

static inline struct cell cell_duration(s64 ns)
{
	return cell_of(time_known(ns) ? CELL_DURATION : CELL_UNKNOWN, number, ns);
}

static inline struct cell cell_time(s64 ns)
{
	return cell_of(time_known(ns) ? CELL_TIME : CELL_UNKNOWN, number, ns);
}

static inline struct cell cell_share(s64 part, s64 total)
{
	return cell_of(part < 0 || total <= 0 ? CELL_UNKNOWN : CELL_SHARE, share,
		       (double)part / (double)(total ?: 1));
}

static inline struct cell cell_estimate(struct cell cell)
{
	cell.estimate = true;
	return cell;
}

static inline struct cell cell_if(bool known, struct cell cell)
{
	return known ? cell : (struct cell){};
}

/* These fill the cells that many tables share. @task and @ring may be NONE. */
static inline void cells_task(const struct model *model, u32 task, struct cell *pid,
			      struct cell *comm)
{
	*pid = cell_pid(task_pid(model, task));
	*comm = cell_text(task_comm(model, task));
}

static inline void cells_ring(const struct model *model, u32 ring, struct cell *dev,
			      struct cell *name)
{
	*dev = cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].dev));
	*name = cell_text(ring == NONE ? NULL : model_name(model, model->rings.at[ring].name));
}

/* Fills three cells: p50, p99 and max. */
static inline void cells_percentiles(const struct percentiles *percentiles, struct cell *cells)
{
	cells[0] = cell_duration(percentiles->p50);
	cells[1] = cell_duration(percentiles->p99);
	cells[2] = cell_duration(percentiles->max);
}

/*
 * Formats a cell, but not CELL_TEXT or CELL_LIST, for JSON or CSV. @at must have the room of a
 * struct short_text. Returns the end, which is not terminated.
 */
char *cell_put_exact(char *at, const struct cell *cell);

/* Writes the object that --json prints one member at a time, so it is never held in memory. */

/* Opens the object, and sets "schema" to "gpuline.@command/1". */
void json_begin(FILE *out, const char *command);
void json_put_cell(FILE *out, const char *key, struct cell cell);
/* For table_next(): begins the table if @row is NONE, or writes that row. The last one ends it. */
void json_put_step(struct table *table, u32 row);
/* Adds "warnings", and closes the object. */
void json_end(FILE *out, const struct diag *diag);

/* Writes a value alone. In text, a byte that is not valid UTF-8 becomes the characters \xNN. */
void json_put_value(FILE *out, struct cell cell);

/* Writes a list of jobs. Every command that lists jobs uses the same columns. */

/* @name is the key in JSON. In text it is a section's heading, and leaves out the dependencies. */
void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const char *name, FILE *out);

/* Fills the cells of these keys for the job at @index. */
#define JOB_KEYS	"fence pid comm dev ring"
void cells_job(const struct model *model, u32 index, struct cell *cells);

#endif
