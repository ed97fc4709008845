/* SPDX-License-Identifier: GPL-2.0 */
/* The answer for one job or frame: its path, and who is to blame. output/why/ prints it. */
#ifndef ANALYSIS_WHY_H
#define ANALYSIS_WHY_H

#include "analysis/frames/frame.h"
#include "analysis/why/path.h"

#define WHY_MAX_SUSPECTS	8

/* Another client that had jobs inside the GPU during the path's device time. */
struct suspect {
	s64 ns;
	u32 client;		/* or NONE */
	u32 job;		/* the one that overlapped most */
	u32 jobs;
	bool only_later;	/* it came and left later, so it may be a victim too */
};

struct why {
	const struct model *model;
	u32 job;		/* for a frame, its last job or NONE */
	bool is_frame;
	struct frame frame;
	struct path path;
	s64 by_cause[CAUSES];
	s64 by_side[SIDES];
	/* It has several parts only if it is a group in which no member has half the time. */
	struct growth culprit;
	u32 suspect_count;
	struct suspect suspects[WHY_MAX_SUSPECTS];	/* the likeliest first */
	VEC(struct blocker) chain;	/* what an unfinished job waits for, down to the root */
	bool deadlock;		/* the chain is a cycle */
	u32 deps_cut;		/* a job on the path or chain with unlisted dependencies, or NONE */
};

/* @why must be zeroed, or hold an earlier answer. Each call takes time linear in the trace. */
void why_job(struct why *why, const struct paths *paths, u32 job);
/* The culprit is @grew, unless that is NULL or zeroed; it is then what took longest. */
void why_frame(struct why *why, const struct paths *paths, const struct frame *frame,
	       const struct growth *grew);
void why_free(struct why *why);

/* Returns the job with the longest latency, counting open jobs so far; NONE if none matches. */
u32 why_slowest_job(const struct model *model, const struct filter *filter);

/* The side with the most time. */
enum side why_verdict(const struct why *why);

/* Whether @segment is the time of the very job that was asked about. */
static inline bool why_is_own(const struct why *why, const struct segment *segment)
{
	return !why->is_frame && segment->job == why->job;
}

/* Private to analysis/. Each fills in its part of @why, from the job and the path. */
void why_find_culprit(struct why *why);
void why_find_suspects(struct why *why);
void why_find_chain(struct why *why);

#endif
