/* SPDX-License-Identifier: GPL-2.0 */
/* Limits on the contents of a trace. Documentation/formats.rst lists them. */
#ifndef TRACE_LIMITS_H
#define TRACE_LIMITS_H

#include "util/base.h"

#define LIMIT_CPUS		8192
#define LIMIT_BUFFERS		256
#define LIMIT_CPU_BUFFERS		65536		/* CPUs with data, over all buffers */
#define LIMIT_PAGE_MIN		256
#define LIMIT_PAGE		(16 << 20)
#define LIMIT_SECTION		(256 << 20)	/* of a trace.dat, once decompressed */
#define LIMIT_CHUNK		(64 << 20)	/* of compressed pages, once decompressed */
#define LIMIT_CHUNK_RATIO	10000		/* how much a single chunk may grow */
#define LIMIT_LINE		(1 << 20)
#define LIMIT_STACK		256		/* frames; deeper ones are left out */
/* Counts of lost events saturate here, so that their sums cannot overflow. */
#define LOST_MAX		(UINT64_C(1) << 46)

/* The most data that is read from a pipe or decompressed from a file. */
#define LIMIT_UNPACKED		(UINT64_C(64) << 30)
/* Compressed data may grow to LIMIT_RATIO_FREE, and beyond that by LIMIT_RATIO times its size. */
#define LIMIT_RATIO		500
#define LIMIT_RATIO_FREE	(UINT64_C(128) << 20)

static inline bool within_ratio(u64 packed, u64 unpacked)
{
	return unpacked <= LIMIT_RATIO_FREE + packed * LIMIT_RATIO;
}

#endif
