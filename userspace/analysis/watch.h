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

/*
 * Decides when the flight recorder saves. One slow job makes others slow, and a hung job is first
 * slow, then hung, then failed. So problems that follow each other closely are one incident, with
 * one snapshot. A stutter is known only later, and then joins the incident that it overlaps.
 */

/* An incident is over once this long has passed without a new problem. */
#define TRIGGER_QUIET_NS	(250 * NSEC_PER_MSEC)
/* A longer incident is saved after this long anyway, because the machine may not survive it. */
#define TRIGGER_PATIENCE_NS	(500 * NSEC_PER_MSEC)
/* No job is followed for longer. */
#define TRIGGER_LONGEST_NS	(60 * NSEC_PER_SEC)
/* Stutters that are closer than this are one incident. */
#define TRIGGER_STUTTER_QUIET_NS	(500 * NSEC_PER_MSEC)
/* This is more incidents than can end while a stutter waits to be judged. */
#define TRIGGER_PAST		16

/* The value is the severity. */
enum incident_kind {
	INCIDENT_NONE	= 0,
	INCIDENT_SLOW	= 10,
	INCIDENT_STUTTER = 15,
	INCIDENT_FAILED	= 20,
	INCIDENT_HUNG	= 30,
};

/* An incident that has a snapshot. */
struct saved_incident {
	enum incident_kind kind;
	s64 from, to;
	s64 stutter_ns;		/* the length of the stutter that its reason names, or 0 */
	bool frozen;		/* that stutter had not ended */
};

/* Set the first two members and zero the rest. */
struct trigger {
	s64 slow;		/* the latency that is too much; 0 if none is */
	s64 span;		/* problems that never stop are cut into incidents this long */

	/* Results of trigger_look(). */
	s64 hold;		/* events from this time on may still be needed; or TIME_UNKNOWN */
	char reason[512];

	/* The incident that is going on. */
	enum incident_kind kind;	/* of its worst problem */
	enum incident_kind saved;	/* the same, when it was last saved */
	s64 first_queued, began, latest;
	s64 named_since;	/* when the problem in @reason began */
	s64 covered;		/* problems that began before this are in an earlier snapshot */

	struct saved_incident past[TRIGGER_PAST];	/* the newest first */
	bool replaced;		/* the newest snapshot is not that of past[0] */
};

enum trigger_action {
	TRIGGER_WAIT,
	TRIGGER_SAVE,
	TRIGGER_UPDATE,		/* the snapshot of this incident */
};

/* Call it on a finalized model, at least once a second. @last is true on the last call. */
enum trigger_action trigger_look(struct trigger *trigger, const struct model *model, bool last);
/* Call it for each of a watch's stalls. @reason describes the stutter. */
enum trigger_action trigger_stutter(struct trigger *trigger, const struct stutter *stutter,
				    const char *reason);
/* Call it after a snapshot that the trigger did not ask for. An update would replace that one. */
void trigger_other_snapshot(struct trigger *trigger);

#endif
