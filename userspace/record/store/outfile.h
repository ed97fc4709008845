/* SPDX-License-Identifier: GPL-2.0 */
/* Where a trace may be written, whose it is, and what to say if writing fails. */
#ifndef RECORD_OUTFILE_H
#define RECORD_OUTFILE_H

#include "util/diag.h"
#include "util/tempfile.h"

/* The longest path that is accepted, which leaves room for a suffix. */
#define OUTFILE_MAX_PATH	(PATH_MAX - 64)

/* Refuses a @path that cannot become a trace. @resolved is where it leads, if it is a link. */
int outfile_check(const char *path, char resolved[OUTFILE_MAX_PATH], struct diag *diag);

/* tempfile_create(), for a file that belongs to whoever ran this program through sudo. */
int outfile_create(struct tempfile *file, const char *path, bool public);

/* Whether @err says that the disk has no room. */
bool outfile_is_full(int err);
/* Explains @err, from writing @path, and returns it. */
int outfile_error(struct diag *diag, int err, const char *path);

#endif
