// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST
#include <limits.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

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

const char *const codec_names[] = {
	[CODEC_ZLIB] = "gzip", [CODEC_XZ] = "xz", [CODEC_ZSTD] = "zstd",
};

enum codec codec_detect(struct span start)
{
	if (span_starts(start, "\x1f\x8b"))
		return CODEC_ZLIB;
	if (span_starts(start, "\3757zXZ"))
		return CODEC_XZ;
	/* The output of pzstd begins with a skippable frame. */
	if (span_starts(start, ZSTD_MAGIC) || span_starts(start, "\x50\x2a\x4d\x18"))
		return CODEC_ZSTD;
	return CODEC_NONE;
}

static void xz_start(struct inflater *inflater)
{
	while (lzma_stream_decoder(&inflater->xz, XZ_MEMORY_MAX, 0) != LZMA_OK)
		alloc_failed();
}

struct inflater *inflater_new(enum codec codec)
{
	struct inflater *inflater = xcalloc(1, sizeof(*inflater));

	inflater->codec = codec;
	if (codec == CODEC_ZLIB)
		while (inflateInit2(&inflater->zlib, MAX_WBITS + ZLIB_ANY_HEADER) != Z_OK)
			alloc_failed();
	else if (codec == CODEC_XZ)
		xz_start(inflater);
	else
		inflater->zstd = must_alloc(ZSTD_createDCtx());
	return inflater;
}

void inflater_free(struct inflater *inflater)
{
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

	if (status == Z_MEM_ERROR)
		out_of_memory();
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

	if (status == LZMA_MEM_ERROR)
		out_of_memory();
	if (status == LZMA_STREAM_END) {
		xz_start(inflater);
		return INFLATE_END;
	}
	return status == LZMA_OK || status == LZMA_BUF_ERROR ? INFLATE_MORE : INFLATE_BAD;
}

static enum inflate_status zstd_run(ZSTD_DCtx *zstd, struct span *in, char *out, size_t *size)
{
	ZSTD_inBuffer from = { in->at, in->len };
	ZSTD_outBuffer to = { out, *size };
	size_t status = ZSTD_decompressStream(zstd, &to, &from);

	span_skip(in, from.pos);
	*size = to.pos;
	if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation)
		out_of_memory();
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

void *inflater_section(struct inflater *inflater, struct span in, size_t size)
{
	enum inflate_status status = INFLATE_MORE;
	VEC(char) data = {};
	size_t written = 1;

	while (status == INFLATE_MORE && written && data.len <= size) {
		vec_reserve(&data, min(data.len + in.len * 8 + 4096, size + 1));
		written = data.cap - data.len;
		status = inflater_run(inflater, &in, data.at + data.len, &written);
		data.len += written;
	}
	if (status != INFLATE_END || data.len != size)
		vec_free(&data);
	return data.at;
}
