// SPDX-License-Identifier: GPL-2.0
/* Reads the header and the options of a trace.dat, and the layout of version 6. */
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
	for (u32 cpu = 0; !err && cpu < dat->cpus && !cursor->failed; cpu++)
		err = dat_add_cpu(dat, buffer, cpu, cursor, false);
	dat->pages->buffers.at[buffer].cut = cursor->failed;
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

struct span dat_text(struct dat *dat, const struct dat_section *section)
{
	struct cursor cursor;

	dat_unpack(dat, section, &cursor);
	return cursor_block(&cursor, sizeof(u32));
}

static struct span dat_load_symbols(void *dat, void **owned)
{
	return dat_text(dat, &((struct dat *)dat)->kallsyms);
}

/* @text is "Linux HOST RELEASE MACHINE". */
static void apply_uname(struct dat *dat, struct span text)
{
	struct trace_info *info = &dat->source->info;
	struct span host;

	span_split(&text, ' ');
	host = span_split(&text, ' ');
	if (!span_is(host, "(none)"))
		info->host = source_name(dat->source, host);
	info->kernel = source_name(dat->source, span_split(&text, ' '));
}

/* The statistics of an instance's CPUs follow a line with its name. */
static void apply_stats(struct dat *dat, struct span text, u32 *buffer)
{
	struct pages *pages = dat->pages;
	u64 cpu;
	u32 index;

	text = span_trim(text);
	if (span_eat(&text, "Buffer: ")) {
		*buffer = pages_find_buffer(pages,
					    source_name(dat->source, span_split(&text, '\n')));
		text = span_trim(text);
	}
	if (!span_eat(&text, "CPU: ") || !span_eat_u64(&text, &cpu))
		return;
	index = map_get(&pages->cpu_buffer_map, *buffer, cpu);
	if (index != NONE)
		pages_add_stats(pages, &pages->cpu_buffers.at[index], text);
}

static void apply_tsc(struct dat *dat, struct span data)
{
	struct cursor cursor = { data, dat->swap };
	u32 mult = cursor_number(&cursor, sizeof(u32)), shift = cursor_number(&cursor, sizeof(u32));

	if (cursor.failed || !mult || shift > 32)
		return;
	dat->pages->clock.mult = mult;
	dat->pages->clock.shift = shift;
	dat->source->info.clock = source_name(dat->source, span_of("tsc2nsec"));
}

/* trace-cmd stores --date in hexadecimal microseconds, and --ts-offset in nanoseconds. */
static void apply_offset(struct dat *dat, struct span text, u64 unit)
{
	u64 offset;

	if ((span_starts(text, "0x") || !span_eat_s64(&text, (s64 *)&offset)) &&
	    !span_eat_hex(&text, &offset))
		return;
	dat->pages->clock.offset = (u64)dat->pages->clock.offset + unit * offset;
	dat->pages->clock.mult = dat->pages->clock.mult ?: 1;
}

/* Call this after every buffer has been added. */
static void dat_apply_options(struct dat *dat)
{
	u32 buffer = pages_find_buffer(dat->pages, NAME_UNKNOWN);
	bool converted, is_ours = false;

	vec_for_each(option, &dat->options)
		if (option->id == DAT_TSC2NSEC)
			apply_tsc(dat, option->data);
	converted = dat->pages->clock.mult;

	vec_for_each(option, &dat->options) {
		struct span rest = option->data, text = span_split(&rest, '\0');

		if (option->id == DAT_UNAME)
			apply_uname(dat, text);
		else if (option->id == DAT_CPUSTAT)
			apply_stats(dat, text, &buffer);
		else if (option->id == DAT_DATE || option->id == DAT_OFFSET)
			apply_offset(dat, text, option->id == DAT_DATE ? NSEC_PER_USEC : 1);
		else if (option->id == DAT_BUFFER_CLOCK && !converted)
			source_set_clock(dat->source, text);
		else if (option->id == DAT_GPUVIS_TGIDS ||
			 (option->id == DAT_CPUCOUNT && option->data.len > sizeof(u64)))
			dat_read_tasks(dat, text, true);
		else if (option->id == META_OPTION)
			meta_parse(&dat->meta, option->data.at, option->data.len,
				   dat->source->diag);
		is_ours |= option->id == META_OPTION;
	}
	/* The top-level buffer's clock comes last, because that buffer may be unused. */
	vec_for_each(option, &dat->options)
		if (option->id == DAT_TRACECLOCK && dat->source->info.clock == NAME_UNKNOWN)
			source_set_clock(dat->source, option->data);
	if (is_ours)
		recording_apply(dat->pages, &dat->meta);
}

static int dat_check_cut(struct dat *dat)
{
	u32 cut = 0, count = dat->pages->cpu_buffers.len;
	bool index_cut = false;

	vec_for_each(cb, &dat->pages->cpu_buffers)
		cut += cb->cut;
	vec_for_each(buffer, &dat->pages->buffers)
		index_cut |= buffer->cut;
	if (index_cut && !count)
		return dat_fail_cut(dat, "index");
	if (index_cut)
		source_damage(dat->source,
			      "it is cut short or damaged: its index of CPU buffers is gone, and some of them may be too");
	else if (cut)
		source_damage(dat->source,
			      "it is cut short or damaged: the events of %u of its %u CPU buffers end early or are missing",
			      cut, count);
	return 0;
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
	err = err ?: dat_check_cut(dat);
	if (!err)
		dat_apply_options(dat);
	return err;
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
