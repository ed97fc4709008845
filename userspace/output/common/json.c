// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <json.h>

#include "output/common/json.h"
#include "output/common/text.h"

#define SCHEMA_VERSION	1

int json_put_string(FILE *out, const char *text)
{
	const char *end = text, *json = NULL;
	struct json_object *string;
	char *valid;

	/* Nearly every text needs no escape, and json-c would take five times as long over it. */
	while (*end >= ' ' && *end <= '~' && *end != '"' && *end != '\\')
		end++;
	if (!*end) {
		putc_unlocked('"', out);
		fputs_unlocked(text, out);
		putc_unlocked('"', out);
		return 0;
	}

	valid = text_to_utf8(text);
	string = valid ? json_object_new_string(valid) : NULL;
	if (string)
		json = json_object_to_json_string_ext(string, JSON_C_TO_STRING_NOSLASHESCAPE);
	if (json)
		fputs_unlocked(json, out);
	json_object_put(string);
	free(valid);
	return json ? 0 : -ENOMEM;
}

static void put_text(struct json_doc *doc, const char *text)
{
	if (json_put_string(doc->out, text))
		doc->err = -ENOMEM;
}

static void put_scalar(struct json_doc *doc, const struct cell *cell)
{
	/* A stand-in for a fence is no name that a program could look up. */
	if (cell->type == CELL_UNKNOWN ||
	    (cell->type == CELL_FENCE && cell->fence.context & FENCE_UNNAMED))
		fputs_unlocked("null", doc->out);
	else if (cell->type == CELL_TEXT)
		put_text(doc, cell->text);
	else if (cell->type == CELL_FENCE || cell->type == CELL_ID)
		put_text(doc, cell_exact_text(cell).text);
	else
		fputs_unlocked(cell_exact_text(cell).text, doc->out);
}

static void put_cell(struct json_doc *doc, const struct cell *cell)
{
	if (cell->type != CELL_LIST) {
		put_scalar(doc, cell);
		return;
	}
	putc_unlocked('[', doc->out);
	for (u32 i = 0; i < cell->list.count; i++) {
		if (i)
			putc_unlocked(',', doc->out);
		put_scalar(doc, &cell->list.items[i]);
	}
	putc_unlocked(']', doc->out);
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

void json_doc_cell(struct json_doc *doc, const char *key, struct cell cell)
{
	put_key(doc, key);
	put_cell(doc, &cell);
}

void json_doc_row(struct json_doc *doc, const char *key, const struct table *table)
{
	put_key(doc, key);
	if (table->rows)
		put_row(doc, table, 0);
	else
		fputs("null", doc->out);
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
		put_text(doc, diag->warnings.at[i]);
	}
	fputs("]}\n", doc->out);
	return doc->err;
}
