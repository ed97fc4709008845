// SPDX-License-Identifier: GPL-2.0
/* Finds out what a path holds, and hands it to the reader of that format. */
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/binary/dat.h"
#include "input/file/source.h"
#include "input/input.h"
#include "input/text/text.h"
#include "trace/spool.h"
#include "util/os.h"

#define STDIN_NAME	"standard input"

struct input {
	char *path;
	char format[64];
	struct bytes bytes;
	struct span data;	/* bytes.data, or the caller's memory */
	struct source source;
	struct decoder decoder;
	struct pages pages;
	struct dat dat;
	bool is_text;
};

static bool is_binary_trace(struct span start)
{
	return span_starts(start, DAT_MAGIC) || span_starts(start, SPOOL_MAGIC);
}

static bool is_trace(struct span start)
{
	return is_binary_trace(start) || text_is_trace(start);
}

static int check_header(struct source *source, struct span start)
{
	if (is_binary_trace(start))
		return 0;
	if (span_starts(start, "PERFILE2") || span_starts(start, "2ELIFREP"))
		return source_error(source, -EINVAL,
				    "is perf.data; convert it with 'perf script --ns -i %s > trace.txt'",
				    strcmp(source->path, STDIN_NAME) ? source->path : "perf.data");
	if (start.len < strlen(DAT_MAGIC) && !memcmp(start.at, DAT_MAGIC, start.len))
		return source_error(source, -EINVAL,
				    "is cut short in its header, before any event; get a whole copy");
	if (span_starts(start, "7z\xbc\xaf") || span_starts(start, "Rar!"))
		return source_error(source, -EINVAL, "is a 7z or RAR archive; unpack it first");
	switch (paste_classify(start)) {
	case PASTE_TEXT:
		return 0;
	case PASTE_TEXT_WITH_NULS:
		return source_error(source, -EINVAL,
				    "is not a trace: its text has NUL bytes; if it is UTF-16 without a byte-order mark, convert it with 'iconv -f UTF-16LE -t UTF-8'");
	default:
		return source_not_a_trace(source);
	}
}

/* Falls back on the spool, which is all that exists while a recorder runs or after it is killed. */
static int open_path(struct input *input)
{
	int fd = open(input->path, O_RDONLY | O_CLOEXEC), err = errno;
	char *spool = xasprintf("%s%s", input->path, SPOOL_SUFFIX);
	struct diag *diag = input->source.diag;

	if (fd >= 0 && !access(spool, F_OK)) {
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
	if (fd >= 0)
		return fd;
	return diag_error(diag, -err, "cannot open %s: %s%s", input->path, strerror(err),
			  err == ENOENT ? "; name a trace, or make one with 'gpuline record'" :
			  err == EACCES || err == EPERM ? "; run as its owner, or with sudo" : "");
}

/* Each line of tracefs's set_event file is "system:name". */
static void note_enabled(struct tracepoint_set *set, int dir)
{
	struct bytebuf file = {};

	os_read(&file, dir, "set_event");
	for (struct span text = bytebuf_span(&file); text.len;) {
		struct span line = span_split(&text, '\n'), system = span_split(&line, ':');
		struct tracepoint_state *tp = tracepoints_find(set, system, line);

		if (tp)
			tp->enabled = true;
	}
	vec_free(&file);
}

static int load_path(struct input *input)
{
	bool is_stdin = !strcmp(input->path, "-");
	int fd = is_stdin ? STDIN_FILENO : open_path(input), err;
	struct stat st;

	if (fd < 0)
		return fd;
	if (!fstat(fd, &st) && S_ISDIR(st.st_mode)) {
		note_enabled(&input->decoder.tracepoints, fd);
		err = bytes_load_tracefs(&input->bytes, &input->source, fd);
	} else {
		err = bytes_load(&input->bytes, &input->source, fd, 0);
	}
	if (!is_stdin)
		close(fd);
	input->data = input->bytes.data;
	return err;
}

static int convert_spool(struct input *input)
{
	struct spool_reader reader = { -1, (const u8 *)input->data.at, input->data.len };
	int fd = bytes_temporary(&input->source), err;

	if (fd < 0)
		return fd;
	err = spool_to_dat(&reader, "the spool", fd, input->source.diag);
	bytes_free(&input->bytes);
	lseek(fd, 0, SEEK_SET);
	err = err ?: bytes_load(&input->bytes, &input->source, fd, 0);
	input->data = input->bytes.data;
	close(fd);
	return err;
}

static int open_format(struct input *input)
{
	bool is_spool = span_starts(input->data, SPOOL_MAGIC);
	int err;

	if (!input->data.len)
		return source_error(&input->source, -ENODATA,
				    "is empty; record a trace with 'gpuline record'");
	err = is_spool ? convert_spool(input) : 0;
	input->source.mapping = input->bytes.data;
	input->is_text = !span_starts(input->data, DAT_MAGIC);
	if (!err && !input->is_text)
		err = dat_open(&input->dat, &input->pages, input->data);
	if (is_spool)
		input->source.info.format = "spool";
	return err;
}

int input_open(struct input **result, const char *path, const struct input_config *config)
{
	const struct span *memory = config->memory;
	struct input *input = xcalloc(1, sizeof(*input));
	int err = 0;

	input->path = xstrdup(path);
	input->bytes.check_header = check_header;
	input->bytes.is_trace = is_trace;
	source_init(&input->source, strcmp(path, "-") ? input->path : STDIN_NAME, config->names,
		    config->diag);
	input->source.progress = config->progress;
	decoder_init(&input->decoder, &input->source, dialects, config->types);
	pages_init(&input->pages, &input->decoder);
	if (!memory) {
		err = load_path(input);
	} else if (memory->len) {
		input->data = *memory;
		err = check_header(&input->source, *memory);
	}
	err = err ?: open_format(input);
	*result = err ? NULL : input;
	if (err)
		input_close(input);
	return err;
}

int input_read(struct input *input, const struct event_sink *sink)
{
	struct trace_info *info = &input->source.info;
	int err = input->is_text ? text_read(&input->decoder, input->data, sink) :
				   pages_read(&input->pages, sink);

	if (!err && input->bytes.packing) {
		snprintf(input->format, sizeof(input->format), "%s, in %s", info->format,
			 input->bytes.packing);
		info->format = input->format;
	}
	return err;
}

const struct trace_info *input_info(const struct input *input)
{
	return &input->source.info;
}

struct dat *input_dat(struct input *input)
{
	return input->is_text ? NULL : &input->dat;
}

void input_close(struct input *input)
{
	if (!input)
		return;
	pages_free(&input->pages);
	decoder_free(&input->decoder);
	source_free(&input->source);
	dat_close(&input->dat);
	bytes_free(&input->bytes);
	free(input->path);
	free(input);
}
