/* SPDX-License-Identifier: GPL-2.0 */
/*
 * When the flight recorder saves. One slow job makes others slow, and a hang is slow, then hung,
 * then failed; so troubles that follow each other closely are one incident, with one snapshot.
 */
#ifndef ANALYSIS_TRIGGER_H
#define ANALYSIS_TRIGGER_H

#include "model/model.h"

/* An incident is over once this long has passed without trouble. */
#define TRIGGER_QUIET_NS	(250 * NSEC_PER_MSEC)
/* One that is not over is saved after this long all the same: the machine may not survive it. */
#define TRIGGER_PATIENCE_NS	(500 * NSEC_PER_MSEC)
/* No job is followed for longer. */
#define TRIGGER_LONGEST_NS	(60 * NSEC_PER_SEC)

enum incident_kind {
	INCIDENT_NONE,
	INCIDENT_SLOW,
	INCIDENT_FAILED,
	INCIDENT_HUNG,
};

/* Set the first two members and zero the rest. */
struct trigger {
	s64 slow;		/* the latency that is too much; 0 if none is */
	s64 span;		/* unbroken trouble is cut into incidents of this length */

	/* Results of trigger_look(). */
	s64 hold;		/* the past from this time on may yet be wanted; or TIME_UNKNOWN */
	char reason[256];

	/* The incident that is going on. */
	enum incident_kind kind;	/* of its worst trouble */
	enum incident_kind saved;	/* the same, when it was last saved */
	s64 first_queued, began, latest;
	s64 named_since;	/* when the trouble in @reason began */
	s64 covered;		/* trouble that began before this is in an earlier snapshot */
};

enum trigger_action {
	TRIGGER_WAIT,
	TRIGGER_SAVE,
	TRIGGER_UPDATE,		/* the snapshot of this incident */
};

/* Call it on a settled model, at least once a second. @last says that nothing more will come. */
enum trigger_action trigger_look(struct trigger *trigger, const struct model *model, bool last);

#endif
