/* SPDX-License-Identifier: GPL-2.0 */
/* Decompresses the streams' chunks on every core, a little ahead of their reader. */
#ifndef INPUT_UNPACK_H
#define INPUT_UNPACK_H

#include "input/binary/pages.h"

/* The streams and their extents must not change while it exists. NULL when out of memory. */
struct unpacker *unpacker_new(const struct pages *pages);
void unpacker_free(struct unpacker *unpacker);

/*
 * The pages of an extent of stream @index, valid until the next call for it. Ask for each extent
 * in turn. Empty if the chunk is damaged. Returns 0 or -ENOMEM.
 */
int unpacker_get(struct unpacker *unpacker, u32 index, u32 extent, struct span *pages);

#endif
