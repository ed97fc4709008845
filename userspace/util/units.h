/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers as people write and read them. */
#ifndef UTIL_UNITS_H
#define UTIL_UNITS_H

#include "util/base.h"

/* Returned by value, so that it can be an argument: printf("%s", units_duration(ns).text). */
struct short_text {
	char text[48];
};

/* Three significant digits and a unit, such as "18.4 ms"; "?" for TIME_UNKNOWN. */
struct short_text units_duration(s64 ns);
/* Seconds to the microsecond, such as "1.250000", as --from takes them. */
struct short_text units_seconds(s64 ns);
/* Such as "16M" or "1.5G". */
struct short_text units_size(u64 bytes);
/* "ETIME" for -ETIME; the number if it has no name. */
struct short_text units_errno(int error);

/* A decimal number with ns, us, ms, s, m or h; seconds without one. */
bool units_parse_duration(const char *text, s64 *ns);
/* A decimal number with K, M or G; bytes without one. */
bool units_parse_size(const char *text, u64 *bytes);

static inline const char *plural(u64 count)
{
	return count == 1 ? "" : "s";
}

#endif
