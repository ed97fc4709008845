/* SPDX-License-Identifier: GPL-2.0 */
/* A file that gets its name only once it is whole and on the disk. */
#ifndef UTIL_TEMPFILE_H
#define UTIL_TEMPFILE_H

#include <limits.h>

#include "util/base.h"

struct tempfile {
	int fd;
	char temporary[PATH_MAX];
};

/* These return 0 or a negative errno value. */

/* In the directory of @path. Only its owner can read it, unless it is @public. */
int tempfile_create(struct tempfile *tempfile, const char *path, bool public);
/* Without @replace, -EEXIST if the name is taken; then it can be called again. */
int tempfile_commit(struct tempfile *tempfile, const char *path, bool replace);
/* The renaming alone, for any file. */
int tempfile_rename(const char *from, const char *to, bool replace);

/* Prevents the file's removal, once the caller has renamed it. */
void tempfile_keep(struct tempfile *tempfile);
/* Removes the file's name, and leaves it open. */
void tempfile_unlink(struct tempfile *tempfile);
/* Removes the file, unless it has been committed. Safe after a failed tempfile_create(). */
void tempfile_close(struct tempfile *tempfile);

#endif
