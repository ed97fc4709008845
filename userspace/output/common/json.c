// SPDX-License-Identifier: GPL-2.0
#include "output/common/table.h"
#include "output/common/phrase.h"

#define SCHEMA_VERSION	1

/* Values are formatted in a buffer, because a table can have millions of rows. */
#define BUFFER_SIZE	32768
/* There is always room for this many bytes: a key, and a number or one character of a string. */
#define ROOM		128

/* Each function takes the end of the text in @bytes, and returns its new end. */
struct json_buffer {
	FILE *out;
	char bytes[BUFFER_SIZE + ROOM];
};

/* What comes before a value in a row, such as ,"key": */
struct member {
	char text[48];
	u32 len;		/* 0 if the column has no key */
};

#define put_literal(at, text)	((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

static char *flush(struct json_buffer *buffer, char *at)
{
	fwrite(buffer->bytes, 1, at - buffer->bytes, buffer->out);
	return buffer->bytes;
}

static char *make_room(struct json_buffer *buffer, char *at)
{
	return at < buffer->bytes + BUFFER_SIZE ? at : flush(buffer, at);
}

static char *put_string(struct json_buffer *buffer, char *at, const char *text)
{
	*at++ = '"';
	for (u8 byte; (byte = *text); at = make_room(buffer, at)) {
		u32 code;
		int len;

		if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
			*at++ = *text++;
			continue;
		}
		len = text_char(text, &code);
		if (!len)
			at += sprintf(at, "\\\\x%02x", byte);
		else if (text_is_control(code))
			at += sprintf(at, "\\u%04x", code);
		else
			at += sprintf(at, len == 1 ? "\\%.*s" : "%.*s", len, text);
		text += len ?: 1;
	}
	return put_literal(at, "\"");
}

static char *put_cell(struct json_buffer *buffer, char *at, const struct cell *cell)
{
	switch (cell->type) {
	case CELL_TEXT:
		return put_string(buffer, at, cell->text);
	case CELL_UNKNOWN:
		return put_literal(at, "null");
	case CELL_FENCE:
	case CELL_ID:
		/* gpuline invented the id of a placeholder fence, so a script cannot look it up. */
		if (cell->type == CELL_FENCE && cell->fence.context & FENCE_UNNAMED)
			return put_literal(at, "null");
		return put_literal(cell_put_exact(put_literal(at, "\""), cell), "\"");
	case CELL_LIST:
		*at++ = '[';
		for (u32 i = 0; i < cell->list.count; i++) {
			at = make_room(buffer, i ? put_literal(at, ",") : at);
			at = put_cell(buffer, at, &cell->list.items[i]);
		}
		return put_literal(at, "]");
	default:
		return cell_put_exact(at, cell);
	}
}

static void members_prepare(struct member *members, const struct table *table)
{
	char before = '{';

	for (u32 i = 0; i < table->column_count; i++) {
		const char *key = table->columns[i].key;

		members[i].len = key ? sprintf(members[i].text, "%c\"%.40s\":", before, key) : 0;
		before = key ? ',' : before;
	}
}

static char *put_row(struct json_buffer *buffer, char *at, const struct table *table,
		     const struct member *members, u32 row)
{
	struct cell cells[TABLE_MAX_COLUMNS];

	table_get_row(table, row, cells);
	for (u32 i = 0, count = table->column_count; i < count; i++) {
		if (!members[i].len)
			continue;
		/* Copying a fixed size is faster, and the value overwrites the excess. */
		at = memcpy(make_room(buffer, at), members[i].text, sizeof(members[i].text));
		at += members[i].len;
		if (cells[i].type == CELL_OBJECT) {
			struct member inner[TABLE_MAX_COLUMNS];

			members_prepare(inner, cells[i].object);
			at = put_row(buffer, at, cells[i].object, inner, 0);
		} else {
			at = cells[i].type ? put_cell(buffer, at, &cells[i]) :
					     put_literal(at, "null");
		}
	}
	return put_literal(at, "}");
}

/* Writes @count rows, each after @separator. The first goes without the comma in that. */
static void put_rows(FILE *out, const struct table *table, u32 count, const char *separator)
{
	struct member members[TABLE_MAX_COLUMNS];
	struct json_buffer buffer;
	char *at = buffer.bytes;

	buffer.out = out;
	members_prepare(members, table);
	for (u32 row = 0; row < count; row++)
		at = put_row(&buffer, stpcpy(at, separator + !row), table, members, row);
	flush(&buffer, at);
}

void json_put_value(FILE *out, struct cell cell)
{
	struct json_buffer buffer;

	buffer.out = out;
	flush(&buffer, put_cell(&buffer, buffer.bytes, &cell));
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

void json_put_cell(FILE *out, const char *key, struct cell cell)
{
	put_key(out, key);
	json_put_value(out, cell);
}

void json_put_row(FILE *out, const char *key, const struct table *table)
{
	put_key(out, key);
	if (table->rows)
		put_rows(out, table, 1, ",");
	else
		fputs("null", out);
}

void json_put_table(FILE *out, const char *key, const struct table *table)
{
	put_key(out, key);
	putc('[', out);
	put_rows(out, table, table->rows, ",\n");
	putc(']', out);
}

void json_end(FILE *out, const struct diag *diag)
{
	put_key(out, "warnings");
	putc('[', out);
	for (u32 i = 0; i < diag->warnings.len; i++) {
		fputs(i ? ",\n" : "\n", out);
		json_put_value(out, cell_text(diag->warnings.at[i]));
	}
	fputs("]}\n", out);
}
