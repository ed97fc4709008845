/* SPDX-License-Identifier: GPL-2.0 */
/* The answer for one job or one frame: its path, and who is to blame. output/why/why.h words it. */
#ifndef ANALYSIS_WHY_H
#define ANALYSIS_WHY_H

#include "analysis/frames/frame.h"
#include "analysis/why/blocker.h"
#include "analysis/why/path.h"

#define WHY_MAX_SUSPECTS	8

struct culprit {
	s64 ns;
	/*
	 * Above 1 if the time is that of so many jobs of one client, or of so many tasks that had a
	 * CPU, with none above half. @segment is then of the one with the most.
	 */
	u32 parts;
	struct segment segment;	/* its longest */
};

/* Another client that had jobs inside the GPU during the path's device time. */
struct suspect {
	s64 ns;
	u32 client;		/* or NONE */
	u32 job;		/* the one that overlapped most */
	u32 jobs;
	bool only_later;	/* each came later and left later, as a job that was held up does */
};

/* All zeroes is an empty one. */
struct why {
	const struct model *model;
	u32 job;		/* for a frame, its last job or NONE */
	bool is_frame;
	struct frame frame;
	struct path path;
	s64 by_cause[CAUSES];
	s64 by_side[SIDES];
	struct culprit culprit;
	u32 suspect_count;
	struct suspect suspects[WHY_MAX_SUSPECTS];	/* the likeliest first */
	VEC(struct blocker) chain;	/* what an unfinished job waits for, down to the root */
	bool deadlock;		/* the chain ends with the job itself, or with an earlier link */
};

/* Each returns 0 or -ENOMEM, and takes time linear in the trace: not for every job of one. */
int why_job(struct why *why, const struct paths *paths, u32 job);
int why_frame(struct why *why, const struct paths *paths, const struct frame *frame);
void why_free(struct why *why);

/* The job that took longest, or has waited longest without an end; NONE if none matches. */
u32 why_slowest_job(const struct model *model, const struct filter *filter);

/* The side with the most time. */
enum side why_verdict(const struct why *why);

/* Whether @segment is the time of the very job that was asked about. */
static inline bool why_is_own(const struct why *why, const struct segment *segment)
{
	return !why->is_frame && segment->job == why->job;
}

/* For analysis/ alone. Each fills in its part, from the job and the path; 0 or -ENOMEM. */
int why_find_culprit(struct why *why);
int why_find_suspects(struct why *why);
int why_find_chain(struct why *why);

#endif
