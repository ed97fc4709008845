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
	CELL_OBJECT,		/* JSON only: the one row of another table */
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
	void (*fill)(const struct table *table, u32 row, struct cell *cells);
	const void *context;
	const void *items;	/* the rows' array, if the context does not tell it */
	s64 origin;		/* the time that text shows as 0 */
	/* If set, this writes extra lines below each row of text. */
	void (*after_row)(const struct table *table, const struct cell *cells, FILE *out);
};

/* @columns must be an array. The context follows @fill, and then any other member. */
#define TABLE(columns, rows, fill, ...) \
	((struct table){ columns, ARRAY_SIZE(columns), rows, fill, __VA_ARGS__ })

/* @cells must have room for TABLE_MAX_COLUMNS. */
void table_get_row(const struct table *table, u32 row, struct cell *cells);
/* Omits the columns in which no row has a value. */
void table_write_text(const struct table *table, FILE *out);
/* Writes a blank line, @heading unless it is NULL, and the text. Skips an empty table. */
void table_write_section(const struct table *table, const char *heading, FILE *out);
void table_write_csv(const struct table *table, FILE *out);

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
#define cell_object(table)	cell_of(CELL_OBJECT, object, table)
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
/* Writes an array with one object for each row. */
void json_put_table(FILE *out, const char *key, const struct table *table);
/* Writes the first row as an object, or null if the table is empty. */
void json_put_row(FILE *out, const char *key, const struct table *table);
/* Adds "warnings", and closes the object. */
void json_end(FILE *out, const struct diag *diag);

/* Writes a value alone. In text, a byte that is not valid UTF-8 becomes the characters \xNN. */
void json_put_value(FILE *out, struct cell cell);

/* Writes a list of jobs. Every command that lists jobs uses the same columns. */

/* @name is the key in JSON. In text it is a section's heading, and leaves out the dependencies. */
void jobs_write(const struct model *model, const struct job_list *jobs, enum format format,
		const char *name, FILE *out);

/* Fills five cells for the job at @index: fence, pid, comm, dev and ring. */
void cells_job(const struct model *model, u32 index, struct cell *cells);

#endif
