// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/host/process.h"
#include "record/store/store.h"

bool outfile_is_full(int err)
{
	return err == -ENOSPC || err == -EDQUOT;
}

int outfile_error(struct diag *diag, int err, const char *path)
{
	if (!err)
		return 0;
	return diag_error(diag, err, "cannot write %s: %s; %schoose another path with -o", path,
			  strerror(-err), outfile_is_full(err) ? "make room, or " : "");
}

int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag)
{
	const char *target = path;
	char real[PATH_MAX];
	struct stat status;
	bool exists;

	exists = !stat(path, &status);
	/* For example, fs.protected_symlinks may forbid following a link. */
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
	snprintf(real, sizeof(real), "%.*s.", (int)(basename(resolved) - resolved), resolved);
	if (faccessat(AT_FDCWD, real, W_OK | X_OK, AT_EACCESS))
		return outfile_error(diag, -errno, path);
	return 0;
}

int outfile_create(struct tempfile *file, const char *path, bool public)
{
	int err = tempfile_create(file, path, public);

	if (!err)
		sudo_chown(file->fd);
	return err;
}
