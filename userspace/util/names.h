/* SPDX-License-Identifier: GPL-2.0 */
/* Interned strings: each is stored once, and is referred to by a small number. */
#ifndef UTIL_NAMES_H
#define UTIL_NAMES_H

#include "util/base.h"

/* The number of the empty string, which means that the trace has no name. */
#define NAME_UNKNOWN	0

struct names;

struct names *names_new(void);
void names_free(struct names *names);

/*
 * Returns the number of the first @len bytes of @text, or of fewer if a NUL comes first. The bytes
 * are stored unchanged; output/ escapes them.
 */
u32 names_add(struct names *names, const char *text, size_t len);

/* Returns NULL for NAME_UNKNOWN. The string is valid until names_free(). */
const char *names_get(const struct names *names, u32 name);
/* Every number is below this. */
u32 names_count(const struct names *names);

#endif
