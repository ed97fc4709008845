/* SPDX-License-Identifier: GPL-2.0 */
/* A tracefs directory, read through its "trace" file: the only view that consumes nothing. */
#ifndef INPUT_TRACEFS_H
#define INPUT_TRACEFS_H

#include "input/file/bytes.h"

/* Notes what @dir says of its trace, and opens that as @source, which the caller closes. */
int tracefs_open(struct decoder *decoder, int dir, struct bytes_source *source);

#endif
