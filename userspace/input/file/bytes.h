/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Maps a trace into memory, unpacked. What cannot be mapped directly, such as a pipe or a
 * compressed file, is first copied to an unlinked temporary file.
 */
#ifndef INPUT_BYTES_H
#define INPUT_BYTES_H

#include "input/file/source.h"

struct bytes {
	/* The caller sets this. It sees the first bytes, and fails to avoid reading the rest. */
	int (*check_header)(struct source *source, struct span start);
	/* The caller sets this too. It sees the first bytes of each file in an archive. */
	bool (*is_trace)(struct span start);
	struct span data;
	const char *packing;	/* such as "xz"; NULL for a plain file */
};

/* Stops after about @limit bytes, unless that is 0. A limit is for a file that may never end. */
int bytes_load(struct bytes *bytes, struct source *source, int fd, u64 limit);
/* Loads the text of the tracefs directory @dir, and notes its clock and its machine in @source. */
int bytes_load_tracefs(struct bytes *bytes, struct source *source, int dir);
void bytes_free(struct bytes *bytes);
/* Returns the descriptor of an empty temporary file, or a negative errno value. */
int bytes_temporary(const struct source *source);

#endif
