/* SPDX-License-Identifier: GPL-2.0 */
/* A file that gets its name only once it is whole and on the disk. */
#ifndef RECORD_OUTFILE_H
#define RECORD_OUTFILE_H

#include <limits.h>

#include "util/diag.h"

/* The longest path that is accepted, which leaves room for a suffix. */
#define OUTFILE_MAX_PATH	(PATH_MAX - 64)

struct outfile {
	int fd;
	char temporary[PATH_MAX];
};

/* Refuses a @path that cannot become a trace. @resolved is where it leads, if it is a link. */
int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag);

/* In the directory of @path. Only its owner can read it, unless it is @public. */
int outfile_create(struct outfile *file, const char *path, bool public);
/* Without @replace, -EEXIST if the name is taken; then it can be called again. */
int outfile_commit(struct outfile *file, const char *path, bool replace);
/* Removes the file, unless it has been committed. */
void outfile_close(struct outfile *file);

int outfile_rename(const char *from, const char *to, bool replace);
/* Whether @err says that the disk has no room. */
bool outfile_is_full(int err);
/* Explains @err, from writing @path, and returns it. */
int outfile_error(struct diag *diag, int err, const char *path);

#endif
