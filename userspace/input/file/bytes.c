// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file/bytes.h"
#include "trace/limits.h"
#include "util/units.h"

#define BLOCK_SIZE	(256 << 10)

struct copy {
	const struct bytes_source *source;
	struct decoder *decoder;
	int fd;
	u64 total, read, written;
	struct span in;		/* read, and not yet used */
	char in_block[BLOCK_SIZE];
	char out_block[BLOCK_SIZE];
	size_t out_len;
};

static int fail(struct decoder *decoder, const char *what, const char *advice)
{
	int err = errno;

	return diag_error(decoder->config.diag, -err, "%s %s: %s%s", what, decoder->path,
			  strerror(err), advice);
}

static int fail_copy(struct decoder *decoder)
{
	return fail(decoder, "cannot make a temporary copy of",
		    "; set TMPDIR to a directory with room for it");
}

int bytes_temporary(struct decoder *decoder)
{
	/* /tmp is often in memory. */
	int fd = open(getenv("TMPDIR") ?: "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0)
		fd = memfd_create("gpuline", MFD_CLOEXEC);
	return fd >= 0 ? fd : fail_copy(decoder);
}

/* Reads a block, or less at the end. */
static int copy_read(struct copy *copy)
{
	const struct input_config *config = &copy->decoder->config;

	copy->in = (struct span){ copy->in_block };
	if (copy->source->enough && copy->read >= copy->source->enough)
		return 0;
	while (copy->in.len < BLOCK_SIZE) {
		ssize_t count = read(copy->source->fd, copy->in_block + copy->in.len,
				     BLOCK_SIZE - copy->in.len);

		if (!count)
			break;
		if (count < 0 && errno != EINTR)
			return fail(copy->decoder, "cannot read", "");
		copy->in.len += max(count, 0);
	}
	copy->read += copy->in.len;
	if (config->progress)
		config->progress(copy->read, copy->total);
	return 0;
}

static int copy_write(struct copy *copy, struct span data)
{
	struct decoder *decoder = copy->decoder;
	int err = copy->written || !data.len ? 0 : copy->source->check_header(decoder, data);

	if (err)
		return err;
	copy->written += data.len;
	if (copy->written > LIMIT_UNPACKED)
		return diag_error(decoder->config.diag, -EFBIG,
				  "%s gives more than %s, the limit for a pipe or a compressed file; save it as a plain file first",
				  decoder->path, units_size(LIMIT_UNPACKED).text);
	if (!within_ratio(copy->read - copy->in.len, copy->written))
		return diag_error(decoder->config.diag, -EFBIG,
				  "%s grows to more than %d times its size, which is the limit; if it really is a trace, decompress it first",
				  decoder->path, LIMIT_RATIO);
	while (data.len) {
		ssize_t count = write(copy->fd, data.at, data.len);

		if (count < 0 && errno != EINTR)
			return fail_copy(decoder);
		span_skip(&data, max(count, 0));
	}
	return 0;
}

static int copy_plain(struct copy *copy)
{
	int err = 0;

	while (!err && copy->in.len)
		err = copy_write(copy, copy->in) ?: copy_read(copy);
	return err;
}

static int copy_inflating(struct copy *copy, struct inflater *inflater, enum codec codec)
{
	enum inflate_status status = INFLATE_MORE;
	size_t size = 0;
	int err = 0;

	while (!err && status != INFLATE_BAD &&
	       (copy->in.len || (size && status == INFLATE_MORE))) {
		size = BLOCK_SIZE - copy->out_len;
		status = inflater_run(inflater, &copy->in, copy->out_block + copy->out_len, &size);
		copy->out_len += size;
		if (copy->out_len == BLOCK_SIZE) {
			err = copy_write(copy, (struct span){ copy->out_block, copy->out_len });
			copy->out_len = 0;
		}
		if (!err && !copy->in.len)
			err = copy_read(copy);
	}
	err = err ?: copy_write(copy, (struct span){ copy->out_block, copy->out_len });
	if (err || status == INFLATE_END)
		return err;

	if (!copy->written)
		return diag_error(copy->decoder->config.diag, -EINVAL,
				  "%s is %s data that is damaged or cut short before its first block; get a whole copy",
				  copy->decoder->path, codec_name(codec));
	decoder_damage(copy->decoder,
		       "its %s data is %s; anything after the first %" PRIu64 " bytes is missing",
		       codec_name(codec), status == INFLATE_BAD ? "damaged" : "cut short",
		       copy->written);
	return 0;
}

static int copy_all(struct copy *copy, enum codec *codec)
{
	struct inflater *inflater;
	int err = copy_read(copy);

	if (err)
		return err;
	*codec = codec_detect(copy->in);
	if (*codec == CODEC_NONE)
		return copy_plain(copy);

	inflater = inflater_new(*codec);
	err = inflater ? copy_inflating(copy, inflater, *codec) : -ENOMEM;
	inflater_free(inflater);
	return err;
}

static bool bytes_map(struct bytes *bytes, int fd, u64 size)
{
	void *at;

	errno = EFBIG;
	at = size <= SIZE_MAX ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	if (at != MAP_FAILED)
		bytes->data = (struct span){ at, size };
	return at != MAP_FAILED;
}

static int bytes_copy(struct bytes *bytes, const struct bytes_source *source,
		      struct decoder *decoder, u64 total)
{
	struct copy *copy = calloc(1, sizeof(*copy));
	int err;

	if (!copy)
		return -ENOMEM;
	copy->source = source;
	copy->decoder = decoder;
	copy->total = total;
	copy->fd = bytes_temporary(decoder);
	err = copy->fd < 0 ? copy->fd : copy_all(copy, &bytes->codec);
	if (!err && copy->written && !bytes_map(bytes, copy->fd, copy->written))
		err = fail(decoder, "cannot map", "");
	if (copy->fd >= 0)
		close(copy->fd);
	free(copy);
	return err;
}

int bytes_load(struct bytes *bytes, const struct bytes_source *source, struct decoder *decoder)
{
	struct stat st;
	u64 size;

	if (fstat(source->fd, &st))
		return fail(decoder, "cannot read", "");
	/* The files of tracefs claim to be empty. */
	size = S_ISREG(st.st_mode) ? st.st_size : 0;
	if (size && !lseek(source->fd, 0, SEEK_CUR) && bytes_map(bytes, source->fd, size)) {
		if (codec_detect(bytes->data) == CODEC_NONE)
			return source->check_header(decoder, bytes->data);
		bytes_free(bytes);
	}
	return bytes_copy(bytes, source, decoder, size);
}

void bytes_free(struct bytes *bytes)
{
	if (bytes->data.len)
		munmap((void *)bytes->data.at, bytes->data.len);
	bytes->data = (struct span){};
}

char *read_file_at(int dir, const char *name, struct span *text)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC), err = 0;
	VEC(char) data = {};
	ssize_t count = 1;

	*text = (struct span){};
	if (fd < 0)
		return NULL;
	while (count && !err) {
		if (data.len > LIMIT_SECTION || !vec_reserve(&data, (size_t)data.len + 4096)) {
			err = ENOMEM;
			break;
		}
		count = read(fd, data.at + data.len, data.cap - data.len);
		if (count < 0 && errno != EINTR)
			err = errno;
		data.len += max(count, 0);
	}
	close(fd);
	if (err)
		vec_free(&data);
	*text = (struct span){ data.at, data.len };
	errno = err;
	return data.at;
}
