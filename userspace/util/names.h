/* SPDX-License-Identifier: GPL-2.0 */
/* Strings from a trace, each stored once and known by a small number. */
#ifndef UTIL_NAMES_H
#define UTIL_NAMES_H

#include "util/base.h"

/* The number of the empty string: the trace gives no name. */
#define NAME_UNKNOWN	0

struct names;

struct names *names_new(void);
void names_free(struct names *names);

/*
 * The number of the first @len bytes of @text, or of fewer if a NUL comes first. The bytes are
 * kept as they are; output/ makes them safe to show.
 */
u32 names_add(struct names *names, const char *text, size_t len);
bool names_failed(const struct names *names);

/* NULL for NAME_UNKNOWN. Valid until names_free(). */
const char *names_get(const struct names *names, u32 name);
/* Every number is below this. */
u32 names_count(const struct names *names);

#endif
