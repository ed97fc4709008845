// SPDX-License-Identifier: GPL-2.0
/* A spool is read by turning it into the trace.dat that the recorder would have made of it. */
#include <errno.h>

#include "trace/spool.h"

/* A real spool converts to about its own size. Anything beyond these bounds is damaged. */
#define MAX_GROWTH	4
#define MAX_PADDING	(UINT64_C(64) << 20)

struct recovery {
	struct spool_reader *reader;
	struct file_layout layout;
	struct dat_head head;
	struct bytebuf text;
	struct meta meta;
	u32 buffers;		/* how many buffers the pages refer to */
};

static int first_pass(struct recovery *recovery)
{
	struct spool_reader *reader = recovery->reader;
	u64 max_pages = (reader->size * MAX_GROWTH + MAX_PADDING) / reader->layout.page_size;
	struct spool_record record;
	const u8 *payload = reader->payload;
	int ret;

	while ((ret = spool_next(reader, &record)) > 0) {
		struct raw_page raw = { record.index, record.cpu, record.len, payload };

		if (record.type == SPOOL_META) {
			bytebuf_add(&recovery->text, payload, record.len);
		} else if (record.type == SPOOL_HEAD && record.index < HEAD_PARTS) {
			bytebuf_add(&recovery->head.part[record.index], payload, record.len);
		} else if (record.type == SPOOL_PAGE) {
			file_layout_add(&recovery->layout, &raw);
			recovery->buffers = max(recovery->buffers, raw.buffer + 1);
			if (recovery->layout.pages > max_pages)
				return -EINVAL;
		}
	}
	return ret;
}

/* A line can span two records, so a truncated spool can end in the middle of one. */
static void drop_partial_line(struct bytebuf *text)
{
	while (text->len && text->at[text->len - 1] != '\n')
		text->len--;
}

static int read_meta(struct recovery *recovery, struct diag *diag)
{
	struct meta *meta = &recovery->meta;

	drop_partial_line(&recovery->text);
	drop_partial_line(&recovery->head.part[HEAD_SYMBOLS]);
	meta_parse(meta, recovery->text.at, recovery->text.len, diag);
	if (!meta->buffers.len)
		return -ENODATA;
	if (meta->buffers.len < recovery->buffers)
		return -EINVAL;
	meta->cut_short = true;
	if (meta->stop_reason == NAME_UNKNOWN)
		meta->stop_reason = meta_name(meta, "the recorder was killed, or is still running");
	return 0;
}

static int explain(int err, const char *name, struct diag *diag)
{
	switch (err) {
	case 0:
		return 0;
	case -EINVAL:
		return diag_error(diag, err,
				  "%s is damaged, or not from 'gpuline record'; record again",
				  name);
	case -ENODATA:
		return diag_error(diag, err, "%s ends before recording had begun; record again",
				  name);
	case -EPROTO:
		return diag_error(diag, err,
				  "%s is from a machine of the other byte order; run 'gpuline record --recover' on it there",
				  name);
	default:
		return diag_error(diag, err,
				  "cannot convert %s: %s; run 'gpuline record --recover' on it, with -o naming a disk that has room",
				  name, strerror(-err));
	}
}

int spool_to_dat(struct spool_reader *reader, const char *name, int fd, struct diag *diag)
{
	struct recovery recovery = { .reader = reader };
	int err = spool_rewind(reader);

	meta_init(&recovery.meta, names_new());
	file_layout_init(&recovery.layout, &reader->layout, reader->cpus);
	err = err ?: first_pass(&recovery) ?: read_meta(&recovery, diag);
	/* The recorder may have written more since. */
	reader->size = reader->offset;
	err = err ?: spool_rewind(reader) ?:
	      dat_write(fd, &recovery.layout, &recovery.head, &recovery.meta,
			(struct page_source){ spool_next_page, reader });
	meta_free(&recovery.meta);
	names_free(recovery.meta.names);
	vec_free(&recovery.text);
	dat_head_free(&recovery.head);
	free(recovery.layout.cpu_buffers);
	return explain(err, name, diag);
}
