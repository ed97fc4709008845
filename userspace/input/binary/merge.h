/* SPDX-License-Identifier: GPL-2.0 */
/* Between pages.c, which holds the streams, and merge.c, which walks them. */
#ifndef INPUT_MERGE_H
#define INPUT_MERGE_H

#include "input/binary/pages.h"

void cpu_buffer_rewind(struct cpu_buffer *cb);
/* The event types that a buffer holds, or may hold because no other is known to. */
u32 pages_buffer_types(const struct pages *pages, u32 buffer);
/* Reads as much of each stream as it takes to know what is in it. Rewind them afterwards. */
int pages_first_pass(struct pages *pages);

#endif
