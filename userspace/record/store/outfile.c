// SPDX-License-Identifier: GPL-2.0
#include <stdio.h>

#include "record/host/process.h"
#include "record/store/store.h"
#include "util/os.h"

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
	char real[PATH_MAX];
	int err = tempfile_resolve(path, real);

	if (!*path || !strcmp(path, "-") || err == -EINVAL)
		return diag_error(diag, -EINVAL,
				  "cannot write a trace to '%s', which is not a regular file; name one with -o",
				  path);
	if (err || snprintf(resolved, OUTFILE_MAX_PATH, "%s", real) >= OUTFILE_MAX_PATH)
		return outfile_error(diag, err ?: -ENAMETOOLONG, path);
	snprintf(real, sizeof(real), "%.*s.", (int)(os_basename(resolved) - resolved), resolved);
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
