// SPDX-License-Identifier: GPL-2.0
/*
 * The method of batch means. One frame says much about the next, so the series is cut into a few
 * long batches, whose means are nearly independent.
 */
#include <math.h>

#include "analysis/diff/diff.h"

#define FALSE_ALARMS	0.05
#define LEAST_SAMPLES	5
/* A steady drift has a correlation near 1, which would make the interval endless. */
#define MAX_CORRELATION	0.8

struct estimate estimate_of(const s64 *values, u32 count)
{
	struct estimate out = { count, mean_of(values, count) };
	double squares = 0, products = 0, previous = 0, correlation;
	u32 batches = min(count, (u32)DIFF_BATCHES);

	for (u64 i = 0; i < batches; i++) {
		u64 from = count * i / batches, to = count * (i + 1) / batches;
		double off = mean_of(values + from, to - from) - out.mean;

		squares += off * off;
		products += off * previous;
		previous = off;
	}
	if (!squares)
		return out;
	/* What dependence is left between batches is allowed for as in an AR(1) process. */
	correlation = min(max(products / squares, 0.0), MAX_CORRELATION);
	out.variance = squares / (batches - 1) / batches * (1 + correlation) / (1 - correlation);
	return out;
}

/* Returns the value that Student's t exceeds, in either direction, with @probability. */
static double t_quantile(double probability, double freedom)
{
	double z = 0;

	for (int bit = 3; bit > -20; bit--)
		if (erfc((z + ldexp(1, bit)) / M_SQRT2) > probability)
			z += ldexp(1, bit);
	/* A closed approximation from the normal quantile. */
	return sqrt(freedom * expm1(z * z * (freedom - 1.5) / pow(freedom - 1, 2)));
}

static double spread_of_variance(const struct estimate *estimate)
{
	return pow(estimate->variance, 2) / (min(estimate->count, (u32)DIFF_BATCHES) - 1);
}

/* Welch's interval, with Bonferroni's correction. */
double estimate_margin(const struct estimate *a, const struct estimate *b, u32 intervals)
{
	double variance = a->variance + b->variance, freedom;

	if (min(a->count, b->count) < LEAST_SAMPLES)
		return -1;
	if (!variance)
		return 0;
	freedom = variance * variance / (spread_of_variance(a) + spread_of_variance(b));
	return t_quantile(FALSE_ALARMS / intervals, freedom) * sqrt(variance);
}
