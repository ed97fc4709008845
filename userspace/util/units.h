/* SPDX-License-Identifier: GPL-2.0 */
/* Formats and parses durations and sizes. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include <stdio.h>

#include "util/base.h"

/* This is returned by value, so it can be an argument: printf("%s", units_duration(ns).text). */
struct short_text {
	char text[48];
};

/* Formats like printf(), and returns a struct short_text. */
#define short_phrase(...) ({					\
	struct short_text out_;					\
	snprintf(out_.text, sizeof(out_.text), __VA_ARGS__);	\
	out_;							\
})

/* Formats three significant digits and a unit, such as "18.4 ms"; or "?" for TIME_UNKNOWN. */
struct short_text units_duration(s64 ns);
/* Formats seconds to the microsecond, such as "1.250000", which --from accepts. */
struct short_text units_seconds(s64 ns);
/* Formats a size, such as "16M" or "1.5G". */
struct short_text units_size(u64 bytes);
/* Returns "ETIME" for -ETIME, or the number if it has no name. */
struct short_text units_errno(int error);

/* Parses a decimal number with ns, us, ms, s, m or h. The default unit is seconds. */
bool units_parse_duration(const char *text, s64 *ns);
/* Parses a decimal number with K, M or G. The default unit is bytes. */
bool units_parse_size(const char *text, u64 *bytes);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
