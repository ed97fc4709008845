// SPDX-License-Identifier: GPL-2.0
#include <zstd.h>

#include "trace/dat_format.h"
#include "trace/dat_writer.h"
#include "util/map.h"
#include "util/os.h"

#define FILE_HEADER_SIZE	32
#define SECTION_HEADER_SIZE	16
#define CHUNK_SIZE		(256 << 10)
/* The recorder cannot rest within a write, so each is short. */
#define WRITE_BATCH		(16 << 10)

/* These are upper bounds for the parts of the file that file_layout_size() does not count. */
#define BOUND_FIXED		16384
#define BOUND_PER_CPU		256
#define BOUND_PER_TASK		72

struct file_cpu {
	u64 pages;
	u32 fill;		/* bytes used in the last page */

	/* The rest is set only when writing. */
	u64 offset, size;	/* of its data in the file */
	u32 batches;		/* how many have been written, and their size */
	u64 done;
	struct bytebuf batch;	/* its latest pages, to be written in one call or as one chunk */
};

struct dat_writer {
	int fd;
	bool compress;
	const struct dat_head *head;
	const struct meta *meta;
	struct file_layout written;
	u64 end;		/* of what has its place in the file */
	u64 section[DAT_IDS];
	u64 buffer_start[META_MAX_BUFFERS], buffer_end[META_MAX_BUFFERS];
	struct raw_page last;	/* only its buffer and CPU are used */
	int err;
};

static void count_one(struct bytebuf *out)
{
	if (!out->len)
		bytebuf_u32(out, 0);
	store_word(out->at, sizeof(u32), load_u32(out->at, false) + 1);
}

/* trace.dat allows a system to be listed more than once, so each event gets its own. */
void dat_head_add_format(struct dat_head *head, const char *system, struct span text)
{
	struct bytebuf *out = &head->part[strcmp(system, "ftrace") ? HEAD_EVENTS : HEAD_FTRACE];

	count_one(out);
	if (out == &head->part[HEAD_EVENTS]) {
		bytebuf_string(out, system);
		bytebuf_u32(out, 1);
	}
	bytebuf_u64(out, text.len);
	bytebuf_add(out, text.at, text.len);
}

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

/* After an error, this does nothing. */
static void write_at(struct dat_writer *writer, const void *data, size_t len, u64 offset)
{
	writer->err = writer->err ?: os_write_at(writer->fd, data, len, offset);
}

/* Replaces @data with its stored size, its own size and a zstd frame. */
static void compress(struct bytebuf *data)
{
	u32 header = 2 * sizeof(u32);
	struct bytebuf out = {};
	size_t size;

	bytebuf_u32(&out, 0);
	bytebuf_u32(&out, data->len);
	vec_reserve(&out, header + ZSTD_compressBound(data->len));
	size = ZSTD_compress(out.at + header, out.cap - header, data->at, data->len, 9);
	if (ZSTD_isError(size))
		out_of_memory();
	store_word(out.at, sizeof(u32), size);
	out.len = header + size;
	vec_free(data);
	*data = out;
}

/* "trace-cmd dump" loses its place at an unknown option if the options are compressed. */
static bool is_compressed(const struct dat_writer *writer, u16 id)
{
	return writer->compress && id != DAT_DONE;
}

static void write_section_header(struct dat_writer *writer, u16 id, u64 offset, u64 end)
{
	struct {
		u16 id, compressed;
		u32 description;	/* the first string */
		u64 size;
	} header = { id, is_compressed(writer, id), 0, end - offset - SECTION_HEADER_SIZE };

	write_at(writer, &header, sizeof(header), offset);
}

/* Some sections begin with their length again, in @length_size bytes, or with a count. */
static void write_section(struct dat_writer *writer, u16 id, u32 length_size, struct span data)
{
	struct bytebuf out = {};

	if (length_size == sizeof(u64))
		bytebuf_u64(&out, data.len);
	else if (length_size || !data.len)
		bytebuf_u32(&out, data.len);
	bytebuf_add(&out, data.at, data.len);
	if (is_compressed(writer, id))
		compress(&out);
	writer->section[id] = writer->end;
	writer->end += SECTION_HEADER_SIZE + out.len;
	write_section_header(writer, id, writer->section[id], writer->end);
	write_at(writer, out.at, out.len, writer->end - out.len);
	vec_free(&out);
}

static void write_cmdlines(struct dat_writer *writer)
{
	const struct meta *meta = writer->meta;
	struct bytebuf lines = {};
	struct map last = {};

	vec_for_each(task, &meta->tasks)
		map_set(&last, task->pid, 0, task - meta->tasks.at);
	vec_for_each(task, &meta->tasks) {
		int len = strcspn(task->comm, "\n");

		/* libtraceevent stops at a line without a name, and takes any of a pid's names. */
		if ((int)strspn(task->comm, " \t\v\f\r") < len &&
		    task == meta->tasks.at + map_get(&last, task->pid, 0))
			bytebuf_printf(&lines, "%d %.*s\n", task->pid, len, task->comm);
	}
	write_section(writer, DAT_CMDLINES, sizeof(u64), bytebuf_span(&lines));
	vec_free(&lines);
	map_free(&last);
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
	const struct file_layout *layout = &writer->written;
	const char *name = names_get(meta->names, meta->buffers.at[buffer].name) ?: "?";
	struct bytebuf data = {};
	u32 used = 0;

	for (u32 cpu = 0; cpu < layout->cpus; cpu++)
		used += cpu_buffer(layout, buffer, cpu)->size > 0;
	bytebuf_u64(&data, writer->buffer_start[buffer]);
	bytebuf_string(&data, buffer ? name : "");
	bytebuf_string(&data, writer->head->clock ?: "mono");
	bytebuf_u32(&data, layout->page.page_size);
	bytebuf_u32(&data, used);
	for (u32 cpu = 0; cpu < layout->cpus; cpu++) {
		const struct file_cpu *cb = cpu_buffer(layout, buffer, cpu);

		if (!cb->size)
			continue;
		bytebuf_u32(&data, cpu);
		bytebuf_u64(&data, cb->offset);
		bytebuf_u64(&data, cb->size);
	}
	put_bytebuf_option(out, DAT_BUFFER, &data);
}

static void write_options(struct dat_writer *writer)
{
	static const char version[] = "gpuline " GPULINE_VERSION;
	const struct meta *meta = writer->meta;
	struct bytebuf options = {}, data = {};
	u64 no_more = 0;

	for (int id = DAT_HEADER_INFO; id <= DAT_CMDLINES; id++)
		put_option(&options, id, &writer->section[id], sizeof(u64));
	put_option(&options, DAT_CPUCOUNT, &writer->written.cpus, sizeof(u32));
	bytebuf_printf(&data, "[%s]\n", writer->head->clock ?: "mono");
	bytebuf_string(&data, "");
	put_bytebuf_option(&options, DAT_TRACECLOCK, &data);
	put_option(&options, DAT_VERSION, version, sizeof(version));
	if (meta->kernel) {
		bytebuf_printf(&data, "Linux %s %s", names_get(meta->names, meta->host) ?: "(none)",
			       names_get(meta->names, meta->kernel));
		bytebuf_string(&data, "");
		put_bytebuf_option(&options, DAT_UNAME, &data);
	}
	meta_write_fixed(meta, &data);
	meta_write_progress(meta, &data);
	meta_write_result(meta, &data);
	put_bytebuf_option(&options, META_OPTION, &data);
	for (u32 buffer = 0; buffer < meta->buffers.len; buffer++)
		put_buffer_option(writer, &options, buffer);
	put_option(&options, DAT_DONE, &no_more, sizeof(no_more));
	write_section(writer, DAT_DONE, 0, bytebuf_span(&options));
	vec_free(&options);
}

/* Writes everything but the pages at writer->end, and the file's header. */
static void write_head(struct dat_writer *writer)
{
	const struct bytebuf *part = writer->head->part;
	struct bytebuf out = {};

	write_section(writer, DAT_STRINGS, 0, (struct span){ "gpuline", sizeof("gpuline") });
	write_section(writer, DAT_HEADER_INFO, 0, bytebuf_span(&part[HEAD_LAYOUT]));
	write_section(writer, DAT_FTRACE_EVENTS, 0, bytebuf_span(&part[HEAD_FTRACE]));
	write_section(writer, DAT_EVENT_FORMATS, 0, bytebuf_span(&part[HEAD_EVENTS]));
	write_section(writer, DAT_KALLSYMS, sizeof(u32), bytebuf_span(&part[HEAD_SYMBOLS]));
	write_section(writer, DAT_PRINTK, sizeof(u32), bytebuf_span(&part[HEAD_PRINTK]));
	write_cmdlines(writer);
	write_options(writer);

	bytebuf_string(&out, DAT_MAGIC "7");
	bytebuf_add(&out, (u8[]){ HOST_BIG_ENDIAN, writer->written.page.long_size }, 2);
	bytebuf_u32(&out, writer->written.page.page_size);
	bytebuf_string(&out, writer->compress ? "zstd" : "none");
	bytebuf_string(&out, "");
	bytebuf_u64(&out, writer->section[DAT_DONE]);
	write_at(writer, out.at, out.len, 0);
	vec_free(&out);
}

/* Begins the section of @buffer if that is new, and extends it to writer->end. */
static void extend_buffer(struct dat_writer *writer, u32 buffer)
{
	if (!writer->buffer_start[buffer]) {
		writer->buffer_start[buffer] = writer->end;
		writer->end += SECTION_HEADER_SIZE;
	}
	writer->buffer_end[buffer] = writer->end;
}

/* Compressed data is a count of chunks, which its size leaves out, and the chunks. */
static void flush_batch(struct dat_writer *writer, u32 buffer, u32 cpu)
{
	struct file_cpu *cb = cpu_buffer(&writer->written, buffer, cpu);
	u32 count_size = writer->compress ? sizeof(cb->batches) : 0;

	if (!cb->batch.len)
		return;
	cb->batches++;
	if (writer->compress) {
		compress(&cb->batch);
		extend_buffer(writer, buffer);
		cb->offset = cb->offset ?: writer->end;
		cb->size += cb->batch.len;
		writer->end = cb->offset + count_size + cb->size;
		extend_buffer(writer, buffer);
		write_at(writer, &cb->batches, count_size, cb->offset);
	}
	/* A source that yields more pages than its layout counted must not overwrite others. */
	if (cb->done + cb->batch.len > cb->size)
		writer->err = -EIO;
	write_at(writer, cb->batch.at, cb->batch.len, cb->offset + count_size + cb->done);
	cb->done += cb->batch.len;
	vec_free(&cb->batch);
}

static void join_page(const struct page_layout *format, const struct raw_page *raw, char *page,
		      u32 at)
{
	u32 header = page_header_size(format), len = raw->len - header;
	u64 time = page_stamp(format, raw->data);
	struct record_header stamp = {
		RECORD_TIME_STAMP, time % BIT(RECORD_DELTA_BITS), time >> RECORD_DELTA_BITS
	};

	memcpy(page + at, &stamp, sizeof(stamp));
	memcpy(page + at + sizeof(stamp), (const u8 *)raw->data + header, len);
	store_word(page + PAGE_COMMIT_OFFSET, format->long_size, at + sizeof(stamp) + len - header);
}

void dat_writer_add(struct dat_writer *writer, const struct raw_page *raw)
{
	struct bytebuf *batch = &cpu_buffer(&writer->written, raw->buffer, raw->cpu)->batch;
	u32 at = file_layout_add(&writer->written, raw), size = writer->written.page.page_size;
	const struct raw_page *last = &writer->last;

	if (at) {
		join_page(&writer->written.page, raw, batch->at + batch->len - size, at);
		return;
	}
	if (writer->compress && (raw->buffer != last->buffer || raw->cpu != last->cpu))
		flush_batch(writer, last->buffer, last->cpu);
	else if (batch->len >= (writer->compress ? CHUNK_SIZE : WRITE_BATCH))
		flush_batch(writer, raw->buffer, raw->cpu);
	writer->last = *raw;
	vec_reserve(batch, batch->len + size);
	memcpy(memset(batch->at + batch->len, 0, size), raw->data, raw->len);
	batch->len += size;
}

struct dat_writer *dat_writer_new(int fd, const struct page_layout *page, u32 cpus,
				  const struct dat_head *head, const struct meta *meta)
{
	struct dat_writer *writer = xmalloc(sizeof(*writer));

	*writer = (struct dat_writer){ fd, true, head, meta, .end = FILE_HEADER_SIZE };
	file_layout_init(&writer->written, page, cpus);
	return writer;
}

int dat_writer_finish(struct dat_writer *writer)
{
	int err;

	flush_batch(writer, writer->last.buffer, writer->last.cpu);
	for (u32 i = 0; i < writer->meta->buffers.len; i++) {
		for (u32 cpu = 0; cpu < writer->written.cpus; cpu++)
			flush_batch(writer, i, cpu);
		if (!writer->buffer_start[i])
			extend_buffer(writer, i);
		write_section_header(writer, DAT_BUFFER, writer->buffer_start[i],
				     writer->buffer_end[i]);
	}
	if (writer->compress)
		write_head(writer);
	else if (!writer->err && ftruncate(writer->fd, writer->end))
		writer->err = -errno;
	err = writer->err;
	free(writer->written.cpu_buffers);
	free(writer);
	return err;
}

/* Places each buffer's section from writer->end on, with its pages aligned. */
static void lay_out_buffers(struct dat_writer *writer, const struct file_layout *layout)
{
	u64 page_size = layout->page.page_size;

	for (u32 buffer = 0; buffer < writer->meta->buffers.len; buffer++) {
		writer->buffer_start[buffer] = writer->end;
		writer->end = (writer->end + SECTION_HEADER_SIZE + page_size - 1) & -page_size;
		for (u32 cpu = 0; cpu < layout->cpus; cpu++) {
			struct file_cpu *cb = cpu_buffer(&writer->written, buffer, cpu);

			cb->offset = writer->end;
			cb->size = cpu_buffer(layout, buffer, cpu)->pages * page_size;
			writer->end += cb->size;
		}
		writer->buffer_end[buffer] = writer->end;
	}
}

/* All metadata precedes the pages, so that a truncated file still opens. */
int dat_write(int fd, const struct file_layout *layout, const struct dat_head *head,
	      const struct meta *meta, struct page_source source)
{
	struct dat_writer *writer = dat_writer_new(fd, &layout->page, layout->cpus, head, meta);
	struct raw_page raw;
	int ret = 0;

	writer->compress = false;
	/* The options hold the pages' offsets, which depend on the options' size: two passes. */
	lay_out_buffers(writer, layout);
	for (int pass = 0; pass < 2; pass++) {
		writer->end = FILE_HEADER_SIZE;
		write_head(writer);
		lay_out_buffers(writer, layout);
	}
	while (!writer->err && (ret = source.next(source.context, &raw)) > 0)
		dat_writer_add(writer, &raw);
	writer->err = writer->err ?: ret ?: writer->written.pages != layout->pages ? -EIO : 0;
	return dat_writer_finish(writer);
}
