// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/caller.h"
#include "record/os.h"
#include "record/outfile.h"

bool outfile_is_full(int err)
{
	return err == -ENOSPC || err == -EDQUOT;
}

int outfile_error(struct diag *diag, int err, const char *path)
{
	return diag_error(diag, err, "cannot write %s: %s; %schoose another place with -o", path,
			  strerror(-err), outfile_is_full(err) ? "make room, or " : "");
}

static int open_directory_of(const char *path, int flags)
{
	return os_open(AT_FDCWD, flags, "%.*s.", (int)(basename(path) - path), path);
}

static int check_directory(const char *path)
{
	int dir = open_directory_of(path, O_PATH), err;

	if (dir < 0)
		return dir;
	err = faccessat(dir, ".", W_OK | X_OK, AT_EACCESS) ? -errno : 0;
	close(dir);
	return err;
}

int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag)
{
	const char *target = path;
	bool exists;
	char real[PATH_MAX];
	struct stat status;
	int err;

	exists = !stat(path, &status);
	/* Such as a link that the kernel would not let us follow. */
	if (!exists && errno != ENOENT)
		return outfile_error(diag, -errno, path);
	if (!*path || !strcmp(path, "-") || (exists && !S_ISREG(status.st_mode)))
		return diag_error(diag, -EINVAL,
				  "cannot write a trace to '%s', which is not a regular file; name one with -o",
				  path);
	if (exists && !lstat(path, &status) && S_ISLNK(status.st_mode) && realpath(path, real))
		target = real;
	if (strlen(target) >= OUTFILE_MAX_PATH)
		return outfile_error(diag, -ENAMETOOLONG, path);
	memcpy(resolved, target, strlen(target) + 1);
	err = check_directory(resolved);
	return err ? outfile_error(diag, err, path) : 0;
}

int outfile_create(struct outfile *file, const char *path, bool public)
{
	mode_t mask = umask(0);

	umask(mask);
	snprintf(file->temporary, sizeof(file->temporary), "%s.XXXXXX", path);
	file->fd = mkostemp(file->temporary, O_CLOEXEC);
	if (file->fd < 0) {
		file->temporary[0] = '\0';
		return -errno;
	}
	if (public)
		fchmod(file->fd, 0666 & ~mask);
	caller_give(file->fd);
	return 0;
}

int outfile_rename(const char *from, const char *to, bool replace)
{
	if (!replace) {
		if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
			return 0;
		/* Not every file system knows the flag. */
		if (errno == EEXIST || !access(to, F_OK))
			return -EEXIST;
	}
	return rename(from, to) ? -errno : 0;
}

int outfile_commit(struct outfile *file, const char *path, bool replace)
{
	int err = fsync(file->fd) ? -errno : outfile_rename(file->temporary, path, replace);
	int dir;

	if (err)
		return err;
	file->temporary[0] = '\0';
	/* The name must outlast a crash too. */
	dir = open_directory_of(path, O_RDONLY);
	if (dir >= 0)
		fsync(dir);
	os_close(&dir);
	return 0;
}

void outfile_close(struct outfile *file)
{
	if (file->temporary[0])
		unlink(file->temporary);
	file->temporary[0] = '\0';
	os_close(&file->fd);
}
