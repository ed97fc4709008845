/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A whole trace, mapped and no longer compressed. What cannot be mapped as it is, such as a pipe,
 * goes through a temporary file that has no name.
 */
#ifndef INPUT_BYTES_H
#define INPUT_BYTES_H

#include "input/decode/decoder.h"
#include "input/file/codec.h"

struct bytes {
	struct span data;
	enum codec codec;	/* how it was compressed */
};

struct bytes_source {
	int fd;
	/* Stop reading after about this much, unless it is 0: for a file that may never end. */
	u64 enough;
	/* Sees the first bytes, and fails to save reading the rest. */
	int (*check_header)(struct decoder *decoder, struct span start);
};

int bytes_load(struct bytes *bytes, const struct bytes_source *source, struct decoder *decoder);
void bytes_free(struct bytes *bytes);
/* Returns an empty temporary file, or a negative errno value. */
int bytes_temporary(struct decoder *decoder);

/* All of a small file in @dir, to be freed. NULL, with errno set, on failure. */
char *read_file_at(int dir, const char *name, struct span *text);

#endif
