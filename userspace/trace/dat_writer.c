// SPDX-License-Identifier: GPL-2.0
#include <endian.h>
#include <errno.h>
#include <unistd.h>

#include "trace/dat_format.h"
#include "trace/dat_writer.h"
#include "util/os.h"

#define CLOCK_NAME		"mono"
#define SECTION_HEADER_SIZE	16
#define OUTPUT_BATCH		(256 << 10)

/* These are upper bounds for the parts of the file that file_layout_size() does not count. */
#define BOUND_FIXED		16384
#define BOUND_PER_CPU		256
#define BOUND_PER_TASK		72

struct file_cpu {
	u64 pages;
	u32 fill;		/* bytes used in the last page */
	u64 offset;		/* of the first page in the file; set only when writing */
};

struct dat_writer {
	int fd;
	const struct file_layout *layout;
	const struct meta *meta;
	struct file_layout written;
	u64 section[DAT_IDS];
	u64 buffer_start[META_MAX_BUFFERS + 1];

	/* Adjacent pages are collected here, and written at @batch_offset in one call. */
	u8 *batch;
	u64 batch_offset;
	u32 batch_len;
};

void dat_head_free(struct dat_head *head)
{
	for (u32 i = 0; i < HEAD_PARTS; i++)
		vec_free(&head->part[i]);
}

void file_layout_init(struct file_layout *layout, const struct page_layout *page, u32 cpus)
{
	free(layout->cpu_buffers);
	*layout = (struct file_layout){ .page = *page, .cpus = cpus };
	layout->cpu_buffers = xcalloc((size_t)cpus * META_MAX_BUFFERS, sizeof(struct file_cpu));
}

static struct file_cpu *cpu_buffer(const struct file_layout *layout, u32 buffer, u32 cpu)
{
	return &layout->cpu_buffers[(size_t)buffer * layout->cpus + cpu];
}

/*
 * Each read of a quiet buffer returns a nearly empty page, so a raw page is appended to the
 * previous page of the file if it fits. Returns its offset in that page, or 0 if it starts a new
 * one. A page that reports lost events is never joined with another.
 */
u32 file_layout_add(struct file_layout *layout, const struct raw_page *raw)
{
	const struct page_layout *format = &layout->page;
	struct file_cpu *cb = cpu_buffer(layout, raw->buffer, raw->cpu);
	bool missed = page_commit(format, raw->data) & (PAGE_MISSED_EVENTS | PAGE_MISSED_STORED);
	u32 joined = sizeof(struct record_header) + raw->len - page_header_size(format);
	u32 at = cb->fill;

	if (cb->pages && !missed && at + joined <= format->page_size) {
		cb->fill += joined;
		return at;
	}
	cb->fill = missed ? format->page_size : raw->len;
	cb->pages++;
	layout->pages++;
	return 0;
}

u64 file_layout_size(const struct file_layout *layout, const struct dat_head *head,
		     const struct meta *meta, u32 tasks)
{
	u64 size = BOUND_FIXED + (u64)layout->cpus * BOUND_PER_CPU + (u64)tasks * BOUND_PER_TASK;

	for (u32 i = 0; i < HEAD_PARTS; i++)
		size += head->part[i].len;
	return size + (layout->pages + meta->buffers.len) * layout->page.page_size;
}

static void put_section_header(struct bytebuf *out, u16 id, u64 size)
{
	bytebuf_u16(out, id);
	bytebuf_u16(out, 0);	/* not compressed */
	bytebuf_u32(out, 0);	/* described by the first string */
	bytebuf_u64(out, size);
}

/* Some sections begin with their length again, in @length_size bytes. */
static void put_section(struct dat_writer *writer, struct bytebuf *out, u16 id, u32 length_size,
			const struct bytebuf *data)
{
	writer->section[id] = out->len;
	put_section_header(out, id, length_size + data->len);
	if (length_size == sizeof(u32))
		bytebuf_u32(out, data->len);
	else if (length_size)
		bytebuf_u64(out, data->len);
	bytebuf_add(out, data->at, data->len);
}

static void put_cmdlines(struct dat_writer *writer, struct bytebuf *out)
{
	struct bytebuf lines = {};

	vec_for_each(task, &writer->meta->tasks) {
		int len = strcspn(task->comm, "\n");

		/* libtraceevent stops parsing at a line without a name. */
		if ((int)strspn(task->comm, " \t\v\f\r") < len)
			bytebuf_printf(&lines, "%d %.*s\n", task->pid, len, task->comm);
	}
	put_section(writer, out, DAT_CMDLINES, sizeof(u64), &lines);
	vec_free(&lines);
}

static void put_option(struct bytebuf *out, u16 id, const void *data, u32 size)
{
	bytebuf_u16(out, id);
	bytebuf_u32(out, size);
	bytebuf_add(out, data, size);
}

/* Empties @data. */
static void put_bytebuf_option(struct bytebuf *out, u16 id, struct bytebuf *data)
{
	put_option(out, id, data->at, data->len);
	vec_free(data);
}

static void put_buffer_option(struct dat_writer *writer, struct bytebuf *out, u32 buffer)
{
	const struct meta *meta = writer->meta;
	const struct file_layout *layout = writer->layout;
	const char *name = names_get(meta->names, meta->buffers.at[buffer].name) ?: "?";
	struct bytebuf data = {};
	u32 used = 0;

	for (u32 cpu = 0; cpu < layout->cpus; cpu++)
		used += cpu_buffer(layout, buffer, cpu)->pages > 0;
	bytebuf_u64(&data, writer->buffer_start[buffer]);
	bytebuf_string(&data, buffer ? name : "");
	bytebuf_string(&data, CLOCK_NAME);
	bytebuf_u32(&data, layout->page.page_size);
	bytebuf_u32(&data, used);
	for (u32 cpu = 0; cpu < layout->cpus; cpu++) {
		u64 pages = cpu_buffer(layout, buffer, cpu)->pages;

		if (!pages)
			continue;
		bytebuf_u32(&data, cpu);
		bytebuf_u64(&data, cpu_buffer(&writer->written, buffer, cpu)->offset);
		bytebuf_u64(&data, pages * layout->page.page_size);
	}
	put_bytebuf_option(out, DAT_BUFFER, &data);
}

static void put_options(struct dat_writer *writer, struct bytebuf *out)
{
	static const char clock[] = "[" CLOCK_NAME "]\n", version[] = "gpuline " GPULINE_VERSION;
	const struct meta *meta = writer->meta;
	struct bytebuf options = {}, data = {};
	u64 no_more = 0;

	for (int id = DAT_HEADER_INFO; id <= DAT_CMDLINES; id++)
		put_option(&options, id, &writer->section[id], sizeof(u64));
	put_option(&options, DAT_CPUCOUNT, &writer->layout->cpus, sizeof(u32));
	put_option(&options, DAT_TRACECLOCK, clock, sizeof(clock));
	put_option(&options, DAT_VERSION, version, sizeof(version));
	bytebuf_printf(&data, "Linux %s %s", names_get(meta->names, meta->host) ?: "(none)",
		       names_get(meta->names, meta->kernel) ?: "(none)");
	bytebuf_string(&data, "");
	put_bytebuf_option(&options, DAT_UNAME, &data);
	meta_write_fixed(meta, &data);
	meta_write_progress(meta, &data);
	meta_write_result(meta, &data);
	put_bytebuf_option(&options, META_OPTION, &data);
	for (u32 buffer = 0; buffer < meta->buffers.len; buffer++)
		put_buffer_option(writer, &options, buffer);
	put_option(&options, DAT_DONE, &no_more, sizeof(no_more));
	put_section(writer, out, DAT_DONE, 0, &options);
	vec_free(&options);
}

/* Computes the offset of each buffer's section, and of its pages, which are page-aligned. */
static void lay_out_buffers(struct dat_writer *writer, u64 offset)
{
	const struct file_layout *layout = writer->layout;
	u64 page_size = layout->page.page_size;
	u32 buffer;

	for (buffer = 0; buffer < writer->meta->buffers.len; buffer++) {
		writer->buffer_start[buffer] = offset;
		offset = (offset + SECTION_HEADER_SIZE + page_size - 1) / page_size * page_size;
		for (u32 cpu = 0; cpu < layout->cpus; cpu++) {
			cpu_buffer(&writer->written, buffer, cpu)->offset = offset;
			offset += cpu_buffer(layout, buffer, cpu)->pages * page_size;
		}
	}
	writer->buffer_start[buffer] = offset;
}

/* All metadata precedes the pages, so that a truncated file still opens. */
static void put_head(struct dat_writer *writer, const struct dat_head *head, struct bytebuf *out)
{
	static const char description[] = "gpuline";
	u32 options_pointer, options;

	bytebuf_string(out, DAT_MAGIC "7");
	bytebuf_add(out, (u8[]){ BYTE_ORDER == BIG_ENDIAN, writer->layout->page.long_size }, 2);
	bytebuf_u32(out, writer->layout->page.page_size);
	bytebuf_string(out, "none");
	bytebuf_string(out, "");
	options_pointer = out->len;
	bytebuf_u64(out, 0);

	put_section_header(out, DAT_STRINGS, sizeof(description));
	bytebuf_string(out, description);
	put_section(writer, out, DAT_HEADER_INFO, 0, &head->part[HEAD_LAYOUT]);
	put_section(writer, out, DAT_FTRACE_EVENTS, 0, &head->part[HEAD_FTRACE]);
	put_section(writer, out, DAT_EVENT_FORMATS, 0, &head->part[HEAD_EVENTS]);
	put_section(writer, out, DAT_KALLSYMS, sizeof(u32), &head->part[HEAD_SYMBOLS]);
	put_section(writer, out, DAT_PRINTK, sizeof(u32), &head->part[HEAD_PRINTK]);
	put_cmdlines(writer, out);

	/* The options hold the pages' offsets, which depend on the options' size: two passes. */
	options = out->len;
	put_options(writer, out);
	lay_out_buffers(writer, out->len);
	out->len = options;
	put_options(writer, out);
	store_word(out->at + options_pointer, sizeof(u64), options);
}

static int write_head(struct dat_writer *writer, const struct dat_head *head)
{
	const u64 *start = writer->buffer_start;
	struct bytebuf out = {};
	int err;

	put_head(writer, head, &out);
	err = os_write_at(writer->fd, out.at, out.len, 0);
	for (u32 i = 0; !err && i < writer->meta->buffers.len; i++) {
		out.len = 0;
		put_section_header(&out, DAT_BUFFER, start[i + 1] - start[i] - SECTION_HEADER_SIZE);
		err = os_write_at(writer->fd, out.at, out.len, start[i]);
	}
	vec_free(&out);
	return err;
}

static int flush_batch(struct dat_writer *writer)
{
	u32 len = writer->batch_len;

	writer->batch_len = 0;
	return os_write_at(writer->fd, writer->batch, len, writer->batch_offset);
}

static int write_page(struct dat_writer *writer, const struct raw_page *raw, u64 offset)
{
	u32 page_size = writer->layout->page.page_size;
	u8 *page;

	if (offset != writer->batch_offset + writer->batch_len ||
	    writer->batch_len + page_size > OUTPUT_BATCH) {
		int err = flush_batch(writer);

		if (err)
			return err;
		writer->batch_offset = offset;
	}
	page = writer->batch + writer->batch_len;
	memcpy(page, raw->data, raw->len);
	memset(page + raw->len, 0, page_size - raw->len);
	writer->batch_len += page_size;
	return 0;
}

/* Changes part of a page that has been written or is in the batch. */
static int patch_page(struct dat_writer *writer, u64 offset, const void *data, u32 len)
{
	if (offset < writer->batch_offset || offset >= writer->batch_offset + writer->batch_len)
		return os_write_at(writer->fd, data, len, offset);
	memcpy(writer->batch + (offset - writer->batch_offset), data, len);
	return 0;
}

static int join_page(struct dat_writer *writer, const struct raw_page *raw, u64 page, u32 at)
{
	const struct page_layout *format = &writer->layout->page;
	u32 header = page_header_size(format), len = raw->len - header;
	u64 time = page_stamp(format, raw->data);
	struct record_header stamp = {
		RECORD_TIME_STAMP, time % BIT(RECORD_DELTA_BITS), time >> RECORD_DELTA_BITS
	};
	u8 commit[sizeof(u64)];

	store_word(commit, format->long_size, at + sizeof(stamp) + len - header);
	return patch_page(writer, page + at, &stamp, sizeof(stamp)) ?:
	       patch_page(writer, page + at + sizeof(stamp), (const u8 *)raw->data + header, len) ?:
	       patch_page(writer, page + PAGE_COMMIT_OFFSET, commit, format->long_size);
}

static int write_raw_pages(struct dat_writer *writer, struct page_source source)
{
	struct raw_page raw;
	int ret;

	while ((ret = source.next(source.context, &raw)) > 0) {
		struct file_cpu *cb = cpu_buffer(&writer->written, raw.buffer, raw.cpu);
		u32 at = file_layout_add(&writer->written, &raw);
		u64 page = cb->offset + (cb->pages - 1) * writer->layout->page.page_size;

		if (cb->pages > cpu_buffer(writer->layout, raw.buffer, raw.cpu)->pages)
			return -EIO;
		ret = at ? join_page(writer, &raw, page, at) : write_page(writer, &raw, page);
		if (ret)
			return ret;
	}
	if (!ret && writer->written.pages != writer->layout->pages)
		return -EIO;
	return ret ?: flush_batch(writer);
}

int dat_write(int fd, const struct file_layout *layout, const struct dat_head *head,
	      const struct meta *meta, struct page_source source)
{
	struct dat_writer writer = { .fd = fd, .layout = layout, .meta = meta };
	int err;

	file_layout_init(&writer.written, &layout->page, layout->cpus);
	writer.batch = xmalloc(OUTPUT_BATCH);
	err = write_head(&writer, head) ?: write_raw_pages(&writer, source);
	if (!err && ftruncate(fd, writer.buffer_start[meta->buffers.len]))
		err = -errno;
	free(writer.batch);
	free(writer.written.cpu_buffers);
	return err;
}
