/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Runs the frame model on live events. The watch has a model of its own, with the last seconds.
 * A frame is judged by those after it too, so each look reports the stutters that ended
 * WATCH_DELAY_NS ago, and each of them once.
 */
#ifndef ANALYSIS_WATCH_H
#define ANALYSIS_WATCH_H

#include "analysis/frames/stream.h"

/* A program that has not drawn for this long is reported as frozen, unless it is idle. */
#define WATCH_DELAY_NS		(2 * NSEC_PER_SEC)
/* Nothing older is needed, even for a program that has stopped drawing. */
#define WATCH_LONGEST_NS	(10 * NSEC_PER_SEC)

/* What is remembered about a stream from one look to the next. */
struct watched_stream {
	s32 pid;
	u32 comm;
	u32 crtc;		/* in model.crtcs, or NONE */
	enum basis basis;
	bool irregular, frozen;
	u32 stutters;		/* since the watch began */

	/* Since watch_restart_rates(), and without pauses. */
	bool active;		/* it has had a frame or a stutter */
	u32 frames;
	s64 total_ns, slowest_ns;

	/* Private to watch.c. */
	s64 seen, measured_until, counted_until;
	bool told_frozen;
};

struct watch {
	struct model *model;	/* the caller adds every event to it */
	struct filter filter;
	u64 budget;		/* for model_size(); past it, the model holds less time */
	VEC(struct watched_stream) list;	/* the active ones first */

	/* Results of watch_look(), until watch_prune(). */
	struct streams streams;
	/* One stutter for each new stall, in time order. A freeze comes again when it has ended. */
	VEC(const struct stutter *) stalls;

	s64 judged_until;	/* the stutters that ended by then have been reported */
	s64 needed_from;	/* later stutters are compared with the frames from then on */
	s64 looked;
};

void watch_init(struct watch *watch, struct names *names, const struct filter *filter);
/* This accepts a zeroed watch too. */
void watch_free(struct watch *watch);

/* True if it is time for a look. */
bool watch_is_due(const struct watch *watch, s64 now);
/* Finalizes the model and looks at it. With @last, no more events will come. */
void watch_look(struct watch *watch, const struct trace_info *info, bool last);
/* Call this after each look. */
void watch_prune(struct watch *watch);
void watch_restart_rates(struct watch *watch);

#endif
