/* SPDX-License-Identifier: GPL-2.0 */
/* Checks and creates the recorder's output files, and words the errors of writing them. */
#ifndef RECORD_OUTFILE_H
#define RECORD_OUTFILE_H

#include "util/diag.h"
#include "util/tempfile.h"

/* The longest path that is accepted, which leaves room for a suffix. */
#define OUTFILE_MAX_PATH	(PATH_MAX - 64)

/* Rejects a @path that cannot become a trace. @resolved is @path, or its target if it is a link. */
int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag);

/* Calls tempfile_create(), and makes the sudo user the owner of the file. */
int outfile_create(struct tempfile *file, const char *path, bool public);

/* Returns true if @err means that the disk or the quota is full. */
bool outfile_is_full(int err);
/* Explains @err, from writing @path, and returns it. */
int outfile_error(struct diag *diag, int err, const char *path);

#endif
