// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <linux/fs.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "util/os.h"
#include "util/tempfile.h"
#include "util/units.h"

static char unfinished[PATH_MAX];
static pid_t creator;

/* A forked child inherits the handlers, but the file is its parent's. */
static void remove_unfinished(void)
{
	if (*unfinished && creator == getpid())
		unlink(unfinished);
}

static void remove_and_die(int number)
{
	remove_unfinished();
	signal(number, SIG_DFL);
	raise(number);
}

static struct short_text fd_path(int fd)
{
	return short_phrase("/proc/self/fd/%d", fd);
}

/* The kernel follows the link, so that fs.protected_symlinks applies. */
int tempfile_resolve(const char *path, char target[PATH_MAX])
{
	struct stat status = { .st_mode = S_IFREG };
	bool dangling;
	ssize_t len;
	int fd;

	if (snprintf(target, PATH_MAX, "%s", path) >= PATH_MAX)
		return -ENAMETOOLONG;
	dangling = stat(path, &status);
	if (!S_ISREG(status.st_mode))
		return -EINVAL;
	if (lstat(path, &status) || !S_ISLNK(status.st_mode))
		return 0;
	fd = open(path, O_CLOEXEC | (dangling ? O_WRONLY | O_CREAT : O_PATH), 0600);
	len = fd < 0 ? -1 : readlink(fd_path(fd).text, target, PATH_MAX - 1);
	len = len < 0 ? -errno : len;
	os_close(&fd);
	target[max(len, 0)] = '\0';
	if (dangling)
		unlink(target);
	return min(len, 0);
}

static int create_named(struct tempfile *tempfile, const char *path)
{
	static const int fatal[] = { SIGHUP, SIGINT, SIGTERM };

	if (!creator)
		atexit(remove_unfinished);
	creator = getpid();
	for (u32 i = 0; i < ARRAY_SIZE(fatal); i++)
		if (signal(fatal[i], remove_and_die) == SIG_IGN)
			signal(fatal[i], SIG_IGN);
	snprintf(unfinished, PATH_MAX, "%.*s.XXXXXX", PATH_MAX - 8, path);
	tempfile->fd = mkostemp(unfinished, O_CLOEXEC);
	if (tempfile->fd < 0)
		unfinished[0] = '\0';
	memcpy(tempfile->temporary, unfinished, PATH_MAX);
	return tempfile->fd < 0 ? -errno : 0;
}

static int open_directory(const char *path, int flags)
{
	return os_open(AT_FDCWD, flags, "%.*s.", (int)(os_basename(path) - path), path);
}

int tempfile_create(struct tempfile *tempfile, const char *path, bool public)
{
	char target[PATH_MAX];
	mode_t mask = umask(0);
	int err = tempfile_resolve(path, target);

	umask(mask);
	*tempfile = (struct tempfile){ err ?: open_directory(target, O_RDWR | O_TMPFILE) };
	/* Such a file can be given a name only through /proc. */
	if (!err && access(fd_path(tempfile->fd).text, F_OK)) {
		os_close(&tempfile->fd);
		err = create_named(tempfile, target);
	}
	if (!err && public)
		fchmod(tempfile->fd, 0666 & ~mask);
	return err;
}

static void forget_name(struct tempfile *tempfile)
{
	if (!strcmp(unfinished, tempfile->temporary))
		unfinished[0] = '\0';
	tempfile->temporary[0] = '\0';
}

static int give_name(struct tempfile *tempfile, const char *path, bool replace)
{
	struct short_text unnamed = fd_path(tempfile->fd);
	char *from = tempfile->temporary;

	if (!*from) {
		if (!linkat(AT_FDCWD, unnamed.text, AT_FDCWD, path, AT_SYMLINK_FOLLOW))
			return 0;
		if (errno != EEXIST || !replace)
			return -errno;
		/* Only rename() can replace a file. */
		snprintf(from, PATH_MAX, "%.*s.%" PRIx64, PATH_MAX - 18, path, os_now());
		if (linkat(AT_FDCWD, unnamed.text, AT_FDCWD, from, AT_SYMLINK_FOLLOW))
			return -errno;
	} else if (!replace) {
		if (!syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, path, RENAME_NOREPLACE))
			return 0;
		/* Not every file system supports RENAME_NOREPLACE. */
		if (errno == EEXIST || !access(path, F_OK))
			return -EEXIST;
	}
	return rename(from, path) ? -errno : 0;
}

int tempfile_commit(struct tempfile *tempfile, const char *path, bool replace)
{
	char target[PATH_MAX];
	int err = replace ? tempfile_resolve(path, target) : 0, dir;

	path = replace ? target : path;
	if (!err && tempfile->fd >= 0 && fsync(tempfile->fd))
		err = -errno;
	err = err ?: give_name(tempfile, path, replace);
	if (err)
		return err;
	forget_name(tempfile);
	/* The new name must survive a crash too. */
	dir = open_directory(path, O_RDONLY);
	if (dir >= 0)
		fsync(dir);
	os_close(&dir);
	return 0;
}

void tempfile_unlink(struct tempfile *tempfile)
{
	if (tempfile->temporary[0])
		unlink(tempfile->temporary);
	forget_name(tempfile);
}

void tempfile_close(struct tempfile *tempfile)
{
	tempfile_unlink(tempfile);
	os_close(&tempfile->fd);
}
