// SPDX-License-Identifier: GPL-2.0
/* Reads the header of a trace.dat, and the layout of version 6. */
#include <errno.h>
#include <stdio.h>

#include "input/binary/dat.h"

/* Reads the word "flyrecord", and the index of each CPU's pages that follows it. */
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

static void dat_read_v6_options(struct dat *dat, struct cursor *cursor)
{
	u16 id;

	if (!span_starts(cursor->rest, "options  "))
		return;
	cursor_string(cursor);
	while ((id = cursor_number(cursor, sizeof(u16))) != DAT_DONE)
		vec_push(&dat->options,
			 (struct dat_option){ id, cursor_block(cursor, sizeof(u32)) });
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
	dat_read_part(dat, DAT_HEADER_INFO, cursor);
	dat_read_part(dat, DAT_FTRACE_EVENTS, cursor);
	dat_read_part(dat, DAT_EVENT_FORMATS, cursor);
	if (cursor->failed)
		return dat_fail_cut(dat, "event formats");

	dat->kallsyms.data = cursor->rest;
	cursor_block(cursor, sizeof(u32));
	dat->printk.data = cursor->rest;
	cursor_block(cursor, sizeof(u32));
	dat_read_part(dat, DAT_CMDLINES, cursor);
	dat->cpus = cursor_number(cursor, sizeof(u32));
	dat_read_v6_options(dat, cursor);
	if (cursor->failed)
		return dat_fail_cut(dat, "symbols, task names or options");

	if (dat->cpus > LIMIT_CPUS)
		return pages_refuse(dat->pages, "CPUs", LIMIT_CPUS);
	if (span_starts(cursor->rest, "latency  "))
		return source_error(dat->source, -EINVAL,
				    "holds a latency tracer's text, not events; record with 'gpuline record'");
	return dat_read_v6_buffers(dat, cursor);
}

struct span dat_text(struct dat *dat, const struct dat_section *section, void **owned)
{
	struct cursor cursor = { .swap = dat->swap };

	if (dat_unpack(dat, section, &cursor.rest, owned))
		return (struct span){};
	return cursor_block(&cursor, sizeof(u32));
}

static struct span dat_load_symbols(void *dat, void **owned)
{
	return dat_text(dat, &((struct dat *)dat)->kallsyms, owned);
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
		source_damage(dat->source,
			      "it is cut short or damaged: the events of %u of its %u CPU buffers end early or are missing",
			      cut, dat->pages->cpu_buffers.len);
	else
		source_damage(dat->source,
			      "it is cut short or damaged: its index of CPU buffers is gone, and some of them may be too");
}

int dat_open(struct dat *dat, struct pages *pages, struct span file)
{
	struct cursor cursor = { file };
	struct span version;
	int err;

	*dat = (struct dat){ .pages = pages, .source = pages->source, .file = file };
	meta_init(&dat->meta, dat->source->names);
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
		return source_error(dat->source, -EINVAL,
				    "is a trace.dat of version '%.*s', and gpuline reads 6 and 7; use 'trace-cmd convert --file-version 7'",
				    (int)min(version.len, (size_t)8), version.at);

	snprintf(dat->format, sizeof(dat->format), "trace.dat v%c", version.at[0]);
	dat->source->info.format = dat->format;
	pages->decoder->symbols.load = dat_load_symbols;
	pages->decoder->symbols.context = dat;
	err = span_is(version, "6") ? dat_read_v6(dat, &cursor) : dat_read_v7(dat, &cursor);
	if (err)
		return err;
	if (dat->cut && !pages->cpu_buffers.len)
		return dat_fail_cut(dat, "index");
	if (dat->cut)
		dat_warn_cut(dat);
	dat_apply_options(dat);
	return 0;
}

void dat_close(struct dat *dat)
{
	vec_for_each(owned, &dat->owned)
		free(*owned);
	vec_free(&dat->owned);
	vec_free(&dat->options);
	vec_free(&dat->formats);
	meta_free(&dat->meta);
}
