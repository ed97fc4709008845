/* SPDX-License-Identifier: GPL-2.0 */
/* Kernel-style types and macros, and arithmetic on times. */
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
#ifndef __printf
#define __printf(fmt, args)	__attribute__((__format__(__printf__, fmt, args)))
#endif

/* Each use gets variables of its own, so that the three below can nest. */
#define PASTE_(a, b)		a##b
#define UNIQUE_(prefix, n)	PASTE_(prefix, n)
#define UNIQUE(prefix)		UNIQUE_(prefix, __COUNTER__)
#define PICK(x, y, a, op, b)	({ __auto_type x = (a); __auto_type y = (b); x op y ? x : y; })
#define ORDER(x, y, a, b)	({ __auto_type x = (a); __auto_type y = (b); (x > y) - (x < y); })

#define min(a, b)		PICK(UNIQUE(x_), UNIQUE(y_), a, <, b)
#define max(a, b)		PICK(UNIQUE(x_), UNIQUE(y_), a, >, b)
/* Evaluates to -1, 0 or 1, for qsort(). */
#define compare(a, b)		ORDER(UNIQUE(x_), UNIQUE(y_), a, b)

#define NSEC_PER_USEC		INT64_C(1000)
#define NSEC_PER_MSEC		INT64_C(1000000)
#define NSEC_PER_SEC		INT64_C(1000000000)

/*
 * Times and durations are s64 nanoseconds in 0..TIME_MAX (146 years), so that the sum or
 * difference of two never overflows. TIME_UNKNOWN is below every known value.
 */
#define TIME_UNKNOWN		INT64_C(-1)
#define TIME_MAX		(INT64_MAX / 2)

/* An array index that refers to no element. */
#define NONE			UINT32_MAX

static inline bool time_known(s64 time)
{
	return time >= 0;
}

/* CPUs' clocks can disagree slightly, so @to can precede @from. The result is then 0. */
static inline s64 time_between(s64 from, s64 to)
{
	if (!time_known(from) || !time_known(to))
		return TIME_UNKNOWN;
	return to > from ? to - from : 0;
}

/* Adds, and saturates at TIME_MAX. */
static inline s64 time_add(s64 a, s64 b)
{
	return min(a + b, TIME_MAX);
}

#endif
