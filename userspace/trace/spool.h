/* SPDX-License-Identifier: GPL-2.0 */
/* The spool is an append-only file of checksummed records. See Documentation/formats.rst. */
#ifndef TRACE_SPOOL_H
#define TRACE_SPOOL_H

#include "trace/dat_writer.h"

#define SPOOL_SUFFIX		".spool"
#define SPOOL_MAGIC		"gpuline spool 1\n"
#define SPOOL_BYTE_ORDER	0x01020304
#define SPOOL_MAX_PAGE		(64 << 10)

struct spool_header {
	char magic[16];
	u32 byte_order;
	u32 page_size;
	u32 long_size;
	u32 cpus;
};

enum spool_type {
	SPOOL_PAGE	= 1,
	SPOOL_META	= 2,	/* more of the metadata's text */
	SPOOL_HEAD	= 3,	/* more of the head's part that @index names */
};

/* This is followed by @len bytes, and by zeroes up to a multiple of 8. */
struct spool_record {
	u16 type;
	u16 index;		/* a page's buffer, or an enum head_part */
	u32 cpu;
	u32 len;
	u32 sum;
};

struct spool_writer {
	int fd;			/* not owned */
	int err;		/* the first error; nothing is written after it */
	u64 size;		/* of what has been written in full */
};

void spool_begin(struct spool_writer *spool, int fd, const struct page_layout *layout, u32 cpus);
void spool_add_text(struct spool_writer *spool, enum spool_type type, u32 index, const char *text,
		    size_t len);
void spool_add_raw_page(struct spool_writer *spool, const struct raw_page *raw);

/* Set @fd and @size, or else @data and @size; zero the rest. */
struct spool_reader {
	int fd;
	const u8 *data;
	u64 size;
	/* If set, spool_next_page() frees the disk space of earlier pages, where it can. */
	bool consume;

	struct page_layout layout;
	u32 cpus;
	u64 offset;		/* of the next record */
	u64 consumed;
	u8 payload[SPOOL_MAX_PAGE];	/* of the last record */
};

/* Seeks to the first record. Returns -EINVAL for a bad header, -EPROTO for another byte order. */
int spool_rewind(struct spool_reader *reader);
/* Returns 1, 0 at the end or at the first damaged record, or an error. */
int spool_next(struct spool_reader *reader, struct spool_record *record);
int spool_next_page(void *context, struct raw_page *raw);

/*
 * Writes a trace.dat, marked as cut short, to the empty file @fd. The spool may be damaged: the
 * result is at most 64 MiB more than four times its size.
 */
int spool_to_dat(struct spool_reader *reader, const char *name, int fd, struct diag *diag);

#endif
