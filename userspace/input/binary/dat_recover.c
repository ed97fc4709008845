// SPDX-License-Identifier: GPL-2.0
/*
 * A section of pages holds one CPU after another, each from a page boundary of the file. Without
 * the index they are numbered as they come, so a CPU that had no events shifts those after it.
 */
#include "input/binary/dat.h"

static void cursor_align(const struct dat *dat, struct cursor *cursor)
{
	cursor_take(cursor, -(size_t)(cursor->rest.at - dat->file.at) % dat->page_size);
}

static int recover_chunks(struct dat *dat, u32 buffer, struct cursor *cursor)
{
	int err = 0;

	for (u32 cpu = 0; !err && cursor->rest.len && !cursor->failed; cpu++) {
		struct cpu_buffer *cb;

		err = pages_cpu_buffer(dat->pages, buffer, cpu, &cb) ?:
		      dat_add_chunks(dat, cb, cursor);
		cursor_align(dat, cursor);
	}
	return err;
}

/* The next CPU begins where time goes back. */
static int recover_pages(struct dat *dat, u32 buffer, struct cursor *cursor, bool cut)
{
	const struct page_layout *layout = &dat->pages->formats.layout;

	for (u32 cpu = 0; cursor->rest.len >= page_header_size(layout); cpu++) {
		const char *first = cursor->rest.at;
		struct cpu_buffer *cb;
		u64 stamp;
		int err;

		do {
			stamp = page_stamp(layout, cursor_take(cursor, dat->page_size).at);
		} while (cursor->rest.len >= page_header_size(layout) &&
			 page_stamp(layout, cursor->rest.at) >= stamp);

		err = pages_cpu_buffer(dat->pages, buffer, cpu, &cb);
		if (err)
			return err;
		cb->cut = cut && cursor->rest.len < page_header_size(layout);
		cpu_buffer_add(cb, span_between(first, cursor->rest.at), 0);
	}
	return 0;
}

int dat_recover_buffer(struct dat *dat, const struct dat_section *section)
{
	int buffer = pages_add_buffer(dat->pages, (struct span){}, dat->page_size);
	struct cursor cursor = { section->data, dat->swap };

	if (buffer < 0)
		return buffer;
	dat->pages->buffers.at[buffer].cut = section->cut;
	cursor_align(dat, &cursor);
	if (section->compressed && dat->pages->codec != CODEC_NONE)
		return recover_chunks(dat, buffer, &cursor);
	return recover_pages(dat, buffer, &cursor, section->cut);
}
