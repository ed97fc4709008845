/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Decides when the flight recorder saves. One slow job makes others slow, and a hung job is first
 * slow, then hung, then failed. So problems that follow each other closely are one incident, with
 * one snapshot. A stutter is known only later, and then joins the incident that it overlaps.
 */
#ifndef ANALYSIS_TRIGGER_H
#define ANALYSIS_TRIGGER_H

#include "analysis/watch.h"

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
