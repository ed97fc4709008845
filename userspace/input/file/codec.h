/* SPDX-License-Identifier: GPL-2.0 */
/* A common interface to the zlib, xz and zstd decompressors. */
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

enum codec codec_detect(struct span start);
extern const char *const codec_names[];

/* Only one thread at a time may use an inflater. */
struct inflater *inflater_new(enum codec codec);
void inflater_free(struct inflater *inflater);

enum inflate_status {
	INFLATE_MORE,
	INFLATE_END,		/* a stream or frame has ended; another may follow */
	INFLATE_BAD,
};

/* Consumes input from @in, writes up to *@size bytes, and sets *@size to the number written. */
enum inflate_status inflater_run(struct inflater *inflater, struct span *in, char *out,
				 size_t *size);
/* Decompresses all of @in. Returns false unless the result has exactly @size bytes. */
bool inflater_block(struct inflater *inflater, struct span in, char *out, size_t size);
/*
 * Does the same into a new allocation, which grows with the real data and not with the @size that a
 * damaged file claims. Returns it for the caller to free, or NULL if the data is damaged.
 */
void *inflater_section(struct inflater *inflater, struct span in, size_t size);

#endif
