// SPDX-License-Identifier: GPL-2.0
/* Finds out what a path holds, and hands it to the reader of that format. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/binary/dat.h"
#include "input/file/bytes.h"
#include "input/file/tracefs.h"
#include "input/text/paste.h"
#include "input/text/text.h"
#include "trace/recover.h"

#define STDIN_NAME	"standard input"

struct input {
	char *path;
	char format[64];
	struct bytes bytes;
	struct span data;	/* those, or the caller's */
	struct decoder decoder;
	struct pages pages;
	struct dat dat;
	bool is_text;
};

static int input_check_header(struct decoder *decoder, struct span start)
{
	struct diag *diag = decoder->config.diag;
	const char *path = decoder->path;

	if (span_starts(start, DAT_MAGIC) || spool_recognise(start.at, start.len))
		return 0;
	if (span_starts(start, "PERFILE2") || span_starts(start, "2ELIFREP"))
		return diag_error(diag, -EINVAL,
				  "%s is perf.data; convert it with 'perf script --ns -i %s > trace.txt'",
				  path, strcmp(path, STDIN_NAME) ? path : "perf.data");
	if (start.len < strlen(DAT_MAGIC) && !memcmp(start.at, DAT_MAGIC, start.len))
		return diag_error(diag, -EINVAL,
				  "%s is cut short in its header, before any event; get a whole copy",
				  path);
	if (span_starts(start, "PK\x03\x04") || span_starts(start, "BZh") ||
	    span_starts(start, "7z\xbc\xaf") || span_starts(start, "\x04\x22\x4d\x18") ||
	    (start.len > 512 && !memcmp(start.at + 257, "ustar", 5)))
		return diag_error(diag, -EINVAL,
				  "%s is an archive, or compressed with something other than gzip, xz or zstd; unpack it first",
				  path);
	if (paste_classify(start) == PASTE_TEXT_WITH_NULS)
		return diag_error(diag, -EINVAL,
				  "%s is not a trace: its text has NUL bytes; if it is UTF-16 without a byte-order mark, convert it with 'iconv -f UTF-16LE -t UTF-8'",
				  path);
	return paste_classify(start) == PASTE_TEXT ? 0 : decoder_fail_foreign(decoder);
}

static int input_fail_open(struct input *input, int err)
{
	const char *advice = "";

	if (err == ENOENT)
		advice = "; name a trace, or make one with 'gpuline record'";
	else if (err == EACCES || err == EPERM)
		advice = "; run as its owner, or with sudo";
	return diag_error(input->decoder.config.diag, -err, "cannot open %s: %s%s", input->path,
			  strerror(err), advice);
}

/* A recorder that is running, or was killed, has left only its spool. */
static int input_open_path(struct input *input)
{
	int fd = open(input->path, O_RDONLY | O_CLOEXEC), err = errno;
	struct diag *diag = input->decoder.config.diag;
	char *spool;

	if (asprintf(&spool, "%s%s", input->path, SPOOL_SUFFIX) < 0) {
		spool = NULL;
	} else if (fd >= 0 && !access(spool, F_OK)) {
		diag_warn(diag,
			  "%s is a newer recording than %s, and unfinished; name it to read it",
			  spool, input->path);
	} else if (fd < 0 && err == ENOENT) {
		fd = open(spool, O_RDONLY | O_CLOEXEC);
		if (fd >= 0)
			diag_warn(diag, "%s does not exist; reading the unfinished recording %s",
				  input->path, spool);
	}
	free(spool);
	return fd >= 0 ? fd : input_fail_open(input, err);
}

static int input_load(struct input *input, int fd)
{
	struct bytes_source source = { .fd = fd, .check_header = input_check_header };
	struct stat st;
	int err;

	if (fstat(fd, &st) || !S_ISDIR(st.st_mode))
		return bytes_load(&input->bytes, &source, &input->decoder);
	err = tracefs_open(&input->decoder, fd, &source);
	if (err)
		return err;
	err = bytes_load(&input->bytes, &source, &input->decoder);
	close(source.fd);
	return err;
}

static int input_convert_spool(struct input *input)
{
	struct bytes_source source = { .fd = bytes_temporary(&input->decoder), .check_header = input_check_header };
	struct span spool = input->data;
	int err;

	if (source.fd < 0)
		return source.fd;
	err = spool_convert(spool.at, spool.len, source.fd, input->decoder.config.diag);
	bytes_free(&input->bytes);
	lseek(source.fd, 0, SEEK_SET);
	err = err ?: bytes_load(&input->bytes, &source, &input->decoder);
	input->data = input->bytes.data;
	close(source.fd);
	return err;
}

static int input_load_path(struct input *input)
{
	bool is_stdin = !strcmp(input->path, "-");
	int fd = is_stdin ? STDIN_FILENO : input_open_path(input), err;

	if (fd < 0)
		return fd;
	err = input_load(input, fd);
	if (!is_stdin)
		close(fd);
	input->data = input->bytes.data;
	return err;
}

static int input_start(struct input *input)
{
	bool is_spool = spool_recognise(input->data.at, input->data.len);
	int err;

	if (!input->data.len)
		return diag_error(input->decoder.config.diag, -ENODATA,
				  "%s is empty; record a trace with 'gpuline record'",
				  input->decoder.path);
	err = is_spool ? input_convert_spool(input) : 0;
	input->is_text = !span_starts(input->data, DAT_MAGIC);
	if (!err && !input->is_text)
		err = dat_open(&input->dat, &input->pages, input->data);
	if (is_spool)
		input->decoder.info.format = "spool";
	return err;
}

/* Reads @path, unless there is @memory. */
static int input_new(struct input **result, const char *path, const struct span *memory,
		     const struct input_config *config)
{
	struct input *input = calloc(1, sizeof(*input));
	int err = -ENOMEM;

	*result = NULL;
	if (!input)
		return -ENOMEM;
	input->path = strdup(path);
	if (input->path)
		err = decoder_init(&input->decoder, strcmp(path, "-") ? input->path : STDIN_NAME,
				   config);
	pages_init(&input->pages, &input->decoder);
	if (!err && !memory)
		err = input_load_path(input);
	if (!err && memory && memory->len) {
		input->data = *memory;
		err = input_check_header(&input->decoder, *memory);
	}
	err = err ?: input_start(input);
	if (err)
		input_close(input);
	else
		*result = input;
	return err;
}

int input_open(struct input **input, const char *path, const struct input_config *config)
{
	return input_new(input, path, NULL, config);
}

int input_open_memory(struct input **input, const char *name, const void *data, size_t size,
		      const struct input_config *config)
{
	return input_new(input, name, &(struct span){ data, size }, config);
}

int input_read(struct input *input, const struct event_sink *sink)
{
	struct trace_info *info = &input->decoder.info;
	int err = input->is_text ? text_read(&input->decoder, input->data, sink) :
				   pages_read(&input->pages, sink);

	if (!err && input->bytes.codec != CODEC_NONE) {
		snprintf(input->format, sizeof(input->format), "%s, in %s", info->format,
			 codec_name(input->bytes.codec));
		info->format = input->format;
	}
	return err;
}

const struct trace_info *input_info(const struct input *input)
{
	return &input->decoder.info;
}

void input_close(struct input *input)
{
	if (!input)
		return;
	pages_free(&input->pages);
	decoder_free(&input->decoder);
	dat_close(&input->dat);
	bytes_free(&input->bytes);
	free(input->path);
	free(input);
}
