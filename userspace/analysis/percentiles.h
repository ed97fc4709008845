/* SPDX-License-Identifier: GPL-2.0 */
/* Exact percentiles of durations, by nearest rank, in linear time. */
#ifndef ANALYSIS_PERCENTILES_H
#define ANALYSIS_PERCENTILES_H

#include "util/base.h"

/* With no values, the times are TIME_UNKNOWN. */
struct percentiles {
	u32 count;
	s64 total, p50, p99, max;
};

/* Both reorder @values, which are all known. */
struct percentiles percentiles_of(s64 *values, u32 count);
s64 percentile_of(s64 *values, u32 count, double percent);
double mean_of(const s64 *values, u32 count);

#endif
