// SPDX-License-Identifier: GPL-2.0
#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

#include "input/file/source.h"
#include "trace/dat_format.h"
#include "trace/limits.h"
#include "util/os.h"
#include "util/units.h"

/* libarchive decompresses this much at a time. A longer read would lose more before an error. */
#define BLOCK_SIZE	(64 << 10)
/* The largest window, which "zstd --long=31" asks for. Only what is used takes memory. */
#define ZSTD_WINDOW_LOG	(sizeof(size_t) > sizeof(u32) ? 31 : 30)

struct copy {
	struct bytes *bytes;
	struct source *source;
	struct archive *archive;
	u64 limit;
	u64 size;		/* of the file; 0 for a pipe */
	ssize_t len;		/* of @block; negative after an error */
	char block[BLOCK_SIZE];

	/* The rest is for copy_feed(). */
	gzFile file;
	ZSTD_DCtx *zstd;
	ZSTD_inBuffer in;
	size_t zstd_status;
	u64 consumed;
	const char *problem;	/* why it ended early; or NULL */
	char packed[BLOCK_SIZE], unpacked[BLOCK_SIZE];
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

static int bytes_map(struct bytes *bytes, const struct source *source, int fd, u64 size)
{
	void *at;

	errno = EFBIG;
	at = size <= SIZE_MAX ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0) : MAP_FAILED;
	if (at == MAP_FAILED)
		return fail(source, "cannot map", "");
	bytes->data = (struct span){ at, size };
	return 0;
}

static bool copy_fill(struct copy *copy)
{
	int len = gzread(copy->file, copy->packed, BLOCK_SIZE), status;
	const char *message = gzerror(copy->file, &status);

	if (status == Z_MEM_ERROR)
		out_of_memory();
	if (status != Z_OK)
		copy->problem = strrchr(message, ':') + strlen(": ");
	copy->in = (ZSTD_inBuffer){ copy->packed, max(len, 0) };
	copy->consumed = gzoffset(copy->file) > 0 ? (u64)gzoffset(copy->file) :
						    copy->consumed + copy->in.size;
	return copy->in.size;
}

/*
 * Gives libarchive its input. Its own filters for gzip and zstd are not used, because the first
 * ignores the checksum and the second refuses a large window. gzread() passes other data through.
 */
static la_ssize_t copy_feed(struct archive *archive, void *context, const void **block)
{
	struct copy *copy = context;
	ZSTD_outBuffer out = { copy->unpacked, BLOCK_SIZE };

	*block = copy->zstd ? copy->unpacked : copy->packed;
	if (!copy->zstd) {
		if (copy->in.pos == copy->in.size)
			copy_fill(copy);
		copy->in.pos = copy->in.size;
		return (la_ssize_t)copy->in.size;
	}
	while (!out.pos && !ZSTD_isError(copy->zstd_status) &&
	       (copy->in.pos < copy->in.size || copy_fill(copy)))
		copy->zstd_status = ZSTD_decompressStream(copy->zstd, &out, &copy->in);
	if (!out.pos && copy->zstd_status)
		copy->problem = ZSTD_isError(copy->zstd_status) ?
				ZSTD_getErrorName(copy->zstd_status) : "unexpected end of file";
	return (la_ssize_t)out.pos;
}

/* Returns why the data has ended early, or NULL. */
static const char *copy_problem(const struct copy *copy)
{
	if (archive_errno(copy->archive) == ENOMEM)
		out_of_memory();
	if (copy->problem || copy->len >= 0)
		return copy->problem;
	return archive_error_string(copy->archive) ?: "unexpected end of file";
}

static int copy_refuse(const struct copy *copy, const char *otherwise)
{
	const char *problem = copy_problem(copy);

	if (!problem)
		return source_error(copy->source, -EINVAL, "%s", otherwise);
	return source_error(copy->source, -EINVAL,
			    "cannot be read or unpacked (%s); get a whole copy, or try its own tool",
			    problem);
}

/* Moves to the next file of an archive, or to the only one of other data. */
static bool copy_next(struct copy *copy, struct archive_entry **entry)
{
	int status = archive_read_next_header(copy->archive, entry);

	copy->len = status < ARCHIVE_WARN ? status : 0;
	return status == ARCHIVE_OK || status == ARCHIVE_WARN;
}

static struct span copy_read(struct copy *copy)
{
	copy->len = archive_read_data(copy->archive, copy->block, BLOCK_SIZE);
	if (copy->source->progress)
		copy->source->progress(copy->consumed, copy->size);
	return (struct span){ copy->block, max(copy->len, 0) };
}

static int copy_write(const struct copy *copy, int fd, u64 offset)
{
	if (offset > LIMIT_UNPACKED)
		return source_error(copy->source, -EFBIG,
				    "gives more than %s, the limit for a pipe or a compressed file; save it as a plain file first",
				    units_size(LIMIT_UNPACKED).text);
	if (!within_ratio(copy->consumed, offset))
		return source_error(copy->source, -EFBIG,
				    "grows to more than %d times its size, which is the limit; if it really is a trace, decompress it first",
				    LIMIT_RATIO);
	errno = -os_write_at(fd, copy->block, copy->len, offset);
	return errno ? fail_copy(copy->source) : 0;
}

/* Maps a copy of the current member, whose first block has been read. */
static int copy_member(struct copy *copy)
{
	int fd = bytes_temporary(copy->source), err = min(fd, 0);
	u64 written = 0;

	while (!err && copy->len > 0 && written < (copy->limit ?: UINT64_MAX)) {
		err = copy_write(copy, fd, written);
		written += copy->len;
		copy_read(copy);
	}
	if (copy_problem(copy))
		source_damage(copy->source,
			      "only its first %llu bytes can be read or unpacked (%s); the rest is missing",
			      (unsigned long long)written, copy_problem(copy));
	err = err ?: bytes_map(copy->bytes, copy->source, fd, written);
	os_close(&fd);
	return err;
}

/* An archive may hold other files beside its one trace, such as notes or a kernel log. */
static int copy_archive(struct copy *copy, struct archive_entry *entry)
{
	struct bytes *bytes = copy->bytes;
	int err = 0;

	bytes->packing = "an archive";
	do {
		if (!bytes->is_trace(copy_read(copy)))
			continue;
		if (bytes->data.len)
			return source_error(copy->source, -EINVAL,
					    "holds more than one trace, such as %s; unpack it, and name one",
					    archive_entry_pathname(entry) ?: "its last");
		err = copy_member(copy);
	} while (!err && copy->len >= 0 && copy_next(copy, &entry));
	if (err || bytes->data.len)
		return err;
	return copy_refuse(copy, "has no trace in it that is not packed again; unpack it first");
}

static int copy_load(struct copy *copy, int fd)
{
	bool mappable = copy->size && !lseek(fd, 0, SEEK_CUR);
	struct archive *archive = copy->archive;
	struct bytes *bytes = copy->bytes;
	struct archive_entry *entry;
	struct span start;
	int err;

	if (!copy_fill(copy) && !copy->problem)
		return 0;
	start = (struct span){ copy->packed, copy->in.size };
	if (!gzdirect(copy->file))
		bytes->packing = "gzip";
	/* A skippable frame may come first, as from pzstd. It has one of 16 magic numbers. */
	if (span_starts(start, ZSTD_MAGIC) ||
	    (start.len > 3 && (*start.at & 0xf0) == 0x50 && !memcmp(start.at + 1, "*M\x18", 3))) {
		bytes->packing = "zstd";
		copy->zstd = must_alloc(ZSTD_createDCtx());
		ZSTD_DCtx_setParameter(copy->zstd, ZSTD_d_windowLogMax, ZSTD_WINDOW_LOG);
	}
	copy->len = archive_read_open(archive, copy, NULL, copy_feed, NULL);
	if (copy->len || !copy_next(copy, &entry))
		return copy_refuse(copy, "is not a trace, or is empty once unpacked");
	if (archive_format(archive) != ARCHIVE_FORMAT_RAW)
		return copy_archive(copy, entry);

	if (archive_filter_code(archive, 0) != ARCHIVE_FILTER_NONE)
		bytes->packing = archive_filter_name(archive, 0);
	start = copy_read(copy);
	if (!start.len)
		return copy_refuse(copy, "is empty once unpacked");
	err = bytes->check_header(copy->source, start);
	/* Not every file system can map its files. */
	if (err || (mappable && !bytes->packing && !bytes_map(bytes, copy->source, fd, copy->size)))
		return err;
	return copy_member(copy);
}

int bytes_load(struct bytes *bytes, struct source *source, int fd, u64 limit)
{
	/* libarchive's other formats look like text, or need another program. */
	static int (*const supports[])(struct archive *archive) = {
		archive_read_support_filter_xz, archive_read_support_filter_bzip2,
		archive_read_support_filter_lz4, archive_read_support_format_zip_streamable,
		archive_read_support_format_tar, archive_read_support_format_raw,
		archive_read_support_format_empty,
	};
	int own_fd = fcntl(fd, F_DUPFD_CLOEXEC, 0), err;
	struct archive *archive;
	struct copy *copy;
	struct stat st;

	if (own_fd < 0)
		return fail(source, "cannot read", "");
	copy = xmalloc(sizeof(*copy));
	archive = must_alloc(archive_read_new());
	*copy = (struct copy){ bytes, source, archive, limit };
	copy->file = must_alloc(gzdopen(own_fd, "r"));
	for (size_t i = 0; i < ARRAY_SIZE(supports); i++)
		if (supports[i](archive) == ARCHIVE_FATAL)
			out_of_memory();
	/* The files of tracefs have a size of 0, so they are copied like a pipe. */
	if (!fstat(fd, &st) && S_ISREG(st.st_mode))
		copy->size = st.st_size;
	err = copy_load(copy, fd);
	archive_read_free(copy->archive);
	ZSTD_freeDCtx(copy->zstd);
	gzclose(copy->file);
	free(copy);
	return err;
}

void bytes_free(struct bytes *bytes)
{
	if (bytes->data.len)
		munmap((void *)bytes->data.at, bytes->data.len);
	bytes->data = (struct span){};
}
