// SPDX-License-Identifier: GPL-2.0
#include <aio.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include "record/host/process.h"
#include "record/store/store.h"
#include "trace/spool.h"
#include "util/os.h"
#include "util/units.h"

/* On a full disk, the trace's pages can be this far ahead of the freed part of the spool. */
#define RESERVE_MARGIN	(128 << 10)

struct disk {
	const struct store_setup *setup;
	char spool_path[PATH_MAX];
	int fd;
	bool keep_spool;
	struct spool_writer spool;
	struct aiocb sync;
	bool syncing;
	u32 head_written[HEAD_PARTS];
	struct bytebuf text;		/* metadata that is waiting for a checkpoint */
	struct file_layout layout;

	/* This unlinked file reserves space, so that the trace can be written on a full disk. */
	int reserve;
	u64 reserved;
	u64 head_size;			/* that is written before any of the spool is freed */
};

/* Gives @file the first free name of the form PATH.SUFFIX, PATH.SUFFIX.2 and so on. */
static int set_aside(struct tempfile *file, const char *path, const char *suffix, char to[PATH_MAX])
{
	int err = -EEXIST;

	for (u32 number = 1; err == -EEXIST; number++) {
		int len = snprintf(to, PATH_MAX, "%s.%s", path, suffix);

		if (number > 1)
			snprintf(to + len, PATH_MAX - len, ".%u", number);
		err = tempfile_commit(file, to, false);
	}
	return err;
}

static int set_old_spool_aside(struct disk *disk)
{
	const struct store_setup *setup = disk->setup;
	struct tempfile old = { open(disk->spool_path, O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK) };
	bool in_use = old.fd >= 0 && flock(old.fd, LOCK_EX | LOCK_NB) && errno == EWOULDBLOCK;
	char aside[PATH_MAX];
	int err;

	memcpy(old.temporary, disk->spool_path, PATH_MAX);
	err = in_use ? -EBUSY : set_aside(&old, setup->path, "unfinished", aside);
	os_close(&old.fd);
	if (in_use)
		return diag_error(setup->diag, err,
				  "another gpuline is recording to %s; choose another name with -o",
				  setup->path);
	if (err && err != -ENOENT)
		return outfile_error(setup->diag, err, disk->spool_path);
	if (!err)
		diag_warn(setup->diag, "an earlier recording was never finished; it is now %s",
			  aside);
	return 0;
}

/* The spool is locked before it gets its name, so no other recorder thinks it abandoned. */
static int create_spool(struct disk *disk)
{
	const struct store_setup *setup = disk->setup;
	struct tempfile file;
	int err = outfile_create(&file, setup->path, setup->public);

	if (err)
		return outfile_error(setup->diag, err, setup->path);
	flock(file.fd, LOCK_EX);
	do {
		err = tempfile_commit(&file, disk->spool_path, false);
		if (!err) {
			disk->fd = file.fd;
			return 0;
		}
		err = err == -EEXIST ? set_old_spool_aside(disk) :
				       outfile_error(setup->diag, err, setup->path);
	} while (!err);
	tempfile_close(&file);
	return err;
}

int disk_open(struct disk **result, const struct store_setup *setup)
{
	struct disk *disk = xcalloc(1, sizeof(*disk));
	struct tempfile reserve;

	*result = disk;
	disk->setup = setup;
	disk->fd = -1;
	snprintf(disk->spool_path, sizeof(disk->spool_path), "%s" SPOOL_SUFFIX, setup->path);
	outfile_create(&reserve, setup->path, false);
	tempfile_unlink(&reserve);
	disk->reserve = reserve.fd;
	return create_spool(disk);
}

void disk_close(struct disk *disk)
{
	if (!disk)
		return;
	while (disk->syncing && aio_error(&disk->sync) == EINPROGRESS)
		aio_suspend(&(const struct aiocb *){ &disk->sync }, 1, NULL);
	if (disk->fd >= 0 && !disk->keep_spool)
		unlink(disk->spool_path);
	os_close(&disk->fd);
	os_close(&disk->reserve);
	vec_free(&disk->text);
	free(disk->layout.cpu_buffers);
	free(disk);
}

static u64 disk_size(const struct disk *disk)
{
	const struct store_setup *setup = disk->setup;

	return file_layout_size(&disk->layout, setup->head, setup->meta, setup->tasks);
}

/* The trace is larger than the spool by the unused ends of its pages. */
static int keep_reserve(struct disk *disk)
{
	u64 trace = disk_size(disk), spool = disk->spool.size;
	u64 wanted = RESERVE_MARGIN + disk->head_size + (trace > spool ? trace - spool : 0);
	int err;

	if (disk->reserve < 0 || wanted <= disk->reserved)
		return 0;
	wanted += RESERVE_MARGIN / 2;
	pace_allow_rest(false);
	err = fallocate(disk->reserve, 0, disk->reserved, wanted - disk->reserved) ? -errno : 0;
	pace_allow_rest(true);
	if (outfile_is_full(err))
		return err;
	if (err)
		os_close(&disk->reserve);
	disk->reserved = wanted;
	return 0;
}

static bool is_over_limit(const struct disk *disk, u64 more)
{
	return max(disk_size(disk), disk->spool.size) + more > disk->setup->max_size;
}

static void add_new_head(struct disk *disk)
{
	for (u32 i = 0; i < HEAD_PARTS; i++) {
		const struct bytebuf *part = &disk->setup->head->part[i];

		if (part->len > disk->head_written[i])
			spool_add_text(&disk->spool, SPOOL_HEAD, i,
				       part->at + disk->head_written[i],
				       part->len - disk->head_written[i]);
		disk->head_written[i] = part->len;
	}
}

/*
 * A GPU hang can take the machine down, and writeback may wait half a minute, so sync the spool.
 * The sync is asynchronous, because waiting for the disk here would lose events.
 */
static void start_sync(struct disk *disk)
{
	if (disk->syncing && aio_error(&disk->sync) == EINPROGRESS)
		return;
	disk->sync = (struct aiocb){ .aio_fildes = disk->fd };
	disk->sync.aio_sigevent.sigev_notify = SIGEV_NONE;
	disk->syncing = !aio_fsync(O_DSYNC, &disk->sync);
}

int disk_checkpoint(struct disk *disk)
{
	disk->setup->totals->size = disk_size(disk);
	meta_write_progress(disk->setup->meta, &disk->text);
	if (is_over_limit(disk, disk->text.len))
		return -EMSGSIZE;
	add_new_head(disk);
	spool_add_text(&disk->spool, SPOOL_META, 0, disk->text.at, disk->text.len);
	disk->text.len = 0;
	start_sync(disk);
	return disk->spool.err;
}

int disk_begin(struct disk *disk)
{
	const struct store_setup *setup = disk->setup;
	int err;

	file_layout_init(&disk->layout, &setup->page, setup->cpus);
	if (is_over_limit(disk, setup->page.page_size))
		return diag_error(setup->diag, -EFBIG,
				  "a trace of this machine takes %s before its first event; raise --max-size",
				  units_size(disk_size(disk)).text);
	disk->head_size = disk_size(disk);
	spool_begin(&disk->spool, disk->fd, &setup->page, setup->cpus);
	meta_write_fixed(setup->meta, &disk->text);
	err = keep_reserve(disk) ?: disk_checkpoint(disk);
	return outfile_error(setup->diag, err == -EMSGSIZE ? -EFBIG : err, setup->path);
}

int disk_add(struct disk *disk, const struct raw_page *raw)
{
	int err;

	if (is_over_limit(disk, disk->layout.page.page_size + sizeof(struct spool_record)))
		return -EMSGSIZE;
	err = keep_reserve(disk);
	if (err)
		return err;
	/* The symbols that the page refers to must precede it in the spool. */
	add_new_head(disk);
	spool_add_raw_page(&disk->spool, raw);
	if (!disk->spool.err)
		file_layout_add(&disk->layout, raw);
	return disk->spool.err;
}

void disk_add_task(struct disk *disk, const struct meta_task *task)
{
	meta_write_task(task, &disk->text);
}

static int convert_spool(struct disk *disk, struct spool_reader *reader, int fd)
{
	return spool_rewind(reader) ?:
	       dat_write(fd, &disk->layout, disk->setup->head, disk->setup->meta,
			 (struct page_source){ spool_next_page, reader });
}

/* The spool stays intact until the trace is complete, unless the disk has no room for both. */
static int write_trace(struct disk *disk, struct spool_reader *reader, int fd)
{
	struct statvfs space;
	int err = -ENOSPC;

	if (fstatvfs(fd, &space) || !space.f_blocks ||
	    (u64)(geteuid() ? space.f_bavail : space.f_bfree) * space.f_frsize >= disk_size(disk))
		err = convert_spool(disk, reader, fd);
	if (!outfile_is_full(err) || ftruncate(fd, 0))
		return err;
	reader->consume = true;
	return convert_spool(disk, reader, fd);
}

static int commit_trace(struct disk *disk, struct tempfile *file, bool failed, char saved[PATH_MAX])
{
	const char *path = disk->setup->path;
	int err = tempfile_commit(file, path, !failed);

	snprintf(saved, PATH_MAX, "%s", path);
	return err == -EEXIST ? set_aside(file, path, "partial", saved) : err;
}

static int explain_failure(struct disk *disk, struct tempfile *file, bool consumed, int err)
{
	const struct store_setup *setup = disk->setup;
	char saved[PATH_MAX];

	/* Part of the spool has been freed, so the partial trace is the only copy of it. */
	if (consumed && !set_aside(file, setup->path, "partial", saved)) {
		disk->keep_spool = false;
		return diag_error(setup->diag, err,
				  "cannot finish %s: %s; the first part of the recording is in %s",
				  setup->path, strerror(-err), saved);
	}
	meta_write_progress(setup->meta, &disk->text);
	meta_write_result(setup->meta, &disk->text);
	spool_add_text(&disk->spool, SPOOL_META, 0, disk->text.at, disk->text.len);
	return diag_error(setup->diag, err,
			  "cannot write %s: %s; the recording is in %s, which gpuline reads and 'gpuline record --recover' converts",
			  setup->path, strerror(-err), disk->spool_path);
}

int disk_finish(struct disk *disk, bool failed)
{
	const struct store_setup *setup = disk->setup;
	char saved[PATH_MAX] = "";
	struct spool_reader reader = { .fd = disk->fd, .size = disk->spool.size };
	struct tempfile file = { .fd = -1 };
	u32 *tasks = &setup->meta->tasks.len;
	int err;

	disk->keep_spool = true;
	os_close(&disk->reserve);
	/* The size limit may have left no room for the tasks of the last pass. */
	while (*tasks &&
	       file_layout_size(&disk->layout, setup->head, setup->meta, *tasks) > setup->max_size)
		--*tasks;
	err = outfile_create(&file, setup->path, setup->public) ?:
	      write_trace(disk, &reader, file.fd) ?: commit_trace(disk, &file, failed, saved);
	if (err) {
		explain_failure(disk, &file, reader.consumed, err);
	} else {
		disk->keep_spool = false;
		memcpy(setup->totals->last, saved, sizeof(saved));
		setup->totals->size = lseek(file.fd, 0, SEEK_END);
	}
	tempfile_close(&file);
	return err;
}

int spool_recover(const char *path, const char *output, struct diag *diag)
{
	struct spool_reader reader = { .fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) };
	struct tempfile file = { .fd = -1 };
	char resolved[OUTFILE_MAX_PATH];
	struct stat status;
	int err;

	if (reader.fd < 0)
		return diag_error(diag, -errno,
				  "cannot open %s: %s; name the spool that a recording left", path,
				  strerror(errno));
	reader.size = !fstat(reader.fd, &status) && S_ISREG(status.st_mode) ? status.st_size : 0;
	err = outfile_check(output, resolved, diag) ?:
	      outfile_error(diag, outfile_create(&file, resolved, false), output) ?:
	      spool_to_dat(&reader, path, file.fd, diag) ?:
	      outfile_error(diag, tempfile_commit(&file, resolved, true), output);
	tempfile_close(&file);
	close(reader.fd);
	return err;
}
