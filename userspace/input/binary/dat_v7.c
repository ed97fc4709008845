// SPDX-License-Identifier: GPL-2.0
/*
 * Version 7 consists of sections, which a chain of options points to. trace-cmd writes the options
 * that index the pages last, so a truncated file is read by walking its sections instead.
 */
#include <errno.h>
#include <stdio.h>

#include "input/binary/dat.h"

#define SECTION_COMPRESSED	1
/* No writer makes nearly this many. The limit also ends a chain that loops. */
#define SECTIONS_MAX		1024

struct sections {
	struct dat_section by_id[DAT_IDS];
	VEC(struct dat_section) buffers;	/* in file order; @found until an index covers it */
	VEC(struct dat_section) options;	/* in file order */
	bool chain_complete;
};

static struct dat_section section_take(struct cursor *cursor)
{
	struct dat_section section = { .id = cursor_number(cursor, sizeof(u16)) };
	u16 flags = cursor_number(cursor, sizeof(u16));
	u64 size;

	cursor_number(cursor, sizeof(u32));	/* its description */
	size = cursor_number(cursor, sizeof(u64));
	section.found = !cursor->failed && flags <= SECTION_COMPRESSED;
	section.compressed = flags;
	/* The writer fills in the size last, so 0 means an unfinished section. */
	section.data = cursor_take(cursor, size ?: UINT64_MAX);
	section.cut = cursor->failed;
	return section;
}

static struct dat_section section_at(const struct dat *dat, u64 offset, enum dat_id id)
{
	struct cursor cursor = dat_cursor(dat, offset);
	struct dat_section section = section_take(&cursor);

	section.found &= section.id == id;
	return section;
}

static void sections_walk(struct sections *sections, struct cursor cursor)
{
	for (u32 i = 0; i < SECTIONS_MAX && cursor.rest.len; i++) {
		struct dat_section section = section_take(&cursor);

		if (!section.found)
			break;
		if (section.id == DAT_BUFFER)
			vec_push(&sections->buffers, section);
		else if (section.id == DAT_DONE)
			vec_push(&sections->options, section);
		else if (section.id < DAT_IDS)
			sections->by_id[section.id] = section;
	}
}

/* Sets @next to the offset of the next section of options, or UINT64_MAX if this one is cut. */
static int options_read(struct dat *dat, const struct dat_section *section, u64 *next)
{
	struct cursor cursor;
	int err = dat_unpack(dat, section, &cursor);

	*next = UINT64_MAX;
	while (!err) {
		u16 id = cursor_number(&cursor, sizeof(u16));
		struct cursor data = cursor_on(&cursor, cursor_block(&cursor, sizeof(u32)));

		if (cursor.failed)
			break;
		if (id == DAT_DONE) {
			if (data.rest.len >= sizeof(u64))
				*next = cursor_number(&data, sizeof(u64));
			break;
		}
		vec_push(&dat->options, (struct dat_option){ id, data.rest });
	}
	return err;
}

static int options_follow(struct dat *dat, struct sections *sections, u64 offset)
{
	u64 budget = dat->file.len;
	int err = 0;

	for (u32 i = 0; !err && offset && i < SECTIONS_MAX; i++) {
		struct dat_section section = section_at(dat, offset, DAT_DONE);

		if (!section.found || section.data.len > budget)
			break;
		budget -= section.data.len;
		err = options_read(dat, &section, &offset);
		sections->chain_complete = !offset;
	}
	if (err || sections->chain_complete)
		return err;

	dat->options.len = 0;
	vec_for_each(section, &sections->options)
		err = err ?: options_read(dat, section, &offset);
	return err;
}

static int buffer_read(struct dat *dat, struct sections *sections, struct cursor *option)
{
	struct dat_section section = section_at(dat, cursor_number(option, sizeof(u64)),
						DAT_BUFFER);
	struct span name = cursor_string(option), clock = cursor_string(option);
	u32 page_size = cursor_number(option, sizeof(u32));
	u32 count = cursor_number(option, sizeof(u32));
	u32 cpu_buffers = dat->pages->cpu_buffers.len;
	int buffer, err = 0;

	if (option->failed)
		return 0;
	if (count > LIMIT_CPUS)
		return pages_refuse(dat->pages, "CPUs", LIMIT_CPUS);
	buffer = pages_add_buffer(dat->pages, name, page_size);
	if (buffer < 0)
		return buffer;
	vec_for_each(walked, &sections->buffers)
		walked->found &= walked->data.at != section.data.at;

	while (!err && count-- && !option->failed)
		err = dat_add_cpu(dat, buffer, cursor_number(option, sizeof(u32)), option,
				  (section.compressed || !section.found) &&
				  dat->pages->codec != CODEC_NONE);
	dat->pages->buffers.at[buffer].cut = option->failed;
	if (!err && dat->pages->cpu_buffers.len > cpu_buffers)
		vec_push(&dat->options, (struct dat_option){ DAT_BUFFER_CLOCK, clock });
	return err;
}

static int options_find_sections(struct dat *dat, struct sections *sections)
{
	int err = 0;

	for (u32 i = 0; !err && i < dat->options.len; i++) {
		struct cursor data = { dat->options.at[i].data, dat->swap };
		u16 id = dat->options.at[i].id;
		struct dat_section section;

		if (id == DAT_BUFFER)
			err = buffer_read(dat, sections, &data);
		if (id < DAT_HEADER_INFO || id > DAT_CMDLINES)
			continue;
		section = section_at(dat, cursor_number(&data, sizeof(u64)), id);
		if (section.found)
			sections->by_id[id] = section;
	}
	return err;
}

/* Takes the plain pages of one CPU. The next begins where time goes back. */
static struct span take_pages(const struct dat *dat, struct cursor *cursor)
{
	const struct page_layout *layout = &dat->pages->formats.layout;
	const char *first = cursor->rest.at;
	u64 stamp;

	do {
		stamp = page_stamp(layout, cursor_take(cursor, dat->page_size).at);
	} while (cursor->rest.len >= page_header_size(layout) &&
		 page_stamp(layout, cursor->rest.at) >= stamp);
	return span_between(first, cursor->rest.at);
}

/*
 * A section of pages holds one CPU after another, each from a page boundary of the file. Without
 * the index they are numbered as they come, so a CPU that had no events shifts those after it.
 */
static int buffer_recover(struct dat *dat, const struct dat_section *section)
{
	int buffer = pages_add_buffer(dat->pages, (struct span){}, dat->page_size), err = 0;
	bool compressed = section->compressed && dat->pages->codec != CODEC_NONE;
	size_t least = compressed ? 1 : page_header_size(&dat->pages->formats.layout);
	struct cursor cursor = { section->data, dat->swap };
	struct cpu_buffer *cb;

	if (buffer < 0)
		return buffer;
	dat->pages->buffers.at[buffer].cut = section->cut;
	for (u32 cpu = 0; !err; cpu++) {
		cursor_take(&cursor, -(size_t)(cursor.rest.at - dat->file.at) % dat->page_size);
		if (cursor.failed || cursor.rest.len < least)
			break;
		err = pages_cpu_buffer(dat->pages, buffer, cpu, &cb);
		if (!err && compressed) {
			err = dat_add_chunks(dat, cb, &cursor);
		} else if (!err) {
			cpu_buffer_add(cb, take_pages(dat, &cursor), 0);
			cb->cut = section->cut && cursor.rest.len < least;
		}
	}
	return err;
}

static int buffers_recover(struct dat *dat, const struct sections *sections)
{
	int buffer, err = 0;

	vec_for_each(section, &sections->buffers)
		if (!err && section->found)
			err = buffer_recover(dat, section);

	/* This empty buffer represents any instance that was lost with the end of the file. */
	buffer = err ?: pages_add_buffer(dat->pages, (struct span){}, dat->page_size);
	if (buffer < 0)
		return buffer;
	dat->pages->buffers.at[buffer].cut = true;
	return 0;
}

/* @what names the section's contents, for the warning if it is damaged. */
static int section_read(struct dat *dat, const struct dat_section *section, const char *what)
{
	struct cursor cursor;
	int err = section->found ? dat_unpack(dat, section, &cursor) : 0;

	if (err || !section->found)
		return err;
	dat_read_part(dat, section->id, &cursor);
	if (cursor.failed)
		source_damage(dat->source, "its %s cannot be read, or not all of them", what);
	return 0;
}

static int sections_read(struct dat *dat, struct sections *sections, u64 first)
{
	const struct dat_section *by_id = sections->by_id;
	int err = options_follow(dat, sections, first) ?: options_find_sections(dat, sections);

	if (err)
		return err;
	if (!by_id[DAT_EVENT_FORMATS].found && !by_id[DAT_FTRACE_EVENTS].found)
		return dat_fail_cut(dat, "event formats");

	dat->kallsyms = by_id[DAT_KALLSYMS];
	dat->printk = by_id[DAT_PRINTK];
	err = section_read(dat, &by_id[DAT_HEADER_INFO], "page headers") ?:
	      section_read(dat, &by_id[DAT_FTRACE_EVENTS], "ftrace formats") ?:
	      section_read(dat, &by_id[DAT_EVENT_FORMATS], "event formats") ?:
	      section_read(dat, &by_id[DAT_CMDLINES], "task names");
	if (err || (sections->chain_complete && dat->pages->buffers.len))
		return err;
	if (sections->chain_complete && !sections->buffers.len && by_id[DAT_STRINGS].found)
		return 0;
	return buffers_recover(dat, sections);
}

int dat_read_v7(struct dat *dat, struct cursor *cursor)
{
	struct span codec = cursor_string(cursor);
	struct sections sections = {};
	size_t len = strlen(dat->format);
	u64 first;
	int err;

	cursor_string(cursor);	/* the codec's version */
	first = cursor_number(cursor, sizeof(u64));
	if (cursor->failed)
		return dat_fail_cut(dat, "header");
	if (span_is(codec, "zstd") || span_is(codec, "zlib")) {
		dat->pages->codec = span_is(codec, "zstd") ? CODEC_ZSTD : CODEC_ZLIB;
		snprintf(dat->format + len, sizeof(dat->format) - len, ", %.4s", codec.at);
	} else if (!span_is(codec, "none")) {
		return source_error(dat->source, -EINVAL,
				    "is compressed with '%.*s', and gpuline reads zstd and zlib; use 'trace-cmd convert --compression none'",
				    (int)min(codec.len, (size_t)16), codec.at);
	}

	sections_walk(&sections, *cursor);
	err = sections_read(dat, &sections, first);
	vec_free(&sections.buffers);
	vec_free(&sections.options);
	return err;
}
