// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input/file/bytes.h"
#include "trace/limits.h"
#include "util/os.h"
#include "util/units.h"

#define BLOCK_SIZE	(256 << 10)

struct copy {
	struct bytes *bytes;
	struct source *source;
	int in_fd, out_fd;
	u64 limit, total, read, written;
	struct span in;		/* the part of in_block that is still to be used */
	char in_block[BLOCK_SIZE];
	char out_block[BLOCK_SIZE];
	size_t out_len;
};

static int fail(const struct source *source, const char *what, const char *advice)
{
	int err = errno;

	return diag_error(source->diag, -err, "%s %s: %s%s", what, source->path,
			  strerror(err), advice);
}

static int fail_copy(const struct source *source)
{
	return fail(source, "cannot make a temporary copy of",
		    "; set TMPDIR to a directory with room for it");
}

int bytes_temporary(const struct source *source)
{
	/* The default is not /tmp, because that is often in memory. */
	int fd = open(getenv("TMPDIR") ?: "/var/tmp", O_TMPFILE | O_RDWR | O_CLOEXEC, 0600);

	if (fd < 0)
		fd = memfd_create("gpuline", MFD_CLOEXEC);
	return fd >= 0 ? fd : fail_copy(source);
}

/* Reads a full block, unless the file ends first. */
static int copy_read(struct copy *copy)
{
	copy->in = (struct span){ copy->in_block };
	if (copy->limit && copy->read >= copy->limit)
		return 0;
	while (copy->in.len < BLOCK_SIZE) {
		ssize_t count = read(copy->in_fd, copy->in_block + copy->in.len,
				     BLOCK_SIZE - copy->in.len);

		if (!count)
			break;
		if (count < 0 && errno != EINTR)
			return fail(copy->source, "cannot read", "");
		copy->in.len += max(count, 0);
	}
	copy->read += copy->in.len;
	if (copy->source->progress)
		copy->source->progress(copy->read, copy->total);
	return 0;
}

static int copy_write(struct copy *copy, struct span data)
{
	struct source *source = copy->source;
	int err = copy->written || !data.len ? 0 : copy->bytes->check_header(source, data);

	if (err)
		return err;
	copy->written += data.len;
	if (copy->written > LIMIT_UNPACKED)
		return source_error(source, -EFBIG,
				    "gives more than %s, the limit for a pipe or a compressed file; save it as a plain file first",
				    units_size(LIMIT_UNPACKED).text);
	if (!within_ratio(copy->read - copy->in.len, copy->written))
		return source_error(source, -EFBIG,
				    "grows to more than %d times its size, which is the limit; if it really is a trace, decompress it first",
				    LIMIT_RATIO);
	errno = -os_write_at(copy->out_fd, data.at, data.len, copy->written - data.len);
	return errno ? fail_copy(source) : 0;
}

static int copy_inflating(struct copy *copy, struct inflater *inflater)
{
	const char *codec = codec_names[copy->bytes->codec];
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
		return source_error(copy->source, -EINVAL,
				    "is %s data that is damaged or cut short before its first block; get a whole copy",
				    codec);
	source_damage(copy->source,
		      "its %s data is %s; anything after the first %" PRIu64 " bytes is missing",
		      codec, status == INFLATE_BAD ? "damaged" : "cut short", copy->written);
	return 0;
}

static int copy_all(struct copy *copy)
{
	struct inflater *inflater;
	int err = copy_read(copy);

	if (err)
		return err;
	copy->bytes->codec = codec_detect(copy->in);
	if (copy->bytes->codec == CODEC_NONE) {
		while (!err && copy->in.len)
			err = copy_write(copy, copy->in) ?: copy_read(copy);
		return err;
	}

	inflater = inflater_new(copy->bytes->codec);
	err = copy_inflating(copy, inflater);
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

static int bytes_copy(struct bytes *bytes, struct source *source, int fd, u64 limit, u64 total)
{
	int out_fd = bytes_temporary(source), err;
	struct copy *copy;

	if (out_fd < 0)
		return out_fd;
	copy = xcalloc(1, sizeof(*copy));
	copy->bytes = bytes;
	copy->source = source;
	copy->in_fd = fd;
	copy->out_fd = out_fd;
	copy->limit = limit;
	copy->total = total;
	err = copy_all(copy);
	if (!err && copy->written && !bytes_map(bytes, out_fd, copy->written))
		err = fail(source, "cannot map", "");
	close(out_fd);
	free(copy);
	return err;
}

int bytes_load(struct bytes *bytes, struct source *source, int fd, u64 limit)
{
	struct stat st;
	u64 size;

	if (fstat(fd, &st))
		return fail(source, "cannot read", "");
	/* The files of tracefs have a size of 0, so they are copied like a pipe. */
	size = S_ISREG(st.st_mode) ? st.st_size : 0;
	if (size && !lseek(fd, 0, SEEK_CUR) && bytes_map(bytes, fd, size)) {
		if (codec_detect(bytes->data) == CODEC_NONE)
			return bytes->check_header(source, bytes->data);
		bytes_free(bytes);
	}
	return bytes_copy(bytes, source, fd, limit, size);
}

void bytes_free(struct bytes *bytes)
{
	if (bytes->data.len)
		munmap((void *)bytes->data.at, bytes->data.len);
	bytes->data = (struct span){};
}
