// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <json.h>

#include "output/json.h"
#include "output/text.h"

#define SCHEMA_VERSION	1

static struct json_object *made(struct json_doc *doc, struct json_object *value)
{
	if (!value)
		doc->err = -ENOMEM;
	return value;
}

static struct json_object *from_text(struct json_doc *doc, const char *text)
{
	char *valid = text_to_utf8(text);
	struct json_object *value = valid ? json_object_new_string(valid) : NULL;

	free(valid);
	return made(doc, value);
}

/* A stand-in for a fence is no name that a program could look up. */
static bool cell_is_null(const struct cell *cell)
{
	return cell->type == CELL_UNKNOWN ||
	       (cell->type == CELL_FENCE && cell->fence.context & FENCE_UNNAMED);
}

static struct json_object *from_scalar(struct json_doc *doc, struct cell cell)
{
	if (cell_is_null(&cell))
		return NULL;
	switch (cell.type) {
	case CELL_TEXT:
		return from_text(doc, cell.text);
	case CELL_UINT:
		return made(doc, json_object_new_uint64(cell.unsigned_number));
	case CELL_BOOL:
		return made(doc, json_object_new_boolean(!!cell.number));
	case CELL_SHARE:
		return made(doc, json_object_new_double_s(cell.share, cell_exact_text(&cell).text));
	case CELL_ID:
	case CELL_FENCE:
		return from_text(doc, cell_exact_text(&cell).text);
	default:
		return made(doc, json_object_new_int64(cell.number));
	}
}

struct json_object *json_doc_from_cell(struct json_doc *doc, struct cell cell)
{
	struct json_object *array;

	if (cell.type != CELL_LIST)
		return from_scalar(doc, cell);
	array = made(doc, json_object_new_array_ext((int)cell.list.count + 1));
	for (u32 i = 0; array && i < cell.list.count; i++)
		if (json_object_array_add(array, from_scalar(doc, cell.list.items[i])))
			doc->err = -ENOMEM;
	return array;
}

struct json_object *json_doc_from_row(struct json_doc *doc, const struct table *table, u32 row)
{
	struct json_object *object = made(doc, json_object_new_object());
	struct cell cells[TABLE_MAX_COLUMNS];

	table_get_row(table, row, cells);
	for (u32 i = 0; object && i < table->column_count; i++)
		if (table->columns[i].key &&
		    json_object_object_add(object, table->columns[i].key,
					   json_doc_from_cell(doc, cells[i])))
			doc->err = -ENOMEM;
	return object;
}

static void put_value(struct json_doc *doc, struct json_object *value)
{
	const char *text = json_object_to_json_string_ext(value, JSON_C_TO_STRING_NOSLASHESCAPE);

	if (text)
		fputs(text, doc->out);
	else
		doc->err = -ENOMEM;
	json_object_put(value);
}

/* Keys are our own, and need no escaping. */
static void put_key(struct json_doc *doc, const char *key)
{
	fprintf(doc->out, ",\n\"%s\":", key);
}

void json_doc_begin(struct json_doc *doc, FILE *out, const char *command)
{
	*doc = (struct json_doc){ out };
	fprintf(out, "{\"schema\":\"gpuline.%s/%d\"", command, SCHEMA_VERSION);
}

void json_doc_value(struct json_doc *doc, const char *key, struct json_object *value)
{
	put_key(doc, key);
	put_value(doc, value);
}

void json_doc_cell(struct json_doc *doc, const char *key, struct cell cell)
{
	json_doc_value(doc, key, json_doc_from_cell(doc, cell));
}

void json_doc_row(struct json_doc *doc, const char *key, const struct table *table)
{
	json_doc_value(doc, key, table->rows ? json_doc_from_row(doc, table, 0) : NULL);
}

static void put_text(struct json_doc *doc, const char *text)
{
	const char *end = text;

	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (*end) {
		put_value(doc, from_text(doc, text));
		return;
	}
	putc_unlocked('"', doc->out);
	fputs_unlocked(text, doc->out);
	putc_unlocked('"', doc->out);
}

static void put_cell(struct json_doc *doc, const struct cell *cell)
{
	if (cell_is_null(cell))
		fputs_unlocked("null", doc->out);
	else if (cell->type == CELL_TEXT)
		put_text(doc, cell->text);
	else if (cell->type == CELL_FENCE || cell->type == CELL_ID)
		put_text(doc, cell_exact_text(cell).text);
	else if (cell->type == CELL_LIST)
		put_value(doc, json_doc_from_cell(doc, *cell));
	else
		fputs_unlocked(cell_exact_text(cell).text, doc->out);
}

/* Making a json-c object of each row takes five times as long, and there can be millions. */
static void put_row(struct json_doc *doc, const struct table *table, u32 row)
{
	struct cell cells[TABLE_MAX_COLUMNS];
	const char *separator = "\"";

	table_get_row(table, row, cells);
	putc_unlocked('{', doc->out);
	for (u32 i = 0; i < table->column_count; i++) {
		if (!table->columns[i].key)
			continue;
		fputs_unlocked(separator, doc->out);
		fputs_unlocked(table->columns[i].key, doc->out);
		fputs_unlocked("\":", doc->out);
		put_cell(doc, &cells[i]);
		separator = ",\"";
	}
	putc_unlocked('}', doc->out);
}

void json_doc_table(struct json_doc *doc, const char *key, const struct table *table)
{
	put_key(doc, key);
	putc('[', doc->out);
	for (u32 row = 0; row < table->rows; row++) {
		fputs(row ? ",\n" : "\n", doc->out);
		put_row(doc, table, row);
	}
	putc(']', doc->out);
}

int json_doc_end(struct json_doc *doc, const struct diag *diag)
{
	put_key(doc, "warnings");
	putc('[', doc->out);
	for (u32 i = 0; i < diag->warnings.len; i++) {
		fputs(i ? ",\n" : "\n", doc->out);
		put_value(doc, from_text(doc, diag->warnings.at[i]));
	}
	fputs("]}\n", doc->out);
	return doc->err;
}
