/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A temporary file that gets its final name only when it is complete and synced. If the program
 * calls exit() before that, the newest such file is removed.
 */
#ifndef UTIL_TEMPFILE_H
#define UTIL_TEMPFILE_H

#include <limits.h>

#include "util/base.h"

struct tempfile {
	int fd;
	char temporary[PATH_MAX];
};

/* These return 0 or a negative errno value. */

/* Creates the file in the directory of @path. Only its owner can read it, unless it is @public. */
int tempfile_create(struct tempfile *tempfile, const char *path, bool public);
/* Syncs and renames it. Without @replace, it fails with -EEXIST if @path exists; retry then. */
int tempfile_commit(struct tempfile *tempfile, const char *path, bool replace);
/* Renames any file in the same way. */
int tempfile_rename(const char *from, const char *to, bool replace);

/* Prevents the file's removal, once the caller has renamed it. */
void tempfile_keep(struct tempfile *tempfile);
/* Removes the file's name, and leaves it open. */
void tempfile_unlink(struct tempfile *tempfile);
/* Closes the file, and removes it unless committed. This is safe after a failed creation. */
void tempfile_close(struct tempfile *tempfile);

#endif
