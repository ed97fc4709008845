// SPDX-License-Identifier: GPL-2.0
#include <endian.h>

#include "output/common/table.h"
#include "output/common/phrase.h"

#define SCHEMA_VERSION	1

#define put_literal(at, text)	((char *)memcpy(at, text, sizeof(text) - 1) + sizeof(text) - 1)

/*
 * This is many times as fast as sprintf(). Eight digits are split into fours, twos and ones side by
 * side in one word, with the first in its lowest byte. It may write 7 bytes past their end.
 */
static char *put_decimal(char *at, u64 value)
{
	u64 above = value / 100000000, word = value % 100000000, high;
	u32 zeros;

	if (above)
		at = put_decimal(at, above);
	word = word / 10000 | word % 10000 << 32;
	high = word * 10486 >> 20 & 0x0000007f0000007f;		/* each divided by 100 */
	word = high | (word - 100 * high) << 16;
	high = word * 103 >> 10 & 0x000f000f000f000f;		/* each divided by 10 */
	word = high | (word - 10 * high) << 8;
	zeros = above ? 0 : __builtin_ctzll(word | 1ULL << 56) / 8;
	word = htole64((word | 0x3030303030303030) >> 8 * zeros);
	return (char *)memcpy(at, &word, 8) + 8 - zeros;
}

char *cell_put_exact(char *at, const struct cell *cell)
{
	switch (cell->type) {
	case CELL_UNKNOWN:
		return at;
	case CELL_FENCE:
		if (cell->fence.context & FENCE_UNNAMED)
			return stpcpy(at, fence_text(cell->fence).text);
		at = put_decimal(at, cell->fence.context);
		*at = ':';
		return put_decimal(at + 1, cell->fence.seqno);
	case CELL_UINT:
		return put_decimal(at, cell->unsigned_number);
	case CELL_ID:
		return at + sprintf(at, "0x%" PRIx64, cell->unsigned_number);
	case CELL_SHARE:
	case CELL_RATE:
		return at + sprintf(at, "%.6g", cell->share);
	case CELL_BOOL:
		return stpcpy(at, cell->number ? "true" : "false");
	default:
		*at = '-';
		return cell->number < 0 ? put_decimal(at + 1, -cell->unsigned_number) :
					  put_decimal(at, cell->unsigned_number);
	}
}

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

void json_put_step(struct table *table, u32 row)
{
	if (row == NONE) {
		put_key(table->out, table->key);
		members_prepare(table->members, &table->row);
		table->json.out = table->out;
		table->at = stpcpy(table->json.bytes,
				   !table->single ? "[" : table->rows ? "" : "null");
	} else {
		table->at = stpcpy(table->at, table->single ? "" : row ? ",\n" : "\n");
		table->at = put_row(&table->json, table->at, &table->row, table->members);
	}
	if (row + 1 == table->rows)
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
