/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A file that gets its name only when it is complete and synced. Until then it has none, so nothing
 * is left of it if the program is killed. On a file system without O_TMPFILE it has a temporary
 * name, and the newest such file is removed by exit(), SIGHUP, SIGINT and SIGTERM.
 */
#ifndef UTIL_TEMPFILE_H
#define UTIL_TEMPFILE_H

#include <limits.h>

#include "util/base.h"

struct tempfile {
	int fd;
	char temporary[PATH_MAX];	/* or empty */
};

/* These return 0 or a negative errno value. */

/* Sets @target to @path or, for a link, to where that leads. -EINVAL: it is not a regular file. */
int tempfile_resolve(const char *path, char target[PATH_MAX]);
/* Creates the file beside @path's target. Only its owner can read it, unless it is @public. */
int tempfile_create(struct tempfile *tempfile, const char *path, bool public);
/* Syncs and names it. With @replace it replaces @path's target; else it can fail with -EEXIST. */
int tempfile_commit(struct tempfile *tempfile, const char *path, bool replace);

/* Removes the file's temporary name, and leaves it open. */
void tempfile_unlink(struct tempfile *tempfile);
/* Closes the file, and removes it unless committed. This is safe after a failed creation. */
void tempfile_close(struct tempfile *tempfile);

#endif
