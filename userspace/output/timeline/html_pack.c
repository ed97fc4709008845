// SPDX-License-Identifier: GPL-2.0
#define ZLIB_CONST

#include <zlib.h>

#include "output/timeline/html.h"

/* Higher levels take several times as long on rows of digits, and save little. */
#define LEVEL		4
/* Input bytes for each line of base64. With a multiple of three, only the last is padded. */
#define LINE_BYTES	750

struct pack {
	FILE *out;
	z_stream zlib;
	u8 line[LINE_BYTES];
};

static void put_line(struct pack *pack)
{
	static const char digits[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
	size_t len = LINE_BYTES - pack->zlib.avail_out;

	for (size_t at = 0; at < len; at += 3) {
		u32 bits = 0;

		for (size_t i = 0; i < 3; i++)
			bits = bits << 8 | (at + i < len ? pack->line[at + i] : 0);
		for (size_t i = 0; i < 4; i++)
			putc_unlocked(at + i <= len ? digits[bits >> (18 - 6 * i) & 63] : '=',
				      pack->out);
	}
	putc_unlocked('\n', pack->out);
	pack->zlib.next_out = pack->line;
	pack->zlib.avail_out = LINE_BYTES;
}

static ssize_t pack_write(void *cookie, const char *data, size_t len)
{
	struct pack *pack = cookie;

	pack->zlib.next_in = (const u8 *)data;
	pack->zlib.avail_in = len;
	while (pack->zlib.avail_in) {
		/* With both input and room for output, deflate() cannot fail. */
		deflate(&pack->zlib, Z_NO_FLUSH);
		if (!pack->zlib.avail_out)
			put_line(pack);
	}
	return len;
}

static int pack_close(void *cookie)
{
	struct pack *pack = cookie;
	int status;

	do {
		status = deflate(&pack->zlib, Z_FINISH);
		put_line(pack);
	} while (status == Z_OK);
	deflateEnd(&pack->zlib);
	free(pack);
	return 0;
}

FILE *html_pack_open(FILE *out)
{
	static const cookie_io_functions_t functions = { .write = pack_write, .close = pack_close };
	struct pack *pack = xcalloc(1, sizeof(*pack));

	pack->out = out;
	pack->zlib.next_out = pack->line;
	pack->zlib.avail_out = LINE_BYTES;
	if (deflateInit(&pack->zlib, LEVEL) != Z_OK)
		out_of_memory();
	return must_alloc(fopencookie(pack, "w", functions));
}
