/* SPDX-License-Identifier: GPL-2.0 */
/* One face for zlib, xz and zstd. */
#ifndef INPUT_CODEC_H
#define INPUT_CODEC_H

#include "util/span.h"

enum codec {
	CODEC_NONE,
	CODEC_ZLIB,		/* with a zlib or a gzip header */
	CODEC_XZ,
	CODEC_ZSTD,
};

#define ZSTD_MAGIC	"\x28\xb5\x2f\xfd"

struct inflater;

/* By the first bytes of a whole compressed file. */
enum codec codec_detect(struct span start);
const char *codec_name(enum codec codec);

/* NULL when out of memory. For use by one thread at a time. */
struct inflater *inflater_new(enum codec codec);
void inflater_free(struct inflater *inflater);

enum inflate_status {
	INFLATE_MORE,
	INFLATE_END,		/* of a member; another may follow */
	INFLATE_BAD,
};

/* Takes from @in, and writes up to *@size bytes. Leaves in @size how many. */
enum inflate_status inflater_run(struct inflater *inflater, struct span *in, char *out,
				 size_t *size);
/* Decompresses a whole block. False unless that gives exactly @size bytes. */
bool inflater_block(struct inflater *inflater, struct span in, char *out, size_t size);
/*
 * The same, into memory that grows with what there really is. Leaves that in @out, to be freed,
 * or NULL if the data is damaged. Returns 0 or -ENOMEM.
 */
int inflater_section(struct inflater *inflater, struct span in, size_t size, void **out);

#endif
