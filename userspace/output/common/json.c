// SPDX-License-Identifier: GPL-2.0
#include "output/common/table.h"
#include "output/common/phrase.h"

#define SCHEMA_VERSION	1

void json_put_string(FILE *out, const char *text)
{
	putc_unlocked('"', out);
	while (*text) {
		u32 byte = (u8)*text, code = byte;
		int len = byte < 0x80 ? 1 : text_char(text, &code);

		if (!len)
			fprintf(out, "\\\\x%02x", byte);
		else if (byte == '"' || byte == '\\')
			fprintf(out, "\\%c", (char)byte);
		else if (text_is_control(code))
			fprintf(out, "\\u%04x", code);
		else
			for (int i = 0; i < len; i++)
				putc_unlocked(text[i], out);
		text += len ?: 1;
	}
	putc_unlocked('"', out);
}

static void put_cell(FILE *out, const struct cell *cell)
{
	/* A placeholder fence has an id that gpuline invented, which a script cannot look up. */
	if (cell->type == CELL_UNKNOWN ||
	    (cell->type == CELL_FENCE && cell->fence.context & FENCE_UNNAMED)) {
		fputs_unlocked("null", out);
	} else if (cell->type == CELL_TEXT) {
		json_put_string(out, cell->text);
	} else if (cell->type == CELL_FENCE || cell->type == CELL_ID) {
		json_put_string(out, cell_exact_text(cell).text);
	} else if (cell->type == CELL_LIST) {
		putc_unlocked('[', out);
		for (u32 i = 0; i < cell->list.count; i++) {
			fputs_unlocked(i ? "," : "", out);
			put_cell(out, &cell->list.items[i]);
		}
		putc_unlocked(']', out);
	} else {
		fputs_unlocked(cell_exact_text(cell).text, out);
	}
}

/* Keys are string literals, so they need no escaping. */
static void put_key(FILE *out, const char *key)
{
	fprintf(out, ",\n\"%s\":", key);
}

void json_begin(FILE *out, const char *command)
{
	fprintf(out, "{\"schema\":\"gpuline.%s/%d\"", command, SCHEMA_VERSION);
}

static void put_row(FILE *out, const struct table *table, u32 row)
{
	struct cell cells[TABLE_MAX_COLUMNS];
	const char *separator = "\"";

	table_get_row(table, row, cells);
	putc_unlocked('{', out);
	for (u32 i = 0; i < table->column_count; i++) {
		if (!table->columns[i].key)
			continue;
		fputs_unlocked(separator, out);
		fputs_unlocked(table->columns[i].key, out);
		fputs_unlocked("\":", out);
		if (cells[i].type == CELL_OBJECT) {
			struct table object = *cells[i].object;

			object.context = table->context;
			put_row(out, &object, row);
		} else {
			put_cell(out, &cells[i]);
		}
		separator = ",\"";
	}
	putc_unlocked('}', out);
}

void json_put_cell(FILE *out, const char *key, struct cell cell)
{
	put_key(out, key);
	put_cell(out, &cell);
}

void json_put_row(FILE *out, const char *key, const struct table *table)
{
	put_key(out, key);
	if (table->rows)
		put_row(out, table, 0);
	else
		fputs("null", out);
}

void json_put_table(FILE *out, const char *key, const struct table *table)
{
	put_key(out, key);
	putc('[', out);
	for (u32 row = 0; row < table->rows; row++) {
		fputs(row ? ",\n" : "\n", out);
		put_row(out, table, row);
	}
	putc(']', out);
}

void json_end(FILE *out, const struct diag *diag)
{
	put_key(out, "warnings");
	putc('[', out);
	for (u32 i = 0; i < diag->warnings.len; i++) {
		fputs(i ? ",\n" : "\n", out);
		json_put_string(out, diag->warnings.at[i]);
	}
	fputs("]}\n", out);
}
