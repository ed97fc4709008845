// SPDX-License-Identifier: GPL-2.0
#include "output/common/table.h"
#include "output/common/phrase.h"

#define SCHEMA_VERSION	1

#define put_literal(at, text)	((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

/* Each function takes the end of the text in @buffer, and returns its new end. */
static char *flush(struct json_buffer *buffer, char *at)
{
	fwrite(buffer->bytes, 1, at - buffer->bytes, buffer->out);
	return buffer->bytes;
}

static char *make_room(struct json_buffer *buffer, char *at)
{
	return at < buffer->bytes + JSON_BUFFER_SIZE ? at : flush(buffer, at);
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

/* If @row has keys in place of columns, this also counts them. */
static void members_prepare(struct json_member *members, struct table_row *row)
{
	const char *rest = row->keys;
	char before = '{';
	u32 i;

	for (i = 0; rest ? *rest : i < row->count; i++) {
		const char *key = rest ?: row->columns[i].key;
		int len = min((int)strcspn(key ?: "", " "), 40);
		char *text = members[i].text;

		members[i].len = key ? sprintf(text, "%c\"%.*s\":", before, len, key) : 0;
		before = key ? ',' : before;
		rest = rest ? rest + len + !!rest[len] : NULL;
	}
	row->count = i;
}

static char *put_row(struct json_buffer *buffer, char *at, const struct table_row *row,
		     const struct json_member *members)
{
	const struct cell *cells = row->cells;

	for (u32 i = 0, count = row->count; i < count; i++) {
		if (!members[i].len)
			continue;
		/* Copying a fixed size is faster, and the value overwrites the excess. */
		at = memcpy(make_room(buffer, at), members[i].text, sizeof(members[i].text));
		at += members[i].len;
		if (cells[i].type == CELL_OBJECT) {
			struct json_member inner[TABLE_MAX_COLUMNS];

			members_prepare(inner, cells[i].object);
			at = put_row(buffer, at, cells[i].object, inner);
		} else {
			at = cells[i].type ? put_cell(buffer, at, &cells[i]) :
					     put_literal(at, "null");
		}
	}
	return put_literal(at, "}");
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

void json_begin_table(struct table *table)
{
	put_key(table->out, table->key);
	members_prepare(table->members, &table->row);
	table->json.out = table->out;
	table->at = stpcpy(table->json.bytes, !table->single ? "[" : table->rows ? "" : "null");
}

void json_put_row(struct table *table, u32 row)
{
	if (!table->single)
		table->at = row ? put_literal(table->at, ",\n") : put_literal(table->at, "\n");
	table->at = put_row(&table->json, table->at, &table->row, table->members);
}

void json_end_table(struct table *table)
{
	flush(&table->json, stpcpy(table->at, table->single ? "" : "]"));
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
