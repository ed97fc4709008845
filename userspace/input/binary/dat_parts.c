// SPDX-License-Identifier: GPL-2.0
#include <errno.h>

#include "input/binary/dat.h"
#include "util/units.h"

/* A chunk begins with its stored size and its decompressed size. */
#define CHUNK_HEADER	(2 * sizeof(u32))

struct cursor dat_cursor(const struct dat *dat, u64 offset)
{
	struct cursor cursor = { dat->file, dat->swap };

	cursor_take(&cursor, offset);
	return cursor;
}

int dat_fail_cut(const struct dat *dat, const char *where)
{
	return source_error(dat->source, -EINVAL,
			    "is cut short or damaged in its %s, before any event; get a whole copy",
			    where);
}

static void dat_read_formats(struct dat *dat, struct cursor *cursor, struct span system)
{
	for (u32 count = cursor_number(cursor, sizeof(u32)); count--;) {
		struct span text = cursor_block(cursor, sizeof(u64));

		if (cursor->failed)
			break;
		formats_add(&dat->pages->formats, system, text);
		vec_push(&dat->formats, (struct dat_format){ system, text });
	}
}

void dat_read_tasks(struct dat *dat, struct span text, bool has_tgids)
{
	struct decoder *decoder = dat->pages->decoder;

	while (text.len) {
		struct span line = span_split(&text, '\n');
		u64 pid, tgid;

		if (!span_eat_u64(&line, &pid) || pid > INT32_MAX || !span_eat(&line, " "))
			continue;
		if (has_tgids && span_eat_u64(&line, &tgid) && tgid <= INT32_MAX)
			decoder_task(decoder, pid, tgid, NAME_UNKNOWN);
		if (!has_tgids && !span_is(line, "<...>") && !decoder_find_task(decoder, pid))
			decoder_task(decoder, pid, PID_UNKNOWN, source_name(dat->source, line));
	}
}

void dat_read_part(struct dat *dat, u16 id, struct cursor *cursor)
{
	switch (id) {
	case DAT_HEADER_INFO:
		dat->header = cursor->rest;
		cursor->failed |= !span_is(cursor_string(cursor), "header_page");
		formats_set_header(&dat->pages->formats, cursor_block(cursor, sizeof(u64)));
		cursor_string(cursor);
		cursor_block(cursor, sizeof(u64));
		dat->header.len -= cursor->rest.len;
		break;
	case DAT_FTRACE_EVENTS:
		dat_read_formats(dat, cursor, span_of("ftrace"));
		break;
	case DAT_EVENT_FORMATS:
		for (u32 count = cursor_number(cursor, sizeof(u32)); count-- && !cursor->failed;)
			dat_read_formats(dat, cursor, cursor_string(cursor));
		break;
	case DAT_CMDLINES:
		dat_read_tasks(dat, cursor_block(cursor, sizeof(u64)), false);
		break;
	}
}

static int dat_claim_unpacked(struct dat *dat, u64 size)
{
	dat->unpacked += size;
	if (within_ratio(dat->file.len, dat->unpacked))
		return 0;
	return source_error(dat->source, -EFBIG,
			    "claims to grow to more than %d times its size, which is the limit; it is probably damaged",
			    LIMIT_RATIO);
}

int dat_unpack(struct dat *dat, const struct dat_section *section, struct cursor *data)
{
	struct cursor cursor = { section->data, dat->swap };
	u32 packed, size;
	char *copy;
	int err;

	*data = cursor_on(&cursor, section->compressed ? (struct span){} : section->data);
	if (!section->compressed)
		return 0;
	packed = cursor_number(&cursor, sizeof(u32));
	size = cursor_number(&cursor, sizeof(u32));
	if (!size || packed > cursor.rest.len || dat->pages->codec == CODEC_NONE)
		return 0;
	if (size > LIMIT_SECTION)
		return source_error(dat->source, -EFBIG,
				    "claims a section of more than %s, which is the limit; it is probably damaged",
				    units_size(LIMIT_SECTION).text);
	err = dat_claim_unpacked(dat, size);
	if (err)
		return err;

	copy = xmalloc(size);
	vec_push(&dat->owned, copy);
	if (unpack_block(dat->pages->codec, cursor_take(&cursor, packed), copy, size))
		data->rest = (struct span){ copy, size };
	return 0;
}

static int dat_add_chunk(struct dat *dat, struct cpu_buffer *cb, struct span chunk, u32 size)
{
	if (size > LIMIT_CHUNK || size / LIMIT_CHUNK_RATIO > chunk.len)
		size = 0;
	source_release(dat->source, span_end(chunk), chunk.len + CHUNK_HEADER);
	cpu_buffer_add(cb, size ? chunk : (struct span){}, size);
	return dat_claim_unpacked(dat, size);
}

int dat_add_chunks(struct dat *dat, struct cpu_buffer *cb, struct cursor *cursor)
{
	u32 count = cursor_number(cursor, sizeof(u32));
	int err = 0;

	while (!err && count-- && !cursor->failed) {
		u32 packed = cursor_number(cursor, sizeof(u32));
		u32 size = cursor_number(cursor, sizeof(u32));
		struct span chunk = cursor_take(cursor, packed);

		cursor->failed |= !packed;
		if (!cursor->failed)
			err = dat_add_chunk(dat, cb, chunk, size);
	}
	cb->cut |= cursor->failed;
	return err;
}

/*
 * Adds all the zstd chunks of one CPU. Each begins with a magic number, by which the next one is
 * found if a length is damaged.
 */
static int dat_add_zstd_chunks(struct dat *dat, struct cpu_buffer *cb, struct cursor cursor)
{
	int err = 0;

	cursor_number(&cursor, sizeof(u32));
	while (!err && cursor.rest.len > CHUNK_HEADER) {
		u32 packed = cursor_number(&cursor, sizeof(u32));
		u32 size = cursor_number(&cursor, sizeof(u32));
		struct span body = cursor.rest, chunk = cursor_take(&cursor, packed);
		struct cursor ahead = cursor;
		const char *next;

		cursor_take(&ahead, CHUNK_HEADER);
		if (chunk.len != packed || !span_starts(chunk, ZSTD_MAGIC))
			size = 0;
		err = dat_add_chunk(dat, cb, chunk, size);
		if (size && (!ahead.rest.len || span_starts(ahead.rest, ZSTD_MAGIC)))
			continue;

		span_skip(&body, 1);
		next = span_find(body, ZSTD_MAGIC);
		cursor.rest = span_between(next ? next - CHUNK_HEADER : span_end(body),
					   span_end(body));
		if (size)
			cpu_buffer_add(cb, (struct span){}, 0);
	}
	return err;
}

int dat_add_cpu(struct dat *dat, u32 buffer, u32 cpu, struct cursor *index, bool compressed)
{
	struct cursor cursor = dat_cursor(dat, cursor_number(index, sizeof(u64)));
	u64 size = cursor_number(index, sizeof(u64));
	struct cpu_buffer *cb;
	struct span data;
	int err;

	if (!size || index->failed)
		return 0;
	err = pages_cpu_buffer(dat->pages, buffer, cpu, &cb);
	if (err)
		return err;

	/* The size of compressed data may leave out the count of chunks. */
	data = cursor_take(&cursor, compressed ? min(size, UINT64_MAX - 4) + 4 : size);
	dat->claimed += data.len;
	if (dat->claimed / 2 > dat->file.len)
		return source_error(dat->source, -EINVAL,
				    "claims the same data for several CPUs; it is damaged");
	if (compressed && !cursor.failed && dat->pages->codec == CODEC_ZSTD)
		return dat_add_zstd_chunks(dat, cb, cursor_on(&cursor, data));
	if (compressed)
		return dat_add_chunks(dat, cb, &(struct cursor){ data, dat->swap });
	cb->cut |= cursor.failed;
	if (data.len)
		cpu_buffer_add(cb, data, 0);
	return 0;
}
