// SPDX-License-Identifier: GPL-2.0
/* Selection by radix, which is linear on any input. */
#include <math.h>
#include <string.h>

#include "analysis/percentiles.h"

#define DIGIT_BITS	11
#define DIGITS		BIT(DIGIT_BITS)

/* The value that sorting would put at @rank, of values that lie in @low..@high. */
static s64 select_rank(s64 *values, u32 count, u32 rank, s64 low, s64 high)
{
	while (low < high) {
		int shift = max(64 - __builtin_clzll(high - low) - DIGIT_BITS, 0);
		u32 counts[DIGITS] = {}, digit, kept = 0;
		s64 base = low;

		for (u32 i = 0; i < count; i++)
			counts[(values[i] - base) >> shift]++;
		for (digit = 0; rank >= counts[digit]; digit++)
			rank -= counts[digit];

		/* Brings the values with that digit to the front, and goes on among them. */
		for (u32 i = 0; i < count; i++) {
			s64 value = values[i];

			if ((value - base) >> shift != digit)
				continue;
			values[i] = values[kept];
			values[kept++] = value;
		}
		count = kept;
		low = values[0];
		high = values[0];
		for (u32 i = 1; i < count; i++) {
			low = min(low, values[i]);
			high = max(high, values[i]);
		}
	}
	return low;
}

static u32 rank_of(u32 count, double percent)
{
	/* The small offset keeps an exact rank, such as 99.9% of 1000, from being rounded up. */
	double rank = ceil(percent * count / 100 - 0.0000001);

	return rank < 1 ? 0 : min((u32)rank, count) - 1;
}

s64 percentile_of(s64 *values, u32 count, double percent)
{
	s64 high = TIME_UNKNOWN;

	for (u32 i = 0; i < count; i++)
		high = max(high, values[i]);
	return count ? select_rank(values, count, rank_of(count, percent), 0, high) : TIME_UNKNOWN;
}

struct percentiles percentiles_of(s64 *values, u32 count)
{
	struct percentiles out = { count };

	if (!count)
		return (struct percentiles){ 0, TIME_UNKNOWN, TIME_UNKNOWN, TIME_UNKNOWN,
					     TIME_UNKNOWN };
	for (u32 i = 0; i < count; i++) {
		out.total = time_add(out.total, values[i]);
		out.max = max(out.max, values[i]);
	}
	out.p50 = select_rank(values, count, rank_of(count, 50), 0, out.max);
	out.p99 = select_rank(values, count, rank_of(count, 99), 0, out.max);
	return out;
}
