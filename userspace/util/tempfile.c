// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "util/os.h"
#include "util/tempfile.h"

static char unfinished[PATH_MAX];
static pid_t creator;

/* A forked child inherits this exit handler, but the file is its parent's. */
static void remove_unfinished(void)
{
	if (*unfinished && creator == getpid())
		unlink(unfinished);
}

int tempfile_create(struct tempfile *tempfile, const char *path, bool public)
{
	mode_t mask = umask(0);

	umask(mask);
	tempfile->fd = -1;
	errno = ENAMETOOLONG;
	if (snprintf(tempfile->temporary, PATH_MAX, "%s.XXXXXX", path) < PATH_MAX)
		tempfile->fd = mkostemp(tempfile->temporary, O_CLOEXEC);
	if (tempfile->fd < 0) {
		tempfile->temporary[0] = '\0';
		return -errno;
	}
	if (!creator)
		atexit(remove_unfinished);
	creator = getpid();
	memcpy(unfinished, tempfile->temporary, PATH_MAX);
	if (public)
		fchmod(tempfile->fd, 0666 & ~mask);
	return 0;
}

int tempfile_rename(const char *from, const char *to, bool replace)
{
	if (!replace) {
		if (!renameat2(AT_FDCWD, from, AT_FDCWD, to, RENAME_NOREPLACE))
			return 0;
		/* Not every file system supports RENAME_NOREPLACE. */
		if (errno == EEXIST || !access(to, F_OK))
			return -EEXIST;
	}
	return rename(from, to) ? -errno : 0;
}

void tempfile_keep(struct tempfile *tempfile)
{
	if (!strcmp(unfinished, tempfile->temporary))
		unfinished[0] = '\0';
	tempfile->temporary[0] = '\0';
}

int tempfile_commit(struct tempfile *tempfile, const char *path, bool replace)
{
	int err = fsync(tempfile->fd) ? -errno :
		  tempfile_rename(tempfile->temporary, path, replace);
	int dir;

	if (err)
		return err;
	tempfile_keep(tempfile);
	/* The new name must survive a crash too. */
	dir = os_open(AT_FDCWD, O_RDONLY, "%.*s.", (int)(basename(path) - path), path);
	if (dir >= 0)
		fsync(dir);
	os_close(&dir);
	return 0;
}

void tempfile_unlink(struct tempfile *tempfile)
{
	if (tempfile->temporary[0])
		unlink(tempfile->temporary);
	tempfile_keep(tempfile);
}

void tempfile_close(struct tempfile *tempfile)
{
	tempfile_unlink(tempfile);
	os_close(&tempfile->fd);
}
