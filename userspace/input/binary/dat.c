// SPDX-License-Identifier: GPL-2.0
/* What both versions of trace.dat share, and version 6. */
#include <errno.h>
#include <stdio.h>

#include "input/binary/dat.h"
#include "util/units.h"

/* Its size as it is stored, and once decompressed. */
#define CHUNK_HEADER	(2 * sizeof(u32))

struct cursor dat_cursor(const struct dat *dat, u64 offset)
{
	struct cursor cursor = { dat->file, dat->swap };

	cursor_take(&cursor, offset);
	return cursor;
}

int dat_fail_cut(const struct dat *dat, const char *where)
{
	return diag_error(dat->decoder->config.diag, -EINVAL,
			  "%s is cut short or damaged in its %s, before any event; get a whole copy",
			  dat->decoder->path, where);
}

static int dat_read_formats(struct dat *dat, struct cursor *cursor, struct span system)
{
	u32 count = cursor_number(cursor, sizeof(u32));
	int err = 0;

	while (!err && count--) {
		struct span text = cursor_block(cursor, sizeof(u64));

		if (cursor->failed)
			break;
		err = formats_add(&dat->pages->formats, system, text);
	}
	return err;
}

int dat_read_part(struct dat *dat, enum dat_id id, struct cursor *cursor)
{
	int err = 0;

	switch (id) {
	case DAT_HEADER_INFO:
		cursor->failed |= !span_is(cursor_string(cursor), "header_page");
		formats_set_header(&dat->pages->formats, cursor_block(cursor, sizeof(u64)));
		cursor_string(cursor);
		cursor_block(cursor, sizeof(u64));
		return 0;
	case DAT_FTRACE_EVENTS:
		return dat_read_formats(dat, cursor, span_of("ftrace"));
	case DAT_EVENT_FORMATS:
		for (u32 count = cursor_number(cursor, sizeof(u32)); count--;) {
			err = dat_read_formats(dat, cursor, cursor_string(cursor));
			if (err || cursor->failed)
				break;
		}
		return err;
	case DAT_CMDLINES:
		return pages_add_cmdlines(dat->pages, cursor_block(cursor, sizeof(u64)));
	default:
		return 0;
	}
}

int dat_add_option(struct dat *dat, u16 id, struct span data)
{
	struct dat_option *option = vec_add(&dat->options);

	if (!option)
		return -ENOMEM;
	*option = (struct dat_option){ id, data };
	return 0;
}

static int dat_claim_unpacked(struct dat *dat, u64 size)
{
	dat->unpacked += size;
	if (within_ratio(dat->file.len, dat->unpacked))
		return 0;
	return diag_error(dat->decoder->config.diag, -EFBIG,
			  "%s claims to grow to more than %d times its size, which is the limit; it is probably damaged",
			  dat->decoder->path, LIMIT_RATIO);
}

int dat_unpack(struct dat *dat, const struct dat_section *section, struct span *data, void **owned)
{
	struct cursor cursor = { section->data, dat->swap };
	struct inflater *inflater;
	u32 packed, size;
	int err;

	*owned = NULL;
	*data = section->compressed ? (struct span){} : section->data;
	if (!section->compressed)
		return 0;
	packed = cursor_number(&cursor, sizeof(u32));
	size = cursor_number(&cursor, sizeof(u32));
	if (!size || packed > cursor.rest.len || dat->pages->codec == CODEC_NONE)
		return 0;
	if (size > LIMIT_SECTION)
		return diag_error(dat->decoder->config.diag, -EFBIG,
				  "%s claims a section of more than %s, which is the limit; it is probably damaged",
				  dat->decoder->path, units_size(LIMIT_SECTION).text);
	err = dat_claim_unpacked(dat, size);
	if (err)
		return err;

	inflater = inflater_new(dat->pages->codec);
	if (!inflater)
		return -ENOMEM;
	err = inflater_section(inflater, cursor_take(&cursor, packed), size, owned);
	inflater_free(inflater);
	if (*owned)
		*data = (struct span){ *owned, size };
	return err;
}

static int dat_add_chunk(struct dat *dat, struct cpu_buffer *cb, struct span chunk, u32 size)
{
	if (!size || size > LIMIT_CHUNK || size / LIMIT_CHUNK_RATIO > chunk.len)
		return cpu_buffer_add(cb, (struct span){}, 0);
	return dat_claim_unpacked(dat, size) ?: cpu_buffer_add(cb, chunk, size);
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
	dat->cut |= cursor->failed;
	return err;
}

/*
 * The same, for all of one CPU's zstd data. Each chunk begins with a magic number, by which the
 * next is found if a length is damaged.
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
		if (!err && size)
			err = cpu_buffer_add(cb, (struct span){}, 0);
	}
	return err;
}

int dat_add_cpu(struct dat *dat, u32 buffer, u32 cpu, u64 offset, u64 size, bool compressed)
{
	struct cursor cursor = dat_cursor(dat, offset);
	struct cpu_buffer *cb;
	struct span data;
	int err;

	if (!size)
		return 0;
	err = pages_cpu_buffer(dat->pages, buffer, cpu, &cb);
	if (err)
		return err;

	/* The size of compressed data may leave out the count of chunks. */
	data = cursor_take(&cursor, compressed ? min(size, UINT64_MAX - 4) + 4 : size);
	dat->claimed += data.len;
	if (dat->claimed / 2 > dat->file.len)
		return diag_error(dat->decoder->config.diag, -EINVAL,
				  "%s claims the same data for several CPUs; it is damaged",
				  dat->decoder->path);
	if (compressed && !cursor.failed && dat->pages->codec == CODEC_ZSTD)
		return dat_add_zstd_chunks(dat, cb, cursor_on(&cursor, data));
	if (compressed) {
		cursor = cursor_on(&cursor, data);
		return dat_add_chunks(dat, cb, &cursor);
	}
	cb->cut |= cursor.failed;
	dat->cut |= cursor.failed;
	return data.len ? cpu_buffer_add(cb, data, 0) : 0;
}

/* "flyrecord", and where each CPU's pages are. */
static int dat_read_v6_buffer(struct dat *dat, struct span name, struct cursor *cursor)
{
	int buffer = pages_add_buffer(dat->pages, name, dat->page_size), err = 0;

	if (buffer < 0)
		return buffer;
	cursor->failed |= !span_is(cursor_string(cursor), "flyrecord");
	for (u32 cpu = 0; !err && cpu < dat->cpus && !cursor->failed; cpu++) {
		u64 offset = cursor_number(cursor, sizeof(u64));
		u64 size = cursor_number(cursor, sizeof(u64));

		if (!cursor->failed)
			err = dat_add_cpu(dat, buffer, cpu, offset, size, false);
	}
	dat->pages->buffers.at[buffer].cut = cursor->failed;
	dat->cut |= cursor->failed;
	return err;
}

static int dat_read_v6_options(struct dat *dat, struct cursor *cursor)
{
	int err = 0;

	if (!span_starts(cursor->rest, "options  "))
		return 0;
	cursor_string(cursor);
	while (!err) {
		u16 id = cursor_number(cursor, sizeof(u16));

		if (id == DAT_DONE)
			break;
		err = dat_add_option(dat, id, cursor_block(cursor, sizeof(u32)));
	}
	return err;
}

static int dat_read_v6_buffers(struct dat *dat, struct cursor *cursor)
{
	int err = dat_read_v6_buffer(dat, (struct span){}, cursor);

	vec_for_each(option, &dat->options) {
		struct cursor data = cursor_on(cursor, option->data), index;

		/* This version keeps the clock after the index. */
		if (option->id == DAT_TRACECLOCK && !option->data.len)
			option->data = cursor_block(cursor, sizeof(u64));
		if (option->id != DAT_BUFFER || err)
			continue;
		index = dat_cursor(dat, cursor_number(&data, sizeof(u64)));
		err = dat_read_v6_buffer(dat, cursor_string(&data), &index);
	}
	return err;
}

static int dat_read_v6(struct dat *dat, struct cursor *cursor)
{
	const char *kallsyms;
	int err;

	err = dat_read_part(dat, DAT_HEADER_INFO, cursor) ?:
	      dat_read_part(dat, DAT_FTRACE_EVENTS, cursor) ?:
	      dat_read_part(dat, DAT_EVENT_FORMATS, cursor);
	if (err || cursor->failed)
		return err ?: dat_fail_cut(dat, "event formats");

	kallsyms = cursor->rest.at;
	cursor_block(cursor, sizeof(u32));
	dat->kallsyms.data = span_between(kallsyms, cursor->rest.at);
	cursor_block(cursor, sizeof(u32));	/* the formats of trace_printk() */
	err = dat_read_part(dat, DAT_CMDLINES, cursor);
	dat->cpus = cursor_number(cursor, sizeof(u32));
	err = err ?: dat_read_v6_options(dat, cursor);
	if (err || cursor->failed)
		return err ?: dat_fail_cut(dat, "symbols, task names or options");

	if (dat->cpus > LIMIT_CPUS)
		return pages_refuse(dat->pages, "CPUs", LIMIT_CPUS);
	if (span_starts(cursor->rest, "latency  "))
		return diag_error(dat->decoder->config.diag, -EINVAL,
				  "%s holds a latency tracer's text, not events; record with 'gpuline record'",
				  dat->decoder->path);
	return dat_read_v6_buffers(dat, cursor);
}

static struct span dat_load_symbols(void *context, void **owned)
{
	struct dat *dat = context;
	struct cursor cursor = { .swap = dat->swap };

	if (dat_unpack(dat, &dat->kallsyms, &cursor.rest, owned))
		return (struct span){};
	return cursor_block(&cursor, sizeof(u32));
}

static void dat_warn_cut(struct dat *dat)
{
	u32 cut = 0;

	vec_for_each(cb, &dat->pages->cpu_buffers)
		cut += cb->cut;
	vec_for_each(buffer, &dat->pages->buffers)
		if (buffer->cut)
			cut = 0;
	if (cut)
		decoder_damage(dat->decoder,
			       "it is cut short or damaged: the events of %u of its %u CPU buffers end early or are missing",
			       cut, dat->pages->cpu_buffers.len);
	else
		decoder_damage(dat->decoder,
			       "it is cut short or damaged: its index of CPU buffers is gone, and some of them may be too");
}

int dat_open(struct dat *dat, struct pages *pages, struct span file)
{
	struct cursor cursor = { file };
	struct span version;
	int err;

	*dat = (struct dat){ .pages = pages, .decoder = pages->decoder, .file = file };
	cursor_take(&cursor, strlen(DAT_MAGIC));
	version = cursor_string(&cursor);
	dat->swap = !!cursor_number(&cursor, 1) != HOST_BIG_ENDIAN;
	cursor.swap = dat->swap;
	pages->formats.layout.swap = dat->swap;
	pages->formats.layout.long_size = cursor_number(&cursor, 1) == 4 ? 4 : 8;
	dat->page_size = cursor_number(&cursor, sizeof(u32));
	if (cursor.failed)
		return dat_fail_cut(dat, "header");
	if (!span_is(version, "6") && !span_is(version, "7"))
		return diag_error(dat->decoder->config.diag, -EINVAL,
				  "%s is a trace.dat of version '%.*s', and gpuline reads 6 and 7; use 'trace-cmd convert --file-version 7'",
				  dat->decoder->path, (int)min(version.len, (size_t)8), version.at);

	snprintf(dat->format, sizeof(dat->format), "trace.dat v%c", version.at[0]);
	dat->decoder->info.format = dat->format;
	dat->decoder->symbols.load = dat_load_symbols;
	dat->decoder->symbols.context = dat;
	err = span_is(version, "6") ? dat_read_v6(dat, &cursor) : dat_read_v7(dat, &cursor);
	if (err)
		return err;
	if (dat->cut && !pages->cpu_buffers.len)
		return dat_fail_cut(dat, "index");
	if (dat->cut)
		dat_warn_cut(dat);
	return dat_apply_options(dat);
}

void dat_close(struct dat *dat)
{
	vec_for_each(owned, &dat->owned)
		free(*owned);
	vec_free(&dat->owned);
	vec_free(&dat->options);
}
