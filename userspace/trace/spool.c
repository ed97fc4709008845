// SPDX-License-Identifier: GPL-2.0
#include "trace/spool.h"
#include "util/os.h"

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

static void append(struct spool_writer *spool, const void *data, u32 len)
{
	spool->err = spool->err ?: os_write_at(spool->fd, data, len, spool->size);
	spool->size += spool->err ? 0 : len;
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
	append(spool, &header, sizeof(header));
}

static void add_record(struct spool_writer *spool, struct spool_record record, const void *payload)
{
	u8 bytes[sizeof(record) + SPOOL_MAX_PAGE], *copy = bytes + sizeof(record);

	memcpy(copy, payload, record.len);
	memset(copy + record.len, 0, padded(record.len) - record.len);
	record.sum = checksum(&record, copy);
	memcpy(bytes, &record, sizeof(record));
	append(spool, bytes, sizeof(record) + padded(record.len));
}

void spool_add_text(struct spool_writer *spool, enum spool_type type, u32 index, const char *text,
		    size_t len)
{
	for (size_t at = 0; at < len; at += SPOOL_MAX_PAGE) {
		struct spool_record record = { type, index,
					       .len = min(len - at, (size_t)SPOOL_MAX_PAGE) };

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

/* Returns 1, 0 if the spool ends before @len bytes from @offset, or an error. */
static int read_at(const struct spool_reader *reader, void *to, u32 len, u64 offset)
{
	ssize_t got = len;

	if (offset + len > reader->size)
		return 0;
	if (reader->data)
		memcpy(to, reader->data + offset, len);
	else
		got = pread(reader->fd, to, len, offset);
	return got < 0 ? -errno : got == (ssize_t)len;
}

int spool_rewind(struct spool_reader *reader)
{
	struct spool_header header;
	int ret = read_at(reader, &header, sizeof(header), 0);

	if (ret <= 0)
		return ret ?: -EINVAL;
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

static bool raw_page_is_valid(const struct spool_reader *reader, const struct spool_record *record)
{
	return record->index < META_MAX_BUFFERS && record->cpu < reader->cpus &&
	       record->len >= page_header_size(&reader->layout) &&
	       record->len <= reader->layout.page_size &&
	       record->len == page_used(&reader->layout, reader->payload);
}

int spool_next(struct spool_reader *reader, struct spool_record *record)
{
	int ret = read_at(reader, record, sizeof(*record), reader->offset);

	if (ret <= 0 || record->len > SPOOL_MAX_PAGE)
		return min(ret, 0);
	ret = read_at(reader, reader->payload, padded(record->len),
		      reader->offset + sizeof(*record));
	if (ret <= 0 || record->sum != checksum(record, reader->payload) ||
	    (record->type == SPOOL_PAGE && !raw_page_is_valid(reader, record)))
		return min(ret, 0);
	reader->offset += sizeof(*record) + padded(record->len);
	return 1;
}

int spool_next_page(void *context, struct raw_page *raw)
{
	struct spool_reader *reader = context;
	struct spool_record record;
	int ret;

	if (reader->consume)
		free_behind(reader);
	do {
		ret = spool_next(reader, &record);
	} while (ret > 0 && record.type != SPOOL_PAGE);
	if (ret > 0)
		*raw = (struct raw_page){ record.index, record.cpu, record.len, reader->payload };
	return ret;
}
