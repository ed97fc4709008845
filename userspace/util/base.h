/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's vocabulary, for the decoder. */
#ifndef UTIL_BASE_H
#define UTIL_BASE_H

#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef uint64_t u64;
typedef int8_t s8;
typedef int16_t s16;
typedef int32_t s32;
typedef int64_t s64;

#define BIT(n)			(1U << (n))
#ifndef ARRAY_SIZE
#define ARRAY_SIZE(a)		(sizeof(a) / sizeof(*(a)))
#endif
#define __printf(fmt, args)	__attribute__((__format__(__printf__, fmt, args)))

#define min(a, b) ({ typeof(a) a_ = (a); typeof(b) b_ = (b); a_ < b_ ? a_ : b_; })
#define max(a, b) ({ typeof(a) c_ = (a); typeof(b) d_ = (b); c_ > d_ ? c_ : d_; })
/* -1, 0 or 1, for qsort(). */
#define compare(a, b) ({ typeof(a) e_ = (a); typeof(b) f_ = (b); (e_ > f_) - (e_ < f_); })

#define NSEC_PER_USEC		INT64_C(1000)
#define NSEC_PER_MSEC		INT64_C(1000000)
#define NSEC_PER_SEC		INT64_C(1000000000)

/*
 * Times and durations are s64 nanoseconds in 0..TIME_MAX (146 years), so that the sum or
 * difference of two never overflows. TIME_UNKNOWN is below every known value.
 */
#define TIME_UNKNOWN		INT64_C(-1)
#define TIME_MAX		(INT64_MAX / 2)

/* An index into an array that names no element. */
#define NONE			UINT32_MAX

static inline bool time_known(s64 time)
{
	return time >= 0;
}

/* CPUs' clocks can disagree slightly, so an effect can precede its cause: that gives 0. */
static inline s64 time_between(s64 from, s64 to)
{
	if (!time_known(from) || !time_known(to))
		return TIME_UNKNOWN;
	return to > from ? to - from : 0;
}

/* For totals, which stop at TIME_MAX. */
static inline s64 time_add(s64 a, s64 b)
{
	return min(a + b, TIME_MAX);
}

#endif
