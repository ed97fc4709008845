// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <unistd.h>

#include "trace/spool.h"
#include "util/os.h"

#define MAX_PAYLOAD	SPOOL_MAX_PAGE
#define WRITE_BATCH	(128 << 10)
#define READ_WINDOW	(256 << 10)

static u32 padded(u32 len)
{
	return (len + 7) & ~7U;
}

/*
 * After a power cut, blocks that never reached the disk read as zeroes or as old data. A running
 * sum catches that, and costs less than the copy does; a CRC would cost more.
 */
static u32 checksum(const struct spool_record *record, const u8 *payload)
{
	u64 low = (u64)record->type << 48 ^ (u64)record->index << 32 ^ record->cpu;
	u64 high = record->len + 1;

	for (u32 at = 0; at < record->len; at += sizeof(u64)) {
		low += load_word(payload + at, sizeof(u64));
		high += low;
	}
	high ^= low * 3;
	return high ^ high >> 32;
}

int spool_flush(struct spool_writer *spool)
{
	if (!spool->err)
		spool->err = os_write_at(spool->fd, spool->pending.at, spool->pending.len,
					 spool->size);
	if (spool->err)
		return spool->err;
	spool->size += spool->pending.len;
	spool->pending.len = 0;
	return 0;
}

void spool_begin(struct spool_writer *spool, int fd, const struct page_layout *layout, u32 cpus)
{
	struct spool_header header = {
		.byte_order = SPOOL_BYTE_ORDER,
		.page_size = layout->page_size,
		.long_size = layout->long_size,
		.cpus = cpus,
	};

	*spool = (struct spool_writer){ .fd = fd };
	memcpy(header.magic, SPOOL_MAGIC, sizeof(header.magic));
	bytebuf_add(&spool->pending, &header, sizeof(header));
}

static void add_record(struct spool_writer *spool, struct spool_record record, const void *payload)
{
	struct bytebuf *pending = &spool->pending;
	u32 start = pending->len;
	u64 zeroes = 0;

	if (spool->err)
		return;
	bytebuf_add(pending, &record, sizeof(record));
	bytebuf_add(pending, payload, record.len);
	bytebuf_add(pending, &zeroes, padded(record.len) - record.len);
	record.sum = checksum(&record, (u8 *)pending->at + start + sizeof(record));
	memcpy(pending->at + start, &record, sizeof(record));
	if (pending->len >= WRITE_BATCH)
		spool_flush(spool);
}

void spool_add_text(struct spool_writer *spool, enum spool_type type, u32 index, const char *text,
		    size_t len)
{
	for (size_t at = 0; at < len; at += MAX_PAYLOAD) {
		struct spool_record record = { type, index,
					       .len = min(len - at, (size_t)MAX_PAYLOAD) };

		add_record(spool, record, text + at);
	}
}

void spool_add_raw_page(struct spool_writer *spool, const struct raw_page *raw)
{
	struct spool_record record = { SPOOL_PAGE, raw->buffer, raw->cpu, raw->len };

	add_record(spool, record, raw->data);
}

/* Punches a hole where the spool has been read. */
static void free_behind(struct spool_reader *reader)
{
	u64 end = reader->offset - reader->offset % SPOOL_MAX_PAGE;

	if (end > reader->consumed &&
	    !fallocate(reader->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		       (off_t)reader->consumed, (off_t)(end - reader->consumed)))
		reader->consumed = end;
}

static int fill_window(struct spool_reader *reader)
{
	ssize_t len;

	if (!reader->window)
		reader->window = xmalloc(READ_WINDOW);
	len = pread(reader->fd, reader->window, READ_WINDOW, reader->offset);
	if (len < 0)
		return -errno;
	reader->window_offset = reader->offset;
	reader->window_len = len;
	return 0;
}

/* Points @bytes at the next @len. Returns 1, 0 if the spool ends before that, or an error. */
static int peek(struct spool_reader *reader, u32 len, const u8 **bytes)
{
	if (len > reader->size - reader->offset)
		return 0;
	if (reader->data) {
		*bytes = reader->data + reader->offset;
		return 1;
	}
	if (reader->offset + len > reader->window_offset + reader->window_len) {
		int err = fill_window(reader);

		if (err || len > reader->window_len)
			return min(err, 0);
	}
	*bytes = reader->window + (reader->offset - reader->window_offset);
	return 1;
}

int spool_rewind(struct spool_reader *reader)
{
	struct spool_header header;
	const u8 *bytes;
	int ret;

	reader->offset = 0;
	reader->window_offset = 0;
	reader->window_len = 0;
	ret = peek(reader, sizeof(header), &bytes);
	if (ret <= 0)
		return ret ?: -EINVAL;
	memcpy(&header, bytes, sizeof(header));
	if (memcmp(header.magic, SPOOL_MAGIC, sizeof(header.magic)) != 0)
		return -EINVAL;
	if (header.byte_order != SPOOL_BYTE_ORDER)
		return -EPROTO;
	if (header.page_size < 4096 || header.page_size > SPOOL_MAX_PAGE ||
	    (header.long_size != 4 && header.long_size != 8) ||
	    !header.cpus || header.cpus > LIMIT_CPUS)
		return -EINVAL;
	reader->offset = sizeof(header);
	reader->layout.page_size = header.page_size;
	reader->layout.long_size = header.long_size;
	reader->cpus = header.cpus;
	return 0;
}

static bool raw_page_is_valid(const struct spool_reader *reader, const struct spool_record *record,
			      const u8 *payload)
{
	return record->index < META_MAX_BUFFERS && record->cpu < reader->cpus &&
	       record->len >= page_header_size(&reader->layout) &&
	       record->len <= reader->layout.page_size &&
	       record->len == page_used(&reader->layout, payload);
}

int spool_next(struct spool_reader *reader, struct spool_record *record, const u8 **payload)
{
	const u8 *bytes;
	int ret = peek(reader, sizeof(*record), &bytes);

	if (ret <= 0)
		return ret;
	memcpy(record, bytes, sizeof(*record));
	if (record->len > MAX_PAYLOAD)
		return 0;
	ret = peek(reader, sizeof(*record) + padded(record->len), &bytes);
	if (ret <= 0)
		return ret;
	*payload = bytes + sizeof(*record);
	if (record->sum != checksum(record, *payload) ||
	    (record->type == SPOOL_PAGE && !raw_page_is_valid(reader, record, *payload)))
		return 0;
	reader->offset += sizeof(*record) + padded(record->len);
	return 1;
}

int spool_next_page(void *context, struct raw_page *raw)
{
	struct spool_reader *reader = context;
	struct spool_record record;
	const u8 *payload;
	int ret;

	if (reader->consume)
		free_behind(reader);
	do {
		ret = spool_next(reader, &record, &payload);
	} while (ret > 0 && record.type != SPOOL_PAGE);
	if (ret > 0)
		*raw = (struct raw_page){ record.index, record.cpu, record.len, payload };
	return ret;
}
