// SPDX-License-Identifier: GPL-2.0
/* Selection by radix, which is linear on any input. */
#include <math.h>

#include "analysis/percentiles.h"

#define DIGIT_BITS	11
#define DIGITS		BIT(DIGIT_BITS)

/* The value that sorting would put at @rank. */
static s64 select_rank(s64 *values, u32 count, u32 rank)
{
	for (;;) {
		u32 counts[DIGITS] = {}, digit, kept = 0;
		s64 low = values[0], high = values[0];
		int shift;

		for (u32 i = 1; i < count; i++) {
			low = min(low, values[i]);
			high = max(high, values[i]);
		}
		if (low == high)
			return low;
		shift = max(64 - __builtin_clzll(high - low) - DIGIT_BITS, 0);
		for (u32 i = 0; i < count; i++)
			counts[(values[i] - low) >> shift]++;
		for (digit = 0; rank >= counts[digit]; digit++)
			rank -= counts[digit];

		/* Brings the values with that digit to the front, and goes on among them. */
		for (u32 i = 0; i < count; i++) {
			s64 value = values[i];

			if ((value - low) >> shift != digit)
				continue;
			values[i] = values[kept];
			values[kept++] = value;
		}
		count = kept;
	}
}

static u32 rank_of(u32 count, double percent)
{
	/* The small offset keeps an exact rank, such as 99.9% of 1000, from being rounded up. */
	double rank = ceil(percent * count / 100 - 0.0000001);

	return rank < 1 ? 0 : min((u32)rank, count) - 1;
}

s64 percentile_of(s64 *values, u32 count, double percent)
{
	return count ? select_rank(values, count, rank_of(count, percent)) : TIME_UNKNOWN;
}

struct percentiles percentiles_of(s64 *values, u32 count)
{
	struct percentiles out = { count, count ? 0 : TIME_UNKNOWN, .max = TIME_UNKNOWN };

	for (u32 i = 0; i < count; i++) {
		out.total = time_add(out.total, values[i]);
		out.max = max(out.max, values[i]);
	}
	out.p50 = percentile_of(values, count, 50);
	out.p99 = percentile_of(values, count, 99);
	return out;
}

double mean_of(const s64 *values, u32 count)
{
	double sum = 0;

	for (u32 i = 0; i < count; i++)
		sum += (double)values[i];
	return count ? sum / count : 0;
}
