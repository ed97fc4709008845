// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST
#include <errno.h>
#include <limits.h>
#include <lzma.h>
#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>

#include "input/file/codec.h"
#include "util/vec.h"

#define ZLIB_ANY_HEADER	32
/* xz -9 needs 65 MiB. */
#define XZ_MEMORY_MAX	(256 << 20)

struct inflater {
	enum codec codec;
	z_stream zlib;
	lzma_stream xz;
	ZSTD_DCtx *zstd;
};

enum codec codec_detect(struct span start)
{
	if (span_starts(start, "\x1f\x8b"))
		return CODEC_ZLIB;
	if (span_starts(start, "\3757zXZ"))
		return CODEC_XZ;
	/* pzstd begins with a frame that is to be skipped. */
	if (span_starts(start, ZSTD_MAGIC) || span_starts(start, "\x50\x2a\x4d\x18"))
		return CODEC_ZSTD;
	return CODEC_NONE;
}

const char *codec_name(enum codec codec)
{
	static const char *const names[] = { "none", "gzip", "xz", "zstd" };

	return names[codec];
}

static bool xz_start(struct inflater *inflater)
{
	return lzma_stream_decoder(&inflater->xz, XZ_MEMORY_MAX, 0) == LZMA_OK;
}

struct inflater *inflater_new(enum codec codec)
{
	struct inflater *inflater = calloc(1, sizeof(*inflater));
	bool ready;

	if (!inflater)
		return NULL;
	inflater->codec = codec;
	if (codec == CODEC_ZLIB) {
		ready = inflateInit2(&inflater->zlib, MAX_WBITS + ZLIB_ANY_HEADER) == Z_OK;
	} else if (codec == CODEC_XZ) {
		ready = xz_start(inflater);
	} else {
		inflater->zstd = ZSTD_createDCtx();
		ready = inflater->zstd;
	}
	if (ready)
		return inflater;
	free(inflater);
	return NULL;
}

void inflater_free(struct inflater *inflater)
{
	if (!inflater)
		return;
	if (inflater->codec == CODEC_ZLIB)
		inflateEnd(&inflater->zlib);
	lzma_end(&inflater->xz);
	ZSTD_freeDCtx(inflater->zstd);
	free(inflater);
}

static enum inflate_status zlib_run(z_stream *zlib, struct span *in, char *out, size_t *size)
{
	int status;

	zlib->next_in = (const u8 *)in->at;
	zlib->avail_in = min(in->len, (size_t)UINT_MAX);
	zlib->next_out = (u8 *)out;
	zlib->avail_out = *size;
	status = inflate(zlib, Z_NO_FLUSH);
	span_skip(in, (const char *)zlib->next_in - in->at);
	*size -= zlib->avail_out;

	if (status == Z_STREAM_END)
		return inflateReset(zlib) == Z_OK ? INFLATE_END : INFLATE_BAD;
	return status == Z_OK || status == Z_BUF_ERROR ? INFLATE_MORE : INFLATE_BAD;
}

static enum inflate_status xz_run(struct inflater *inflater, struct span *in, char *out,
				  size_t *size)
{
	lzma_stream *xz = &inflater->xz;
	lzma_ret status;

	xz->next_in = (const u8 *)in->at;
	xz->avail_in = in->len;
	xz->next_out = (u8 *)out;
	xz->avail_out = *size;
	status = lzma_code(xz, LZMA_RUN);
	span_skip(in, in->len - xz->avail_in);
	*size -= xz->avail_out;

	if (status == LZMA_STREAM_END)
		return xz_start(inflater) ? INFLATE_END : INFLATE_BAD;
	return status == LZMA_OK || status == LZMA_BUF_ERROR ? INFLATE_MORE : INFLATE_BAD;
}

static enum inflate_status zstd_run(ZSTD_DCtx *zstd, struct span *in, char *out, size_t *size)
{
	ZSTD_inBuffer from = { in->at, in->len };
	ZSTD_outBuffer to = { out, *size };
	size_t status = ZSTD_decompressStream(zstd, &to, &from);

	span_skip(in, from.pos);
	*size = to.pos;
	if (ZSTD_isError(status))
		return INFLATE_BAD;
	return status ? INFLATE_MORE : INFLATE_END;
}

enum inflate_status inflater_run(struct inflater *inflater, struct span *in, char *out,
				 size_t *size)
{
	if (inflater->codec == CODEC_ZLIB)
		return zlib_run(&inflater->zlib, in, out, size);
	if (inflater->codec == CODEC_XZ)
		return xz_run(inflater, in, out, size);
	return zstd_run(inflater->zstd, in, out, size);
}

bool inflater_block(struct inflater *inflater, struct span in, char *out, size_t size)
{
	size_t written = size;

	if (inflater->codec == CODEC_ZSTD)
		return ZSTD_decompressDCtx(inflater->zstd, out, size, in.at, in.len) == size;
	return inflateReset(&inflater->zlib) == Z_OK &&
	       inflater_run(inflater, &in, out, &written) == INFLATE_END && written == size;
}

int inflater_section(struct inflater *inflater, struct span in, size_t size, void **out)
{
	enum inflate_status status = INFLATE_MORE;
	VEC(char) data = {};
	size_t written = 1;

	*out = NULL;
	while (status == INFLATE_MORE && written && data.len <= size) {
		if (!vec_reserve(&data, min(data.len + in.len * 8 + 4096, size + 1))) {
			vec_free(&data);
			return -ENOMEM;
		}
		written = data.cap - data.len;
		status = inflater_run(inflater, &in, data.at + data.len, &written);
		data.len += written;
	}
	if (status == INFLATE_END && data.len == size)
		*out = data.at;
	else
		vec_free(&data);
	return 0;
}
